import { win32 } from 'node:path';

export const platform: NodeJS.Platform = process.platform;
export const isWindows = platform === 'win32';
export const isMacOS = platform === 'darwin';

const systemPrograms = {
  cmd: 'cmd.exe',
  rundll32: 'rundll32.exe',
  taskkill: 'taskkill.exe',
  powershell: 'WindowsPowerShell\\v1.0\\powershell.exe',
};

/**
 * The full path of one of Windows's own programs. Windows looks for a bare name in the working directory first,
 * which may be anyone's project.
 */
export function windowsProgram(name: keyof typeof systemPrograms, env = process.env): string {
  return win32.join(env.SystemRoot ?? 'C:\\Windows', 'System32', systemPrograms[name]);
}
