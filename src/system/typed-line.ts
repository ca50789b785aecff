import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote, type Shell } from './shells';
import { hasLongLine, maxLineBytes } from './tty';

/**
 * What to type into a shell to run `line`. Until its prompt is up a shell's tty is read by lines, and cuts
 * a long one. So such a line goes in a private file, which removes itself when the shell reads it.
 */
export function typeableLine(shell: Shell, line: string, maxBytes = maxLineBytes): string {
  if (!hasLongLine(line, maxBytes)) return line;
  const folder = mkdtempSync(join(tmpdir(), 'termspan-line-'));
  const file = join(folder, shell === 'powershell' ? 'line.ps1' : 'line');
  const remove = shell === 'powershell' ? 'Remove-Item -Recurse -LiteralPath' : 'command rm -rf';
  writeFileSync(file, `${remove} ${quote(shell, folder)}\n${line}\n`, { mode: 0o600 });
  // fish gives a sourced file no job control, so its terminal would look idle while the line runs.
  return shell === 'fish' ? `eval (string collect < ${quote(shell, file)})` : `. ${quote(shell, file)}`;
}
