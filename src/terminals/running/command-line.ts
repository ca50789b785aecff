import { quote, type Shell } from '../../system/shells';

const keywords =
  /^\s*(if|then|for|while|until|case|select|function|begin|switch|repeat|foreach|do|coproc|time|not|and|or)\b|^\s*$/;

/**
 * The line to type. Anything but plain words goes through eval, so that several lines are one command
 * with one exit code, and an unclosed quote is an error and not a prompt for more.
 */
export function lineFor(shell: Shell, command: string, cwd?: string): string {
  if (shell === 'cmd') return cwd ? `cd /d ${quote(shell, cwd)} && ${command}` : command;
  const plain = /^[\w ./:=@+,-]+$/.test(command) && !keywords.test(command);
  if (shell === 'powershell') {
    return `${cwd ? `Set-Location -LiteralPath ${quote(shell, cwd)}; ` : ''}${command.includes('\n') ? `Invoke-Expression ${quote(shell, command)}` : command}`;
  }
  // A syntax error in a special builtin would end the rest of the line in sh.
  const evaluate = shell === 'sh' ? 'command eval' : 'eval';
  return `${cwd ? `cd ${quote(shell, cwd)} && ` : ''}${plain ? command.trim() : `${evaluate} ${quote(shell, command)}`}`;
}
