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

/** The last part of a hook's time is for noting that a window has failed, and keeping the event for it. */
const notingMs = 250;
/** After these events the agent waits for the user, so a delay costs little and a loss costs the alert. */
const alerting: unknown[] = ['PermissionRequest', 'Notification', 'Stop', 'StopFailure', 'AfterAgent'];
const prompting: unknown[] = ['UserPromptSubmit', 'BeforeAgent'];

/**
 * An agent waits for its hooks and reads what they print, so this is brief, never fails, and prints only what the
 * window has for the model. Only with --wait does it stay for the user's answer to a request, and print that.
 */
export async function run({ words: [agent = ''], flags }: Invocation): Promise<number> {
  const reading = readHookInput().catch((): JsonObject => ({}));
  const at = Math.floor(performance.timeOrigin);
  const isFollowed = await new Promise<boolean>((resolve) => {
    let isPrompt = false;
    void reading.then((input) => (isPrompt = prompting.includes(input.hook_event_name)));
    setTimeout(() => isPrompt || resolve(false), limits.hookMs);
    setTimeout(() => resolve(false), limits.promptHookMs);
    report(agent, at, reading.then(trimmed)).then(resolve, () => resolve(false));
  });
  if (flags.wait && isFollowed)
    await (
      await import('./hook-wait')
    )
      .relayAnswer(agent, { at, input: await reading })
      .catch(() => undefined);
  return exitCodes.ok;
}

/** False if no window follows this agent. */
async function report(agent: string, at: number, reading: Promise<JsonObject>): Promise<boolean> {
  const end = Date.now() + limits.hookMs - notingMs;
  const folder = runtimeFolder();
  const file = join(folder, 'hooks.json');
  // Mostly there is no such file, and then the code that reads it is not loaded.
  const backOff = async (): Promise<BackOff> => new (await import('./hook-back-off')).BackOff(file);
  const spared = existsSync(file) ? await (await backOff()).windows().catch(() => []) : [];
  const isSpared = (window: Endpoint): boolean => spared.some((pid) => pid === window.pid);
  const isBrief = spared.length > 0 && !alerting.includes((await reading).hook_event_name);
  const timeLeft = (): number => Math.max(end - Date.now(), limits.hookBriefMs);
  // A window that has failed is still greeted, so that it gets its events as soon as it is back.
  const waitMs = (window: Endpoint): number =>
    isBrief && isSpared(window) ? limits.hookBriefMs : timeLeft();
  const failed: number[] = [];
  const unanswered = (window: Endpoint): void => void (isSpared(window) || failed.push(window.pid));
  const greeting = { purpose: 'control', cwd: workingDirectory() } as const;
  const [link, event] = await Promise.all([
    findClaimant(folder, greeting, { waitMs, unanswered }).catch(() => undefined),
    reading,
  ]);
  let isDelivered = false;
  let answered: number | undefined;
  if (link?.claim) {
    try {
      const moreMs = prompting.includes(event.hook_event_name) ? limits.promptHookMs - limits.hookMs : 0;
      const { output } = await requestOnce(link, { type: 'hook', agent, at, event }, timeLeft() + moreMs);
      if (output) process.stdout.write(toLine(output));
      isDelivered = true;
      if (isSpared(link.endpoint)) answered = link.endpoint.pid;
    } catch (error) {
      if (error instanceof NoAnswer) unanswered(link.endpoint);
    }
  }
  const [, kept] = await Promise.allSettled([
    (failed.length > 0 || answered) && backOff().then((one) => one.record({ failed, answered })),
    !isDelivered && keepForLater(folder, { at, input: event }),
  ]);
  // A plugin's request names no transcript, and its agent does not wait for the hook.
  return isDelivered || (kept.status === 'fulfilled' && kept.value) || event.transcript_path === undefined;
}

async function keepForLater(folder: string, event: HookEvent): Promise<boolean> {
  const transcript = event.input.transcript_path;
  if (typeof transcript !== 'string' || !existsSync(join(folder, 'missed'))) return false;
  const { MissedHooks } = await import('../roster/missed-hooks');
  return new MissedHooks(folder).add(transcript, event, limits.hookBriefMs);
}
