import { tabText } from '../../base/editor-text';
import { until } from '../../base/until';
import type { HostTerminal } from '../../terminals/host';
import { commandPreview } from '../../terminals/running/display';
import { launch } from '../../terminals/running/launches';
import type { StarterParts } from './agent-starter';

export interface SetUpJob {
  command: string;
  cwd: string;
  name: string;
  /** The user has asked for it, so its terminal comes to the front. */
  isUsers: boolean;
  signal: AbortSignal;
  onCreate: (terminal: HostTerminal) => void;
}

const maxMinutes = 30;

/** Runs a worktree's set-up command in a terminal of its own. Gives why it has failed, if it has. */
export async function runSetUp(
  {
    terminals,
    recorder,
    opener,
    attendant,
  }: Pick<StarterParts, 'terminals' | 'recorder' | 'opener' | 'attendant'>,
  { command, cwd, name, isUsers, signal, onCreate }: SetUpJob,
): Promise<{ why: string; output: string } | undefined> {
  const started = await opener.inNewTerminal(
    { cwd, name: tabText(name) },
    {
      work: { command, cwd },
      display: { preview: commandPreview(command) },
      signal,
      attendant: isUsers ? attendant : undefined,
    },
    (terminal) => {
      onCreate(terminal);
      if (isUsers) terminal.show();
    },
  );
  const launched = await launch(started, command, recorder);
  const { terminal } = started.tracked;
  await until(
    () => launched.exit ?? terminal.exitStatus ?? signal.aborted,
    maxMinutes * 60_000,
    100,
    terminals.clock,
  );
  const { exit } = launched;
  await launched.letGo();
  signal.throwIfAborted();
  if (exit?.code === 0) return undefined;
  const output = exit?.message ?? '';
  if (exit?.code !== undefined) return { why: `ended with code ${exit.code}`, output };
  return {
    why: (exit ?? terminal.exitStatus) ? 'was stopped' : `has not ended in ${maxMinutes} minutes`,
    output,
  };
}
