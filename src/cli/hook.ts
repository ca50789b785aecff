import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../base/json';
import type { HookEvent } from '../roster/missed-hooks';
import { findClaimant } from '../wire/find-window';
import { workingDirectory } from '../system/environment';
import type { Endpoint } from '../wire/endpoints';
import { requestOnce } from '../wire/handshake';
import { limits } from '../wire/limits';
import { NoAnswer, toLine } from '../wire/lines';
import { runtimeFolder } from '../wire/runtime-folder';
import { exitCodes } from '../base/failure';
import type { Invocation } from './declaration';
import type { BackOff } from './hook-back-off';
import { readHookInput, trimmed } from './hook-input';

/** The last part of a hook's time is reserved for recording that a window has failed, and for saving the event. */
const reservedMs = 250;
/** After these events the agent waits for the user, so a delay costs little and a loss costs the alert. */
const alertEvents: unknown[] = ['PermissionRequest', 'Notification', 'Stop', 'StopFailure', 'AfterAgent'];
const promptEvents: unknown[] = ['UserPromptSubmit', 'BeforeAgent'];

/**
 * An agent waits for its hooks and reads what they print. So this command is brief, never fails, and prints
 * only what the window has for the model. With --wait, it then stays for the user's answer to a request, and
 * prints that.
 */
export async function run({ words: [agent = ''], flags }: Invocation): Promise<number> {
  const reading = readHookInput().catch((): JsonObject => ({}));
  const at = Math.floor(performance.timeOrigin);
  const isFollowed = await new Promise<boolean>((resolve) => {
    let isPrompt = false;
    void reading.then((input) => {
      isPrompt = promptEvents.includes(input.hook_event_name);
    });
    setTimeout(() => {
      if (!isPrompt) resolve(false);
    }, limits.hookMs);
    setTimeout(() => resolve(false), limits.promptHookMs);
    report(agent, at, reading.then(trimmed)).then(resolve, () => resolve(false));
  });
  if (flags.wait && isFollowed) {
    const { relayAnswer } = await import('./hook-wait');
    await relayAnswer(agent, { at, input: await reading }).catch(() => undefined);
  }
  return exitCodes.ok;
}

/** Sends the event to the agent's window, or saves it for later. Returns false if no window follows this agent. */
async function report(agent: string, at: number, reading: Promise<JsonObject>): Promise<boolean> {
  const end = Date.now() + limits.hookMs - reservedMs;
  const folder = runtimeFolder();
  const file = join(folder, 'hooks.json');
  // Usually there is no such file, and then the code that reads it is not loaded.
  const backOff = async (): Promise<BackOff> => new (await import('./hook-back-off')).BackOff(file);
  const failedLately = existsSync(file) ? await (await backOff()).windows().catch(() => []) : [];
  const hasFailedLately = (window: Endpoint): boolean => failedLately.some((pid) => pid === window.pid);
  const isBrief = failedLately.length > 0 && !alertEvents.includes((await reading).hook_event_name);
  const timeLeft = (): number => Math.max(end - Date.now(), limits.hookBriefMs);
  // A window that has failed is still greeted, so that it gets its events as soon as it is back.
  const waitMs = (window: Endpoint): number =>
    isBrief && hasFailedLately(window) ? limits.hookBriefMs : timeLeft();
  const failed: number[] = [];
  const unanswered = (window: Endpoint): void => {
    if (!hasFailedLately(window)) failed.push(window.pid);
  };
  const greeting = { purpose: 'control', cwd: workingDirectory() } as const;
  const [link, event] = await Promise.all([
    findClaimant(folder, greeting, { waitMs, unanswered }).catch(() => undefined),
    reading,
  ]);
  let isDelivered = false;
  let answered: number | undefined;
  if (link?.claim) {
    try {
      const moreMs = promptEvents.includes(event.hook_event_name) ? limits.promptHookMs - limits.hookMs : 0;
      const { output } = await requestOnce(link, { type: 'hook', agent, at, event }, timeLeft() + moreMs);
      if (output) process.stdout.write(toLine(output));
      isDelivered = true;
      if (hasFailedLately(link.endpoint)) answered = link.endpoint.pid;
    } catch (error) {
      if (error instanceof NoAnswer) unanswered(link.endpoint);
    }
  }
  const recordBackOff = async (): Promise<void> => {
    if (failed.length > 0 || answered) await (await backOff()).record({ failed, answered });
  };
  const [, kept] = await Promise.allSettled([
    recordBackOff(),
    isDelivered ? false : keepForLater(folder, { at, input: event }),
  ]);
  const isKept = kept.status === 'fulfilled' && kept.value;
  // A request from a plugin names no transcript. Its agent does not wait for the hook, so the hook may stay.
  return isDelivered || isKept || event.transcript_path === undefined;
}

/** Saves an event that no window took. Returns false unless a window has followed the event's conversation. */
async function keepForLater(folder: string, event: HookEvent): Promise<boolean> {
  const transcript = event.input.transcript_path;
  if (typeof transcript !== 'string' || !existsSync(join(folder, 'missed'))) return false;
  const { MissedHooks } = await import('../roster/missed-hooks');
  return new MissedHooks(folder).add(transcript, event, limits.hookBriefMs);
}
