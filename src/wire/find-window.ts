import { codeOf, messageOf } from '../base/errors';
import { isRunning } from '../system/processes/running';
import { type Endpoint, listWindows } from './endpoints';
import { type Claim, dial, type Greeting, type Link } from './handshake';
import { limits } from './limits';
import { NoAnswer } from './lines';
import { notAnswering } from './liveness';

/** A window that may hold the caller has not answered. */
export class WindowSilent extends Error {}

export const noWindowOpen = 'No VS Code window with Termspan is open. Open one and try again.';

/** How long to wait for each window's answer to the hello. */
export interface WaitPolicy {
  waitMs(window: Endpoint): number;
  /**
   * Called for each window that timed out, or that was no longer waited for because another had claimed the
   * caller.
   */
  unanswered?(window: Endpoint): void;
}

/**
 * Asks every window at once whether this process runs in one of its terminals. The best claim wins, and a tie
 * counts as no claim. With no claim, any window that offers standby is used. If no window is chosen and one has
 * not answered, this throws `WindowSilent`.
 */
export async function findClaimant(
  folder: string,
  greeting: Greeting,
  policy: WaitPolicy = { waitMs: () => limits.slowClaimMs },
): Promise<Link | undefined> {
  const { answers, silent, pending } = await askAll(listWindows(folder), greeting, policy);
  for (const window of [...silent, ...pending]) policy.unanswered?.(window);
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
  policy: WaitPolicy,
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
        const link = await dial(endpoint, greeting, policy.waitMs(endpoint));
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

/** The link with the nearest claim, and of those the one with the latest activity. Undefined for a tie. */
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
  if (windows.length === 0) throw new Error(noWindowOpen);
  if (!match) throw new Error(`No window is called "${wanted}". The open ones are: ${list(windows)}.`);
  if (another)
    throw new Error(`Several windows match: ${list(matches)}. Give --window one of those numbers.`);
  return attach(match, greeting);
}

/**
 * Connects to a window again after a reload. A reload changes a window's pid and socket, so the window is
 * recognised by its name and folders. `otherPids` are the windows that were open beside it, which cannot be the
 * reloaded one.
 */
export async function attachAgain(
  folder: string,
  previous: Endpoint,
  otherPids: Set<number>,
  greeting: Greeting,
): Promise<Link | undefined> {
  const describe = ({ name, folders }: Endpoint): string => JSON.stringify([name, folders]);
  const [match, another] = openWindows(folder).filter(
    (window) => !otherPids.has(window.pid) && describe(window) === describe(previous),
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
