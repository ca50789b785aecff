import { Peers } from '../bridge/peers';
import { plainLine, shorten } from '../base/text';
import { branchAt } from '../git/branch';
import { Git } from '../git/git';
import { type Card, troubles, type WindowCards, withoutRepeats } from '../roster/card';
import { factsOf, sayingsOf, stateOf } from '../roster/card-text';
import { looks } from '../roster/summary';
import { findClaimant, noWindowOpen } from '../wire/find-window';
import { runtimeFolder } from '../wire/runtime-folder';
import { exitCodes, Failure } from '../base/failure';
import type { Invocation } from './declaration';

const maxLineChars = 200;

/** Prints what the Agents view lists. */
export async function run({ flags: { format } }: Invocation): Promise<number> {
  const windows = await allWindows();
  if (windows.length === 0) throw new Failure(exitCodes.noConnection, noWindowOpen);
  const git = new Git({ paths: () => [] });
  const listed = await Promise.all(
    windows.map(async (window) => ({
      window,
      agents: await Promise.all(
        window.cards.map(async (card) => ({ card, branch: card.cwd && (await branchAt(git, card.cwd)) })),
      ),
    })),
  );
  const lines = format === 'json' ? [JSON.stringify({ windows: listed.map(asJson) })] : asText(listed);
  process.stdout.write(`${lines.join('\n')}\n`);
  return exitCodes.ok;
}

interface ListedWindow {
  window: WindowCards;
  agents: { card: Card; branch?: string }[];
}

/** The agents of every window. The window of this terminal comes first. */
async function allWindows(): Promise<WindowCards[]> {
  const peers = new Peers(runtimeFolder());
  const claiming = findClaimant(runtimeFolder(), { purpose: 'control' }).catch(() => undefined);
  const [link] = await Promise.all([claiming, peers.heardFromAll()]);
  const isOwn = ({ pid }: WindowCards): number => Number(Boolean(link?.claim) && pid === link?.endpoint.pid);
  return withoutRepeats(peers.list().sort((a, b) => isOwn(b) - isOwn(a)));
}

function asText(listed: ListedWindow[]): string[] {
  const shown = listed.filter(({ window, agents }) => window.trouble ?? agents.length > 0);
  if (shown.length === 0) return ['No agent is running.'];
  return shown.flatMap(({ window: { name, trouble }, agents }) => [
    plainLine(trouble ? `${name} ${troubles[trouble]}` : name),
    ...agents.flatMap(({ card, branch }) => [
      `  ${plainLine([card.label, stateOf(card, Date.now()), ...factsOf(card, branch)].join(' · '))}`,
      ...sayingsOf(card).map((text) => `    ${shorten(plainLine(text), maxLineChars)}`),
    ]),
  ]);
}

function asJson({ window: { name, pid, trouble }, agents }: ListedWindow): object {
  return {
    name,
    pid,
    problem: trouble ? `It ${troubles[trouble]}` : null,
    agents: agents.map(({ card, branch }) => ({
      title: card.label,
      agent: card.name,
      state: looks[card.phase].state,
      outcome: looks[card.phase].outcome ?? null,
      since: new Date(card.since).toISOString(),
      waiting: card.waitingSince !== undefined,
      request: card.request?.text ?? null,
      result: card.result ?? null,
      message: card.message ?? null,
      cwd: card.cwd ?? null,
      branch: branch ?? null,
      detached: card.place === 'detached',
    })),
  };
}
