import { spawn } from 'node:child_process';
import { cleanEnvironment } from './environment';
import { isMacOS, isWindows, platform as thisPlatform, windowsProgram } from './platform';
import { type Command, failureOf, runProgram } from './run';

const toastScript = [
  '$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]',
  "$xml = $manager::GetTemplateContent('ToastText02')",
  "$texts = $xml.GetElementsByTagName('text')",
  '$texts.Item(0).InnerText = $env:TERMSPAN_HEADING',
  '$texts.Item(1).InnerText = $env:TERMSPAN_MESSAGE',
  "$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe'",
  '$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))',
].join('; ');

/**
 * The command that shows a desktop notification. The text goes in arguments or variables, and never into a
 * script.
 */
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
      command: '/usr/bin/osascript',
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

/** Resolves to why the notifier failed, if it did. The system may still drop a notification in silence. */
export async function notifyDesktop(heading: string, message: string): Promise<string | undefined> {
  const { command, args, env } = notifierFor(thisPlatform, heading, message);
  const job = { program: command, args, timeoutMs: 10_000 };
  return failureOf(await runProgram(job, { ...cleanEnvironment(), ...env }));
}

/** What the user must do if a notification does not appear. */
export function notificationHelp(platform: string): { advice: string; settingsUrl?: string } {
  if (platform === 'darwin')
    return {
      advice:
        'If it did not appear, allow notifications for Script Editor in System Settings. ' +
        'If Script Editor is not listed there, open it and run: display notification "test"',
      settingsUrl: 'x-apple.systempreferences:com.apple.preference.notifications',
    };
  if (platform === 'win32')
    return {
      advice:
        'If it did not appear, allow notifications for Windows PowerShell, and turn off Do Not Disturb.',
      settingsUrl: 'ms-settings:notifications',
    };
  return { advice: "If it did not appear, check your desktop's notification settings." };
}

/** BROWSER comes first: in a remote window, VS Code sets it to open pages on the user's own machine. */
export function openInBrowser(url: string): void {
  const [program = '', ...args] = process.env.BROWSER ? [process.env.BROWSER] : systemOpener();
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => undefined)
    .unref();
}

function systemOpener(): string[] {
  if (isWindows) return [windowsProgram('rundll32'), 'url.dll,FileProtocolHandler'];
  return [isMacOS ? 'open' : 'xdg-open'];
}
