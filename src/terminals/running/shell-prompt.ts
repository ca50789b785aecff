import type { ProcessInfo } from '../../system/processes/table';
import type { TtyProbe } from '../../system/tty-state';
import type { ScriptShell } from '../script/job';

/**
 * Whether a shell that holds its terminal's foreground is at its own prompt, and not in a start-up file or
 * at a question. Nothing where the system gives no sign, as Windows does not.
 */
export async function isAtPrompt(
  shell: ScriptShell,
  { pid, tty }: Pick<ProcessInfo, 'pid' | 'tty'>,
  probe: TtyProbe,
): Promise<boolean | undefined> {
  const modes = tty && (await probe.modes(tty));
  if (!modes) return undefined;
  if (shell === 'powershell') {
    // Read-Host leaves the tty as the prompt does, but only the prompt starts this thread.
    const threads = await probe.threadNames(pid);
    return threads && modes.editsLine && threads.some((name) => name.startsWith('PSReadLine'));
  }
  // bash runs its start-up files with no job control, so it seems to hold the foreground while tmux or vim does.
  if (shell === 'bash') return modes.editsLine && modes.signals && (await probe.waitOf(pid)) !== 'child';
  if (!modes.editsLine && shell !== 'sh') return false;
  // The others hold a start-up file open for as long as they run it.
  const files = await probe.openFiles(pid);
  if (shell === 'zsh') return !files?.some((path) => /\/\.?(zshrc|zprofile|zlogin|zshenv)$/.test(path));
  if (shell === 'fish') return files && !files.some((path) => path.endsWith('.fish'));
  // dash has no line editor.
  if (files?.some((path) => !path.includes('history'))) return false;
  return modes.editsLine || probe.hasReader(tty);
}
