import { setTimeout as delay } from 'node:timers/promises';
import * as z from 'zod';
import { type Snapshot, snapshot, wasCleared, wasRestarted } from '../../tmux/history';
import { compile, matchingBudget } from '../../tmux/matcher';
import { NewOutput, type Typing } from '../../tmux/new-output';
import { findPane } from '../../tmux/targets';
import { outputOf } from '../../tmux/tmux';
import type { Fields } from '../tool';
import { matchCase, paneTarget, pattern, regex, timeout } from './arguments';
import { defineTmuxTool, paneKey } from './define';
import * as results from './results';
import { lastBytesOf } from './tails';
import { startWait } from './timing';

const tailLines = 20;
const tailBytes = 2_000;

const shortTail = (lines: string[]): string[] => lastBytesOf(lines.slice(-tailLines), tailBytes);

export const waitForText = defineTmuxTool({
  name: 'wait_for_text',
  toolset: 'inspect',
  description: 'tmux: wait for new output in a pane. Old text and full-screen programs never match.',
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
  output: {
    ...results.switches('found', 'saw_new_output', 'matched_at_entry', 'alternate_screen'),
    outcome: z.enum(['matched', 'any_output', 'stopped', 'alternate_screen', 'timeout']),
    matched_index: z.int().nullable(),
    matched_lines: results.lines,
    tail: results.lines,
    pane_id: z.string(),
    elapsed_seconds: z.number(),
    effective_timeout: z.number(),
  },
  isUnbatchable: true,
  async run({ patterns = [], stop = [], ...args }, context) {
    const { tmux, setup, signal } = context;
    const all = [...stop, ...patterns].map((one) =>
      compile(one, { regex: args.regex, matchCase: args.match_case }),
    );
    const wait = startWait(args.timeout, context);
    const budget = matchingBudget();
    const pane = await findPane(tmux, args, 'read');
    const typing = (): Typing | undefined => setup.lastTyped.get(paneKey(tmux, pane));
    const typedBefore = typing();
    const entry = await snapshot(tmux, pane, { looksBehind: true });
    const screen = entry.lines.slice(-entry.height);
    /**
     * Maps each matching line's index to the first pattern that it matches. The last line is also tried with
     * its trailing spaces, so that a prompt such as "Name: " can match.
     */
    const match = async (lines: string[], { lastSpaces }: Snapshot): Promise<Map<number, number>> => {
      const spaced = lastSpaces && lines.length > 0 ? [lines.at(-1) + lastSpaces] : [];
      const hits = [...(await setup.matcher.match(all, [...lines, ...spaced], budget))];
      return new Map(
        hits.sort(([, a], [, b]) => b - a).map(([line, at]) => [Math.min(line, lines.length - 1), at]),
      );
    };
    const atEntry = await match(screen, entry);
    const output = entry.linesBehind
      ? new NewOutput({ ...entry, lines: entry.linesBehind, isAtLineStart: true }, false, typedBefore)
      : new NewOutput(entry, atEntry.has(screen.length - 1), typedBefore);
    let now = entry;
    let sawNew = false;
    let sawAlternate = entry.alternate;
    const result = (outcome: string, index: number | null = null, lines: string[] = []): Fields => {
      const found = outcome === 'matched' || outcome === 'any_output';
      return {
        found,
        outcome,
        matched_index: index,
        matched_lines: shortTail(lines),
        tail: shortTail(now.alternate ? now.lines.slice(-now.height) : output.all),
        saw_new_output: sawNew,
        matched_at_entry: !found && [...atEntry.values()].some((at) => at >= stop.length),
        alternate_screen: sawAlternate,
        pane_id: pane,
        elapsed_seconds: wait.elapsed(),
        effective_timeout: wait.seconds,
      };
    };
    for (let costMs = 0; wait.leftMs() > 0;) {
      if (now.dead) throw new Error(`Pane ${pane} is dead, so no more output will come.`);
      // A long history takes a while to read, and is then read less often.
      await delay(Math.min(Math.max(args.interval * 1000, 4 * costMs), wait.leftMs()), undefined, { signal });
      const began = Date.now();
      now = await snapshot(tmux, pane);
      costMs = Date.now() - began;
      if (wasRestarted(entry.pids, now)) throw new Error(`Pane ${pane} was restarted during the wait.`);
      // A full-screen program, such as a pager, paints old text as well as new, so its screen is never
      // matched.
      sawAlternate ||= now.alternate;
      if (now.alternate) {
        sawNew ||= now.lines.join('\n') !== entry.lines.join('\n');
        continue;
      }
      const fresh = output.take(now, typing());
      sawNew ||= fresh.length > 0;
      const hits = [...(await match(fresh, now))];
      const first = hits.reduce((least, [, at]) => Math.min(least, at), Infinity);
      const lines = hits.filter(([, at]) => at === first).map(([line]) => fresh[line] ?? '');
      if (first < stop.length) return result('stopped', first, lines);
      if (hits.length > 0) return result('matched', first - stop.length, lines);
      if (patterns.length === 0 && fresh.length > 0) return result('any_output', null, fresh);
      if (wasCleared(entry, now))
        throw new Error(
          `The history of pane ${pane} was cleared during the wait, so output may have been missed. Look with capture_pane, and wait again.`,
        );
    }
    const [echoAt] = (await setup.matcher.match(all, output.echoes, budget)).keys();
    const echo = output.echoes[echoAt ?? -1];
    return {
      ...result(sawAlternate ? 'alternate_screen' : 'timeout'),
      ...(echo && {
        note: `This line matches, but was taken for the echo of send_keys: ${echo.slice(-200)}`,
      }),
    };
  },
});

const channel = z
  .string()
  .regex(/^[\w.:-]{1,128}$/)
  .describe('As in "tmux wait-for -S NAME"');

export const waitForChannel = defineTmuxTool({
  name: 'wait_for_channel',
  toolset: 'manage',
  description: 'tmux: wait until a channel is signalled. One earlier signal counts, and is used up.',
  input: { channel, timeout: timeout(30) },
  output: results.message,
  async run(args, context) {
    const { tmux } = context;
    const { seconds } = startWait(args.timeout, context);
    const ran = await tmux.attempt([['wait-for', '--', args.channel]], { timeoutMs: seconds * 1000 });
    if (ran.timedOut) {
      throw new Error(
        `Channel ${args.channel} was not signalled within ${seconds} s. tmux may give its next signal to this ended wait, so use a new channel.`,
      );
    }
    outputOf(ran);
    // A server that ends releases its waiters as if they had been signalled.
    const sessions = await tmux.attempt([['list-sessions']]);
    if (sessions.status !== 0) throw new Error(`The tmux server ended while waiting for ${args.channel}.`);
    return `Channel '${args.channel}' was signalled (timeout ${seconds}s)`;
  },
});

export const signalChannel = defineTmuxTool({
  name: 'signal_channel',
  toolset: 'manage',
  description: 'tmux: signal a channel. With no waiter the signal is kept, and a second one cancels it.',
  input: { channel },
  output: results.message,
  async run(args, { tmux }) {
    await tmux.run(['wait-for', '-S', '--', args.channel]);
    return `Channel '${args.channel}' signalled`;
  },
});
