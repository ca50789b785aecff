import { codeOf, messageOf } from '../base/errors';
import { isRunning } from '../system/processes/running';
import { type Endpoint, listWindows } from './endpoints';
import { type Claim, dial, type Greeting, type Link } from './handshake';
import { limits } from './limits';
import { NoAnswer } from './lines';
import { notAnswering } from './liveness';

/** A window that may hold the caller has not answered. */
export class WindowSilent extends Error {}

export interface Patience {
  waitMs(window: Endpoint): number;
  /** Hears of each window that has let its time pass, or that was given up for another's claim. */
  unanswered?(window: Endpoint): void;
}

/**
 * Asks every window at once. The best claim wins, a tie is none, and failing that any standby serves.
 * If none is chosen and one has not answered, that is the error.
 */
export async function findClaimant(
  folder: string,
  greeting: Greeting,
  patience: Patience = { waitMs: () => limits.slowClaimMs },
): Promise<Link | undefined> {
  const { answers, silent, pending } = await askAll(listWindows(folder), greeting, patience);
  for (const window of [...silent, ...pending]) patience.unanswered?.(window);
  const links = answers.filter(({ socket }) => !socket.destroyed);
  const chosen = bestClaim(links) ?? links.find((link) => link.standby && !link.claim);
  for (const link of links) if (link !== chosen) link.socket.destroy();
  if (!chosen && silent[0])
    throw new WindowSilent(
      `${notAnswering(silent[0].name)} No other window has this terminal, so nothing was done.`,
    );
  return chosen;
}

/** A window that is slow to answer is waited for only while no other has claimed the caller. */
function askAll(
  windows: Endpoint[],
  greeting: Greeting,
  patience: Patience,
): Promise<{ answers: Link[]; silent: Endpoint[]; pending: Endpoint[] }> {
  return new Promise((resolve) => {
    const answers: Link[] = [];
    const silent: Endpoint[] = [];
    const pending = new Set(windows);
    let isLate = false;
    let isSettled = false;
    const settle = (): void => {
      isSettled = true;
      clearTimeout(timer);
      resolve({ answers, silent, pending: [...pending] });
    };
    const settleIfClaimed = (): void => {
      if (isLate && answers.some(({ claim }) => claim)) settle();
    };
    const timer = setTimeout(() => {
      isLate = true;
      settleIfClaimed();
    }, limits.claimMs);
    const asking = windows.map(async (endpoint) => {
      try {
        const link = await dial(endpoint, greeting, patience.waitMs(endpoint));
        if (isSettled) link.socket.destroy();
        else answers.push(link);
      } catch (error) {
        if (isSilence(error)) silent.push(endpoint);
      }
      pending.delete(endpoint);
      settleIfClaimed();
    });
    void Promise.all(asking).then(settle);
  });
}

/** On Linux, a socket whose process has stopped gives EAGAIN once its queue of connections is full. */
function isSilence(error: unknown): boolean {
  return error instanceof NoAnswer || codeOf(error) === 'EAGAIN';
}

export function bestClaim<T extends { claim: Claim | null }>(links: T[]): T | undefined {
  const order = (a: Claim, b: Claim): number => a.distance - b.distance || b.activity - a.activity;
  const [first, second] = links
    .flatMap((link) => (link.claim ? [{ link, claim: link.claim }] : []))
    .sort((a, b) => order(a.claim, b.claim));
  return first && (!second || order(first.claim, second.claim) < 0) ? first.link : undefined;
}

/** Connects to the window that `--window` names. An empty `wanted` means the only one. */
export function attachTo(folder: string, wanted: string, greeting: Greeting): Promise<Link> {
  const windows = openWindows(folder);
  const matches = windows.filter(
    ({ name, pid, socket }) => wanted === '' || [name, String(pid), socket].includes(wanted),
  );
  const list = (some: Endpoint[]): string => some.map(({ name, pid }) => `${name} (${pid})`).join(', ');
  const [match, another] = matches;
  if (windows.length === 0)
    throw new Error('No VS Code window with Termspan is open. Open one and try again.');
  if (!match) throw new Error(`No window is called "${wanted}". The open ones are: ${list(windows)}.`);
  if (another)
    throw new Error(`Several windows match: ${list(matches)}. Give --window one of those numbers.`);
  return attach(match, greeting);
}

/** A reload changes a window's pid and socket, so it is known again by its name and folders. */
export async function attachAgain(
  folder: string,
  previous: Endpoint,
  strangers: Set<number>,
  greeting: Greeting,
): Promise<Link | undefined> {
  const describe = ({ name, folders }: Endpoint): string => JSON.stringify([name, folders]);
  const [match, another] = openWindows(folder).filter(
    (window) => !strangers.has(window.pid) && describe(window) === describe(previous),
  );
  return match && !another ? attach(match, greeting) : undefined;
}

export function openWindows(folder: string): Endpoint[] {
  return listWindows(folder).filter(({ pid }) => isRunning(pid));
}

async function attach(endpoint: Endpoint, greeting: Greeting): Promise<Link> {
  try {
    return await dial(endpoint, { ...greeting, attach: true }, limits.helloMs);
  } catch (error) {
    if (isSilence(error)) throw new WindowSilent(notAnswering(endpoint.name), { cause: error });
    throw new Error(`The window ${endpoint.name} cannot be reached: ${messageOf(error)}.`, { cause: error });
  }
}
