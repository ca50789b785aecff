import type { Clock } from '../../base/clock';
import type { Deadline, WaitOutcome } from '../results';
import type { TerminalActivity } from '../running/activity';
import { type InputWatch, tailBytes } from '../running/input-watch';
import type { Tracked } from '../terminals';
import { outcomeOf, unrecordedNote } from './reading';
import type { Recorder } from './recorder';
import { textSearch } from './text-search';

interface WaitParts {
  tracked: Tracked;
  recorder: Recorder;
  activity: TerminalActivity;
  clock: Clock;
  /** Left out when an agent runs in the terminal, since the agent's state is a better guide. */
  input?: InputWatch;
  /** The state of the agent there. `prompted` means that it has been sent a prompt and has not taken it up yet. */
  agent: () => 'prompted' | 'stopped' | undefined;
}

const pollMs = 100;
/** A flood of output is looked at no more often than this. */
const restMs = 20;

/** Waits until text appears in a terminal, its command ends or waits for input, or the agent there stops working. */
export async function waitOn(
  { tracked, recorder, activity, clock, agent, input }: WaitParts,
  { text, since }: { text?: string; since?: string },
  { ms, signal }: Deadline,
): Promise<WaitOutcome & { matched: boolean }> {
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
    const { current } = recording;
    const tail = (): string =>
      current?.running ? String(recording.outputOf(current, 0, tailBytes).bytes) : '';
    const waits = busy && !matched && (await input?.check(recording.position, tail)) !== undefined;
    // A caller that already knows of this question, and asks for what comes next, is waiting for the user's
    // answer. The same question must not end that wait.
    const isNews = waits && (current?.toldWaitingAt !== recording.position || (!text && since === undefined));
    if (matched || !busy || state === 'stopped' || isNews || clock.now() >= end) {
      if (waits && current) current.toldWaitingAt = recording.position;
      const flags = { matched, waiting_for_input: waits };
      if (current && (current.running || !busy))
        return { ...flags, ...(await outcomeOf(tracked, recorder, current, position)) };
      const { cursor } = recording;
      return {
        ...flags,
        exit_code: null,
        running: busy,
        output: '',
        cursor,
        note: unrecordedNote(recording),
      };
    }
    await clock.sleep(restMs);
    await recording.nextChange(Math.min(pollMs, end - clock.now()), signal);
  }
}
