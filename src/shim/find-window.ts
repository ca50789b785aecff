import { messageOf } from '../base/errors';
import { isRunning } from '../system/processes/running';
import { type Endpoint, listWindows } from '../wire/endpoints';
import { type Claim, dial, type Greeting, type Link } from '../wire/handshake';
import { limits } from '../wire/limits';

/** Asks every window at once. The best claim wins, a tie is none, and failing that any standby serves. */
export async function findClaimant(folder: string, greeting: Greeting): Promise<Link | undefined> {
  const links = (await askAll(listWindows(folder), greeting)).filter(({ socket }) => !socket.destroyed);
  const chosen = bestClaim(links) ?? links.find((link) => link.standby && !link.claim);
  for (const link of links) if (link !== chosen) link.socket.destroy();
  return chosen;
}

/** A window that is slow to answer is waited for only while no other has claimed the caller. */
function askAll(windows: Endpoint[], greeting: Greeting): Promise<Link[]> {
  return new Promise((resolve) => {
    const links: Link[] = [];
    let [late, settled] = [false, false];
    const settle = (): void => {
      settled = true;
      clearTimeout(timer);
      resolve(links);
    };
    const settleIfClaimed = (): void => void (late && links.some(({ claim }) => claim) && settle());
    const timer = setTimeout(() => ((late = true), settleIfClaimed()), limits.claimMs);
    const asking = windows.map(async (endpoint) => {
      const link = await dial(endpoint, greeting, limits.slowClaimMs);
      if (settled) return void link.socket.destroy();
      links.push(link);
      settleIfClaimed();
    });
    void Promise.allSettled(asking).then(settle);
  });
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
    throw new Error(`The window ${endpoint.name} cannot be reached: ${messageOf(error)}.`, { cause: error });
  }
}
