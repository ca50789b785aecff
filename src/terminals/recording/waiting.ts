import type { Clock } from '../../base/clock';
import type { CommandOutcome, Deadline } from '../results';
import type { TerminalActivity } from '../running/activity';
import type { Tracked } from '../terminals';
import { outcomeOf, unrecordedNote } from './reading';
import type { Recorder } from './recorder';
import { textSearch } from './text-search';

interface Waited {
  tracked: Tracked;
  recorder: Recorder;
  activity: TerminalActivity;
  clock: Clock;
  /** `prompted` is an agent that has been sent a prompt and has not taken it up yet. */
  agent: () => 'prompted' | 'stopped' | undefined;
}

const lookMs = 100;
/** A flood of output is looked at no more often than this. */
const restMs = 20;

/** Waits until text appears in a terminal, its command ends, or the agent there stops working. */
export async function waitOn(
  { tracked, recorder, activity, clock, agent }: Waited,
  { text, since }: { text?: string; since?: string },
  { ms, signal }: Deadline,
): Promise<CommandOutcome & { matched: boolean }> {
  const recording = recorder.of(tracked);
  const position = since === undefined ? undefined : recording.positionOf(since);
  const earlier = recording.executions.slice(0, activity.isExpecting(tracked) ? undefined : -1);
  const found = text
    ? textSearch(recording, text, position, position === undefined ? earlier : [])
    : undefined;
  const end = clock.now() + ms;
  for (;;) {
    signal.throwIfAborted();
    const state = agent();
    const busy =
      !tracked.terminal.exitStatus &&
      (state === 'prompted' ||
        (await activity.busyWith(tracked)) !== undefined ||
        activity.isExpecting(tracked));
    const matched = found?.() ?? false;
    if (matched || !busy || state === 'stopped' || clock.now() >= end) {
      const { current, cursor } = recording;
      return current && (current.running || !busy)
        ? { matched, ...(await outcomeOf(tracked, recorder, current, position)) }
        : { matched, exit_code: null, running: busy, output: '', cursor, note: unrecordedNote(recording) };
    }
    await clock.sleep(restMs);
    await recording.nextChange(Math.min(lookMs, end - clock.now()), signal);
  }
}
