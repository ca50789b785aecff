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
  /** The user asked for the worktree, so the command's terminal comes to the front. */
  isUsers: boolean;
  signal: AbortSignal;
  /** The time at which waiting for the command ends. The command itself keeps running. */
  until: number;
  onCreate: (terminal: HostTerminal) => void;
}

export type SetUpEnding =
  { is: 'done' } | { is: 'running'; terminal: string } | { is: 'failed'; why: string; output: string };

/** A command is waited for at least this long, however late it begins. */
const minWaitMs = 5_000;

/** Runs a worktree's set-up command in a terminal of its own. */
export async function runSetUp(
  {
    terminals,
    recorder,
    opener,
    attendant,
  }: Pick<StarterParts, 'terminals' | 'recorder' | 'opener' | 'attendant'>,
  { command, cwd, name, isUsers, signal, until: end, onCreate }: SetUpJob,
): Promise<SetUpEnding> {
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
  const { terminal, id } = started.tracked;
  const hasEnded = (): unknown => launched.exit ?? terminal.exitStatus;
  await until(
    () => hasEnded() ?? signal.aborted,
    Math.max(end - Date.now(), minWaitMs),
    100,
    terminals.clock,
  );
  if (!hasEnded() && !signal.aborted) {
    void until(hasEnded, Infinity, 1_000, terminals.clock).then(() => launched.letGo());
    return { is: 'running', terminal: id };
  }
  await launched.letGo();
  signal.throwIfAborted();
  const { code, message: output = '' } = launched.exit ?? {};
  if (code === 0) return { is: 'done' };
  return { is: 'failed', why: code === undefined ? 'was stopped' : `ended with code ${code}`, output };
}
