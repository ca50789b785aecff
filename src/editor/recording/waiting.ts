import { setTimeout as delay } from 'node:timers/promises';
import type { Deadline, Outcome } from '../../tools/ports/terminals';
import type { Row } from '../roster/row';
import type { Tracked } from '../terminals';
import type { Occupancy } from './occupancy';
import { outcomeOf, unrecordedNote } from './reading';
import type { Recording } from './recording';
import { textSearch } from './text-search';

interface Waited {
  tracked: Tracked;
  recording: Recording;
  occupancy: Occupancy;
  agent: () => Row | undefined;
}

const lookMs = 100;
/** A flood of output is looked at no more often than this. */
const restMs = 20;

/** Waits until text appears in a terminal, its command ends, or the agent there stops working. */
export async function waitOn(
  { tracked, recording, occupancy, agent }: Waited,
  { text, since }: { text?: string; since?: string },
  { ms, signal }: Deadline,
): Promise<Outcome & { matched: boolean }> {
  const position = since === undefined ? undefined : recording.positionOf(since);
  const earlier = recording.executions.slice(0, occupancy.isExpecting(tracked) ? undefined : -1);
  const found = text
    ? textSearch(recording, text, position, position === undefined ? earlier : [])
    : undefined;
  const end = Date.now() + ms;
  for (;;) {
    signal.throwIfAborted();
    const row = agent();
    const prompted = Date.now() < (row?.expectUntil ?? 0);
    const busy =
      !tracked.terminal.exitStatus &&
      (prompted || (await occupancy.busyWith(tracked)) !== undefined || occupancy.isExpecting(tracked));
    const matched = found?.() ?? false;
    const stopped = row?.state === 'needs_you' || (row?.state === 'done' && !prompted);
    if (matched || !busy || stopped || Date.now() >= end) {
      const { current, cursor } = recording;
      return current && (current.running || !busy)
        ? { matched, ...(await outcomeOf(tracked, recording, current, position)) }
        : { matched, exit_code: null, running: busy, output: '', cursor, note: unrecordedNote(recording) };
    }
    await delay(restMs);
    await recording.nextChange(Math.min(lookMs, end - Date.now()), signal);
  }
}
