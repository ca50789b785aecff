import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type JsonObject, parseObject } from '../base/json';
import { findClaimant } from '../shim/find-window';
import { workingDirectory } from '../system/environment';
import type { Endpoint } from '../wire/endpoints';
import { requestOnce } from '../wire/handshake';
import { limits } from '../wire/limits';
import { NoAnswer } from '../wire/lines';
import { runtimeFolder } from '../wire/runtime-folder';
import { exitCodes } from './exit';
import type { BackOff } from './hook-back-off';

const mostBytes = 16 * 1024 * 1024;
/** The last part of a hook's time is for noting that a window has failed. */
const notingMs = 250;
/** After these events the agent waits for the user, so a delay costs little and a loss costs the alert. */
const alerting: unknown[] = ['PermissionRequest', 'Notification', 'Stop', 'StopFailure', 'AfterAgent'];

/** An agent waits for its hooks and reads what they print, so this is silent, brief and never fails. */
export function run([agent]: string[]): Promise<number> {
  return new Promise((resolve) => {
    const done = (): void => resolve(exitCodes.ok);
    setTimeout(done, limits.hookMs);
    report(agent).then(done, done);
  });
}

async function report(agent: string | undefined): Promise<void> {
  const end = Date.now() + limits.hookMs - notingMs;
  const folder = runtimeFolder();
  const file = join(folder, 'hooks.json');
  // Mostly there is no such file, and then the code that reads it is not loaded.
  const backOff = async (): Promise<BackOff> => new (await import('./hook-back-off')).BackOff(file);
  const reading = readEvent().catch((): JsonObject => ({}));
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
  let answered: number | undefined;
  if (link?.claim) {
    try {
      await requestOnce(link, { type: 'hook', agent, event }, timeLeft());
      if (isSpared(link.endpoint)) answered = link.endpoint.pid;
    } catch (error) {
      if (error instanceof NoAnswer) unanswered(link.endpoint);
    }
  }
  if (failed.length > 0 || answered) await (await backOff()).record({ failed, answered });
}

async function readEvent(): Promise<JsonObject> {
  const chunks: Buffer[] = [];
  let size = 0;
  process.stdin.on('data', (chunk: Buffer) => (size += chunk.length) <= mostBytes && chunks.push(chunk));
  await new Promise((resolve, reject) => process.stdin.on('end', resolve).on('error', reject));
  // A tool's input and output come along too, and stay here.
  const texts = Object.entries(parseObject(String(Buffer.concat(chunks))) ?? {}).flatMap(
    ([key, value]): [string, string][] => (typeof value === 'string' ? [[key, value.slice(0, 500)]] : []),
  );
  return Object.fromEntries(texts.slice(0, 50));
}
