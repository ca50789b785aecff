import type { ProcessInfo } from '../../system/processes/table';
import type { TtyProbe } from '../../system/tty-state';
import type { ScriptShell } from '../script/job';

/**
 * Whether a shell that holds its terminal's foreground is at its own prompt, and not in a start-up file or at a
 * question. The result is undefined where the system gives no sign, as on Windows.
 */
export async function isAtPrompt(
  shell: ScriptShell,
  { pid, parent, tty }: Pick<ProcessInfo, 'pid' | 'parent' | 'tty'>,
  probe: TtyProbe,
): Promise<boolean | undefined> {
  const modes = tty && (await probe.modes(tty));
  if (!modes) return undefined;
  if (shell === 'powershell') {
    // In PowerShell 7.6, Read-Host sets the same tty modes as the prompt, but only the prompt starts
    // PSReadLine's thread.
    const threads = await probe.threadNames(pid);
    return threads && modes.editsLine && threads.some((name) => name.startsWith('PSReadLine'));
  }
  // bash runs its start-up files with no job control, so it seems to hold the foreground while tmux or vim does.
  if (shell === 'bash') return modes.editsLine && modes.signals && (await probe.waitOf(pid)) !== 'child';
  if (!modes.editsLine && shell !== 'sh') return false;
  // zsh, fish and sh hold a start-up file open for as long as they run it.
  const files = await probe.openFiles(pid);
  if (shell === 'zsh') return !files?.some((path) => /\/\.?(zshrc|zprofile|zlogin|zshenv)$/.test(path));
  if (shell === 'fish') return files && !files.some((path) => path.endsWith('.fish'));
  // sh's start-up file can have any name, so any open file counts. The exceptions are its history, and the
  // files that it has inherited from the editor, which leaves some open in every shell.
  const others = files?.filter((path) => !path.includes('history')) ?? [];
  const inherited = others.length > 0 ? await probe.openFiles(parent) : [];
  if (others.some((path) => !inherited?.includes(path))) return false;
  // dash has no line editor, so at its prompt it is simply blocked in a read.
  return modes.editsLine || probe.hasReader(tty);
}
