import * as vscode from 'vscode';
import { notificationHelp, notifyDesktop } from '../system/desktop';
import { platform } from '../system/platform';
import { complain, inform } from './notices';

/** No operating system reports whether a notification was shown, so the user is told what to do if it was not. */
export async function testDesktopNotification(): Promise<void> {
  const { window, env, Uri } = vscode;
  if (env.remoteName) {
    inform('A remote window has no desktop notifications. Agents call you in the editor.');
    return;
  }
  const failure = await notifyDesktop('Termspan', 'This is how an agent calls you.');
  if (failure) {
    complain(`The notification could not be sent: ${failure}`);
    return;
  }
  const { advice, settingsUrl } = notificationHelp(platform);
  const buttons = settingsUrl ? ['Open Settings'] : [];
  const answer = await window.showInformationMessage(`A test notification was sent. ${advice}`, ...buttons);
  if (answer && settingsUrl) await env.openExternal(Uri.parse(settingsUrl));
}
