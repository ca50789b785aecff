import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { changedFrom, cursorOf, type Snapshot, snapshot, wasRestarted } from '../../tmux/history';
import { compile, matchingBudget } from '../../tmux/matcher';
import { findPane } from '../../tmux/targets';
import { outputOf } from '../../tmux/tmux';
import type { Fields } from '../tool';
import { matchCase, paneTarget, pattern, regex, startWait, timeout } from './arguments';
import { defineTmuxTool, paneKey } from './define';

const tailLines = 20;

/** The lines of `now` that `before` did not have. Where the place was lost, that goes by their content. */
function newLines(before: Snapshot, now: Snapshot): string[] {
  const { from, missed } = changedFrom(cursorOf(before), now);
  const old = new Set(missed ? before.lines : []);
  const grew = now.lines.length - before.lines.length;
  // A line that is redrawn in place does not make the lines below it new.
  const redrawn = (line: string, at: number): boolean =>
    !missed && !now.trimmed && grew >= 0 && before.lines[from + at] === line;
  return now.lines.slice(from).filter((line, at) => !old.has(line) && !redrawn(line, at));
}

export const waitForText = defineTmuxTool({
  name: 'wait_for_text',
  toolset: 'inspect',
  description:
    'tmux: wait for new output in a pane. Text that was already there does not count, and sets matched_at_entry.',
  input: {
    patterns: z
      .array(pattern)
      .min(1)
      .max(50)
      .optional()
      .describe('Any of these ends the wait; default: any output'),
    stop: z.array(pattern).max(50).optional().describe('Signs of failure, which end it too'),
    regex,
    ...paneTarget,
    timeout: timeout(8),
    interval: z.number().min(0.01).default(0.05).describe('Seconds between looks'),
    match_case: matchCase,
  },
  async run({ patterns = [], stop = [], ...args }, { tmux, setup, signal }) {
    const all = [...stop, ...patterns].map((one) =>
      compile(one, { regex: args.regex, matchCase: args.match_case }),
    );
    const [wait, budget] = [startWait(args.timeout, setup), matchingBudget()];
    const pane = await findPane(tmux, args, 'read');
    let now = await snapshot(tmux, pane);
    const screen = now.lines.slice(-now.height);
    const atEntry = await setup.matcher.match(all, screen, budget);
    // Text may yet be added to the last line, whose old part must not match again.
    let stale = atEntry.has(screen.length - 1) ? screen.at(-1) : undefined;

    let sawNew = false;
    const result = (outcome: string, index: number | null = null, lines: string[] = []): Fields => ({
      found: outcome === 'matched' || outcome === 'any_output',
      outcome,
      matched_index: index,
      matched_lines: lines.slice(-tailLines),
      tail: now.lines.slice(-tailLines),
      saw_new_output: sawNew,
      matched_at_entry: [...atEntry.values()].some((at) => at >= stop.length),
      alternate_screen: now.alternate,
      pane_id: pane,
      elapsed_seconds: wait.elapsed(),
      effective_timeout: wait.seconds,
    });
    for (let costMs = 0; wait.leftMs() > 0;) {
      if (now.dead) throw new Error(`Pane ${pane} is dead, so no more output will come.`);
      // A long history takes a while to read, and is then read less often.
      await delay(Math.min(Math.max(args.interval * 1000, 4 * costMs), wait.leftMs()), undefined, { signal });
      const [before, began] = [now, Date.now()];
      now = await snapshot(tmux, pane);
      costMs = Date.now() - began;
      if (wasRestarted(before.life, now)) throw new Error(`Pane ${pane} was restarted during the wait.`);
      const typed = setup.lastTyped.get(paneKey(tmux, pane))?.trim() ?? '';
      const isEcho = (line: string): boolean => typed.includes(' ') && line.endsWith(typed);
      const fresh = newLines(before, now).filter((line) => !isEcho(line));
      const grown: unknown =
        stale && !now.lines.slice(-fresh.length - 1).includes(stale) && fresh[0]?.startsWith(stale);
      if (grown) fresh[0] = fresh[0]?.slice(stale?.length) ?? '';
      if (fresh.length > 0) stale = grown && fresh.length === 1 ? stale : undefined;
      sawNew ||= fresh.length > 0;
      const hits = [...(await setup.matcher.match(all, fresh, budget))];
      const first = hits.reduce((least, [, at]) => Math.min(least, at), Infinity);
      const lines = hits.filter(([, at]) => at === first).map(([line]) => fresh[line] ?? '');
      if (first < stop.length) return result('stopped', first, lines);
      if (hits.length > 0) return result('matched', first - stop.length, lines);
      if (patterns.length === 0 && sawNew) return result('any_output', null, fresh);
    }
    return result(now.alternate ? 'alternate_screen' : 'timeout');
  },
});

const channel = z
  .string()
  .regex(/^[\w.:-]{1,128}$/)
  .describe('As in "tmux wait-for -S NAME"');

export const waitForChannel = defineTmuxTool({
  name: 'wait_for_channel',
  toolset: 'manage',
  description:
    'tmux: wait until a channel is signalled. It is a consuming latch: an earlier signal ends the wait at once, and is used up.',
  input: { channel, timeout: timeout(30) },
  async run(args, { tmux, setup }) {
    const { seconds } = startWait(args.timeout, setup);
    const ran = await tmux.attempt([['wait-for', '--', args.channel]], { timeoutMs: seconds * 1000 });
    if (ran.timedOut) {
      throw new Error(
        `Channel ${args.channel} was not signalled within ${seconds} s. tmux may give its next signal to this ended wait, so use a new channel.`,
      );
    }
    outputOf(ran);
    // A server that ends releases its waiters as if they had been signalled.
    const alive = await tmux.list(['list-sessions'], ['session_id']).catch(() => []);
    if (alive.length === 0) throw new Error(`The tmux server ended while waiting for ${args.channel}.`);
    return `Channel '${args.channel}' was signalled (timeout ${seconds}s)`;
  },
});

export const signalChannel = defineTmuxTool({
  name: 'signal_channel',
  toolset: 'manage',
  description:
    'tmux: signal a channel. With no waiter it sets the latch, and a second signal clears it again.',
  input: { channel },
  async run(args, { tmux }) {
    await tmux.run(['wait-for', '-S', '--', args.channel]);
    return `Channel '${args.channel}' signalled`;
  },
});
