// Finds agents among the system's processes.
import { resolve } from 'node:path';
import { isSameFolder } from '../system/paths';
import { isWindows } from '../system/platform';
import {
  isSameProcess,
  type ProcessInfo,
  type ProcessRef,
  type ProcessTable,
  refOf,
} from '../system/processes/table';
import { startTimeOf } from '../system/processes/start-time';
import { shellOf } from '../system/shells';
import type { Adapter } from './adapter';
import { isWrapper, recognise } from './recognise';
import type { Account } from './subject';

/** The program that a caller works for. */
export interface AgentProcess {
  /** The id of the adapter that recognised it. */
  kind?: string;
  process: ProcessRef;
  /** Another agent in the same terminal started this one, which must not disturb that agent's state. */
  nested: boolean;
  /** An agent of the user's own that is only a script around this one. */
  wrapper?: { kind: string; process: ProcessRef };
}

const maxDepth = 4;
const maxProcesses = 50;

/**
 * The nearest agent in `chain`, which lists a process and then its ancestors. If there is none and `anyProgram` is set,
 * the nearest ancestor that is not a shell.
 */
export function agentIn(
  chain: ProcessInfo[],
  anyProgram: boolean,
  agents?: Adapter[],
): AgentProcess | undefined {
  const found = chain.map((info) => recognise(info.argv, agents));
  const nearest = found.findIndex(Boolean);
  if (nearest === -1) {
    const program = anyProgram ? chain.find((info, index) => index > 0 && !shellOf(info.name)) : undefined;
    return program && { kind: undefined, process: refOf(program), nested: false };
  }
  // Several agents run as a launcher with a child. The launcher stands for both.
  let outermost = nearest;
  while (found[outermost + 1] === found[nearest]) outermost++;
  const above = chain.flatMap((info, index) => {
    const agent = index > outermost ? found[index] : undefined;
    return agent ? [{ info, agent, wraps: agent.recognise.words !== undefined && isWrapper(info.argv) }] : [];
  });
  const wrapper = above.find(({ wraps }) => wraps);
  const info = chain[outermost];
  return (
    info && {
      kind: found[nearest]?.id,
      process: refOf(info),
      nested: above.some(({ wraps }) => !wraps),
      ...(wrapper && { wrapper: { kind: wrapper.agent.id, process: refOf(wrapper.info) } }),
    }
  );
}

/** The agent or the tmux client that a terminal's foreground program is, or that it has started there. */
export async function agentUnder(
  leader: ProcessInfo,
  processes: ProcessTable,
  agents: Adapter[],
): Promise<{ agent?: AgentProcess; tmuxClient?: ProcessInfo }> {
  const chains = [[leader]];
  let wrapper: AgentProcess | undefined;
  // This is a breadth-first search: the loop also visits the chains that it appends.
  for (const chain of chains) {
    const [info = leader] = chain;
    if (/^tmux\b/.test(info.name)) return { tmuxClient: info };
    const agent = recognise(info.argv, agents);
    if (agent?.recognise.isDaemon?.(info.argv)) continue;
    if (agent && !(agent.recognise.words && isWrapper(info.argv)))
      return { agent: agentIn(chain, false, agents) };
    if (agent) wrapper ??= agentIn(chain, false, agents);
    if (chain.length > maxDepth || chains.length > maxProcesses) continue;
    for (const child of await processes.children(info.pid))
      if (child.tty === leader.tty && child.group === leader.group) chains.push([child, ...chain]);
  }
  return { agent: wrapper };
}

/** Whether `pid` is the agent's process, or is reached from it through processes of the same agent alone. */
export async function isPartOf(
  agent: ProcessRef,
  kind: Adapter,
  pid: number,
  processes: ProcessTable,
): Promise<boolean> {
  if (pid === agent.pid) return true;
  const chain = await processes.ancestry(pid);
  const top = chain.findIndex((info) => isSameProcess(info, agent));
  return top !== -1 && chain.slice(0, top).every((info) => recognise(info.argv)?.id === kind.id);
}

/**
 * Whether no other agent of this kind runs in that folder. A process whose folder cannot be read counts as being there.
 */
export async function isAloneIn(
  cwd: string,
  agent: ProcessRef,
  kind: Adapter,
  processes: ProcessTable,
): Promise<boolean> {
  for (const info of await processesOf(kind, processes)) {
    if (kind.recognise.isDaemon?.(info.argv)) continue;
    if (await isPartOf(agent, kind, info.pid, processes)) continue;
    const own = await processes.cwd(info.pid);
    const folder = kind.recognise.frontEnd?.(info.argv)?.folder ?? '';
    if (own === undefined || (await isSameFolder(resolve(own, folder), cwd))) return false;
  }
  return true;
}

/** When a child of the agent or of its daemon that runs this command started, if that was after `since`. */
export async function startOfCommand(
  { command, since }: { command: string; since: number },
  agent: ProcessRef,
  kind: Adapter,
  processes: ProcessTable,
): Promise<number | undefined> {
  // A shell replaces itself with a simple command, whose arguments then lack the quotes and the leading variables.
  const withoutQuotes = (line: string): string => line.replace(/["'\\]/g, '');
  const words = withoutQuotes(command).replace(/^(\w+=\S* +)+/, '');
  for (const info of await processesOf(kind, processes)) {
    if (!kind.recognise.isDaemon?.(info.argv) && !(await isPartOf(agent, kind, info.pid, processes)))
      continue;
    for (const child of await processes.children(info.pid)) {
      // macOS gives a start in whole seconds.
      const latestStart = startTimeOf(child) + 1000;
      if (latestStart > since && withoutQuotes(child.argv.join(' ')).endsWith(words)) return latestStart;
    }
  }
  return undefined;
}

async function processesOf(kind: Adapter, processes: ProcessTable): Promise<ProcessInfo[]> {
  const named = await processes.named(new RegExp(`^${kind.id}`, 'i'));
  return named.filter(({ argv }) => recognise(argv)?.id === kind.id);
}

/** The agent's home and those of its variables that are named. `fallback` stands in where they cannot be read. */
export async function accountOf(
  pid: number,
  names: string[],
  processes: ProcessTable,
  fallback: Account,
): Promise<Account> {
  const read = (name: string): Promise<string | undefined> => processes.variable(pid, name);
  if ((await read('PATH')) === undefined) return fallback;
  const entries = await Promise.all(
    names.map(async (name) => [name, (await read(name)) || undefined] as const),
  );
  const home = (await read(isWindows ? 'USERPROFILE' : 'HOME')) ?? fallback.home;
  return { home, env: Object.fromEntries(entries) };
}
