// Decides, from an agent's record and the hook of its prompt, when a turn begins or ends in its journal.
import type { Log } from '../base/log';
import { plainLine, shorten } from '../base/text';
import { leadingTurn } from '../roster/judge';
import { type AgentRecord, isOpen } from '../roster/record';
import type { Roster } from '../roster/roster';
import { looks } from '../roster/summary';
import type { FollowedAgent } from './followed-agent';
import type { Journal } from './store/journal';
import { problemOf, type Turns } from './turns';

export interface BoundaryParts {
  roster: Roster;
  turns: Turns;
  log: Log;
  /** Whether the user has checkpoints turned on. */
  isOn: () => boolean;
}

/** An agent can show that it is working up to this long before the hook of its prompt starts. */
const hookLagMs = 3_000;
const maxPromptChars = 80;

/** An unknown phase counts as work if a transcript shows an open turn, in which the agent either works or waits. */
export const isAtWork = ({ phase, evidence }: AgentRecord): boolean =>
  phase === 'working' || phase === 'needs_you' || (phase === 'unknown' && isOpen(leadingTurn(evidence)));
export const isAtRest = ({ phase }: AgentRecord): boolean =>
  phase === 'exited' || looks[phase].state === 'done';

/** Brings the journal in line with the agent's record, whichever events have been missed. */
export async function syncJournal(
  parts: BoundaryParts,
  followed: FollowedAgent,
  record: AgentRecord,
): Promise<void> {
  const { turns, isOn } = parts;
  const { turnBeganAt = 0 } = record.evidence;
  if (!isOn()) return pause(parts, followed);
  const stoppedAt = record.phase === 'exited' && !followed.place ? undefined : stopTimeOf(record);
  if (isAtRest(record)) await endTurn(parts, followed, stoppedAt);
  const id = await followed.locate(record);
  if (!id) return;
  const found = await turns.store.get(id);
  const isOfEarlierRun = found.open && found.open.at < (record.startedAt ?? 0);
  if (isOfEarlierRun || isAtRest(record))
    await endTurn(parts, followed, isOfEarlierRun ? undefined : stoppedAt);
  // With a queued prompt, the next turn can begin without the agent ever being seen at rest.
  else if (found.open && Math.min(turnBeganAt, record.toldAt.prompt ?? 0) > found.open.at + hookLagMs)
    await endTurn(parts, followed, turnBeganAt);
  const { open, latest } = await turns.store.get(id);
  if (open) return;
  // A whole turn may have passed since the latest checkpoint, as during a reload. It is recorded after the fact.
  const isMissed = isAtRest(record) && latest !== undefined && turnBeganAt > latest.at;
  if (isAtWork(record) || isMissed)
    await beginTurn(parts, isMissed ? { place: followed.place } : followed, record, latest?.at);
  else if (record.phase !== 'exited') await turns.baseline(id);
  if (isMissed) await endTurn(parts, followed, stoppedAt);
}

/** What happens while checkpoints are off must not be taken for part of a turn afterwards. */
async function pause({ turns }: BoundaryParts, { place }: FollowedAgent): Promise<void> {
  if (!place) return;
  await turns.store.update(place.id, (journal) =>
    (journal.open ?? journal.latest) ? { ...journal, open: undefined, latest: undefined } : journal,
  );
}

/** Begins a turn while the agent waits for the hook that started at `at`, unless the open turn will do. */
export async function beginHeldTurn(
  parts: BoundaryParts,
  followed: FollowedAgent,
  record: AgentRecord,
  at: number,
): Promise<void> {
  const id = followed.place?.id;
  if (!id) return;
  const { open, lastTurn, updatedAt } = await parts.turns.store.get(id);
  // If a checkpoint has just failed, a second attempt would only hold the agent up once more.
  if (!open && lastTurn?.problem && updatedAt >= at) return;
  const isThisTurn = open && open.at >= at - hookLagMs && (open.at >= at || open.basis !== 'held');
  if (isThisTurn && (open.basis === 'held' || open.basis === 'seen' || !open.outside)) return;
  if (open && !isThisTurn) {
    // The hook also runs for text that the user sends during a turn, which begins no new one.
    if ((record.evidence.turnBeganAt ?? 0) <= open.at) return;
    await endTurn(parts, followed, Date.now());
  }
  await beginTurn(parts, followed, record, at - hookLagMs);
}

/** The journal once a prompt's hook has been answered. `news` is what that answer told the agent, if anything. */
export function afterHook(journal: Journal, hookAt: number, news: string | undefined): Journal {
  const { open, untold, isHeld } = journal;
  // A turn that was noticed just before its hook counts as having begun with the hook.
  const isEarly = open && open.at < hookAt && open.at >= hookAt - hookLagMs;
  if (isHeld && !news && !isEarly) return journal;
  return {
    ...journal,
    isHeld: true,
    untold: news ? undefined : untold,
    open: isEarly ? { ...open, at: hookAt } : open,
  };
}

/** The turn is dated by its first sign that is later than `earliest`. */
async function beginTurn(
  { roster, turns }: BoundaryParts,
  { place, hook }: Pick<FollowedAgent, 'place' | 'hook'>,
  record: AgentRecord,
  earliest = 0,
): Promise<void> {
  if (!place) return;
  const held = hook && Date.now() < hook.until ? hook : undefined;
  // The time of the prompt is in the transcript, which may not have been read yet when a title shows work.
  const { toldAt } = (held ? undefined : await roster.refresh(record.key)) ?? record;
  const times = [toldAt.prompt, record.evidence.turnBeganAt, record.since].flatMap((at = 0) =>
    at > earliest ? at : [],
  );
  await turns.begin(place.id, {
    at: times.length > 0 ? Math.min(...times) : earliest,
    isExact: (toldAt.prompt ?? 0) > earliest,
    heldUntil: held?.until,
    prompt: held?.prompt && shorten(plainLine(held.prompt), maxPromptChars),
  });
}

/** Ends the open turn, if there is one, and then removes old checkpoints in the background. */
export async function endTurn(
  { turns, log }: BoundaryParts,
  { place }: FollowedAgent,
  stoppedAt: number | undefined,
): Promise<void> {
  const { store } = turns;
  if (!place || !(await store.read(place.id))?.open) return;
  await turns.end(place.id, stoppedAt);
  void store
    .sweep(place.id)
    .then(() => store.trim())
    .catch((error: unknown) => log.warn(`Old checkpoints were not removed: ${problemOf(error)}`));
}

/** When the agent stopped, by the evidence for it. After a reload, that may be long before the stop was noticed. */
function stopTimeOf({ evidence: { turn, sequence, activity }, phase, since }: AgentRecord): number {
  if (phase === 'exited') return since;
  return Math.max(turn?.at ?? 0, sequence?.at ?? 0, activity?.since ?? 0) || since;
}
