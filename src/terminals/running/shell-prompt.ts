import type { ProcessInfo } from '../../system/processes/table';
import type { TtyProbe } from '../../system/tty-state';
import type { ScriptShell } from '../script/job';

/**
 * Whether a shell that holds its terminal's foreground is at its own prompt, and not in a start-up file or
 * at a question. Nothing where the system gives no sign, as Windows does not.
 */
export async function isAtPrompt(
  shell: ScriptShell,
  { pid, parent, tty }: Pick<ProcessInfo, 'pid' | 'parent' | 'tty'>,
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
  // sh's start-up file can have any name. The editor leaves some files of its own open in every shell.
  const others = files?.filter((path) => !path.includes('history')) ?? [];
  const inherited = others.length > 0 ? await probe.openFiles(parent) : [];
  if (others.some((path) => !inherited?.includes(path))) return false;
  // dash has no line editor.
  return modes.editsLine || probe.hasReader(tty);
}
