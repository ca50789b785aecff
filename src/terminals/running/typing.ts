import { until } from '../../base/until';
import { isWindows } from '../../system/platform';
import { assertPassable, commandLine } from '../../system/shells';
import { hasLongLine, maxLineBytes } from '../../system/tty';
import { typeableLine } from '../../system/typed-line';
import type { HostTerminal } from '../host';
import type { Terminals, Tracked } from '../terminals';

/** A shell with no integration gives no sign of being ready, but its tty keeps what is typed early. */
const readyMs = 4_000;
const startMs = 15_000;

/** Waits until a new terminal's shell takes commands. */
export async function shellReady(terminals: Terminals, terminal: HostTerminal): Promise<Tracked> {
  await until(() => terminals.of(terminal) ?? terminal.exitStatus, startMs, 10, terminals.clock);
  const { shell, refusal } = terminals.of(terminal) ?? {};
  if (refusal) throw new Error(refusal);
  if (shell !== 'sh' && shell !== 'cmd')
    await until(() => terminal.shellIntegration?.cwd ?? terminal.exitStatus, readyMs, 10, terminals.clock);
  const tracked = terminals.of(terminal);
  if (!tracked) throw new Error("The terminal's shell did not start. Check the default terminal profile.");
  return tracked;
}

/** Types a command into a new terminal, once, when its shell is ready. */
export async function typeCommand(
  terminals: Terminals,
  terminal: HostTerminal,
  words: string[],
): Promise<Tracked> {
  const tracked = await shellReady(terminals, terminal);
  const shell = tracked.shell ?? (isWindows ? 'powershell' : 'sh');
  assertPassable(terminals.host.defaultShell(), words);
  const line = commandLine(shell, words);
  if (!tracked.shell && hasLongLine(line)) {
    throw new Error(
      `This shell takes at most ${maxLineBytes} bytes in a line. Put the text in a file, and name that.`,
    );
  }
  terminal.sendText(typeableLine(shell, line));
  return tracked;
}
