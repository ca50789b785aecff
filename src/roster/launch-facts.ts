// How a running agent was started, as far as that matters for starting it again.
import { accountOf } from '../agents/processes';
import { builtInAgent } from '../agents/registry';
import { uncheckedArgument } from '../agents/unchecked';
import { type ProcessRef, type ProcessTable, refOf } from '../system/processes/table';

export interface LaunchFacts {
  /** The variables that choose the agent's account. */
  env?: Record<string, string>;
  model?: string;
  /** The argument or the variable that turned its permission checks off. */
  unchecked?: string;
  /**
   * The editor's process that holds the agent's terminal. It is absent for an agent in tmux or the like, and on
   * Windows.
   */
  ptyHost?: ProcessRef;
}

const modelFlag = /\0(?:--model[=\0]|-m\0)([^\0]+)/;

/** A model's name goes on a command line, where it must not pass for a flag. */
export function isModelName(name: unknown): name is string {
  return typeof name === 'string' && /^\w[\w.:/@[\]-]{0,199}$/.test(name);
}

export async function launchFactsOf(
  kind: string,
  { agent, shell }: { agent: ProcessRef; shell: ProcessRef },
  processes: ProcessTable,
): Promise<LaunchFacts> {
  const adapter = builtInAgent(kind);
  const { argv = [], tty } = (await processes.get(agent.pid).catch(() => undefined)) ?? {};
  const [inTab, host] = tty ? await processes.ancestry(shell.pid).catch(() => []) : [];
  // What follows "--" is the prompt.
  const flags = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
  const read = async (names: string[] = []): Promise<[string, string][]> => {
    const { env } = await accountOf(agent.pid, names, processes, { home: '', env: {} });
    return Object.entries(env).flatMap(([name, value]) => (value ? [[name, value]] : []));
  };
  const env = await read(adapter?.observe?.variables);
  const [variable] = await read(adapter?.launch.uncheckedVariables);
  const model = adapter && modelFlag.exec(flags.join('\0'))?.[1];
  return {
    env: env.length > 0 ? Object.fromEntries(env) : undefined,
    model: isModelName(model) ? model : undefined,
    unchecked: uncheckedArgument(flags.slice(1))?.slice(0, 80) ?? variable?.[0],
    ptyHost: host && inTab?.tty === tty ? refOf(host) : undefined,
  };
}
