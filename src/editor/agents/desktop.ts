import { spawn } from 'node:child_process';
import type { Command } from '../../agents/definition';
import { windowsProgram } from '../../agents/home';
import { cleanEnvironment } from '../../wire/spawning';

const toastScript = [
  '$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]',
  "$xml = $manager::GetTemplateContent('ToastText02')",
  "$texts = $xml.GetElementsByTagName('text')",
  '$texts.Item(0).InnerText = $env:TERMSPAN_HEADING',
  '$texts.Item(1).InnerText = $env:TERMSPAN_MESSAGE',
  "$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe'",
  '$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))',
].join('; ');

/** The text goes in arguments or variables, and is never part of a script. */
export function notifierFor(
  platform: string,
  heading: string,
  message: string,
): Command & { env: Record<string, string> } {
  const env = { TERMSPAN_HEADING: heading, TERMSPAN_MESSAGE: message };
  if (platform === 'win32')
    return {
      command: windowsProgram('powershell'),
      args: ['-NoProfile', '-NonInteractive', '-Command', toastScript],
      env,
    };
  if (platform === 'darwin') {
    const script = [
      'on run argv',
      'display notification (item 2 of argv) with title (item 1 of argv)',
      'end run',
    ];
    return {
      command: 'osascript',
      args: [...script.flatMap((line) => ['-e', line]), '--', heading, message],
      env,
    };
  }
  // The body is markup, and notify-send reads backslash escapes in it.
  const body = message
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;')
    .replaceAll('\\', '\\\\');
  return { command: 'notify-send', args: ['--app-name=Termspan', '--', heading, body], env };
}

/** Where the system has no notifier, the editor's own toast is all there is. */
export function notifyDesktop(heading: string, message: string): void {
  const { command, args, env } = notifierFor(process.platform, heading, message);
  const options = {
    env: { ...cleanEnvironment(), ...env },
    stdio: 'ignore',
    timeout: 10_000,
    windowsHide: true,
  } as const;
  spawn(command, args, options).on('error', () => undefined);
}
