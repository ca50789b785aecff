import { builtInAgent } from '../../agents/registry';
import { messageOf } from '../../base/errors';
import { type Disposable, disposeAll } from '../../base/events';
import { plainLine, printable } from '../../base/text';
import type { ActionResult } from '../../roster/actions';
import type { AgentRecord, QueuedMessage } from '../../roster/record';
import { looks } from '../../roster/summary';
import { assertTakesLongLines, enterGapMs, hasLongLine } from '../../system/tty';
import type { Recorder } from '../../terminals/recording/recorder';
import { bracketedPaste, bytesOf } from '../keys';
import type { Panes } from '../ports/panes';
import type { ReceiverState } from './key-rules';
import { maxQueued, type Messages, reactMs } from './messages';
import { agentAt, type ReceiverParts } from './receivers';

export interface ReplyParts extends ReceiverParts {
  recorder: Recorder;
  messages: Pick<Messages, 'serialize'>;
  panes(): Panes;
  /** Whether the user may have typed in the active terminal since the time `at`. */
  hadKeyboardSince(at: number): boolean;
  /**
   * Tells the user that a message is held until they agree, because a draft of theirs might be submitted with
   * it.
   */
  holdsBack(record: AgentRecord): void;
  undelivered(record: AgentRecord, message: QueuedMessage, why: string): void;
}

/** Types into an agent's terminal, or into its tmux pane. */
interface Keyboard {
  pid: number;
  paste(text: string): Promise<void>;
  press(key: 'Enter' | 'Escape'): Promise<void>;
}

export const maxMessageChars = 100_000;
/** Two presses of Esc that come closer than this are read as one key. */
const escapeGapMs = 300;

/**
 * Types the user's own messages and interrupts into an agent's terminal. A message that has to wait is queued
 * in the agent's record.
 */
export class Replies implements Disposable {
  /** The last action that was queued for each agent. */
  private readonly lastActions = new Map<string, Promise<unknown>>();
  private readonly draining = new Set<string>();
  private readonly reported = new WeakSet<QueuedMessage>();
  private readonly subscriptions: Disposable[];

  constructor(private readonly parts: ReplyParts) {
    const { roster } = parts;
    this.subscriptions = [
      roster.onDidChange((terminal) => {
        for (const record of roster.in(terminal)) if (record.queued) void this.drain(record);
      }),
      roster.onDidEnd((record) => {
        for (const message of record.queued ?? [])
          queueMicrotask(() => this.reportUndelivered(record, message, 'it has ended.'));
      }),
    ];
  }

  /**
   * Sends or queues a message. The user has already been told that a draft in the agent's input is submitted
   * with it.
   */
  async send(key: string, given: string, isAgreed = false): Promise<ActionResult> {
    const { roster, terminals } = this.parts;
    const text = printable(given.replaceAll('\r\n', '\n')).trim();
    if (!text || text.length > maxMessageChars)
      throw new Error(`A message must have from 1 to ${maxMessageChars} characters, so nothing was sent.`);
    return this.serialize(key, async (keyboard, state) => {
      const { name, queued = [] } = roster.get(key) ?? {};
      if (state === 'exited') throw new Error(`Nothing was sent: ${name} has exited.`);
      if (state === 'unknown' && !isAgreed)
        return {
          is: 'doubt',
          text: 'Its state is not known, so it may be at a prompt that this would answer.',
        };
      if (state === 'unknown' || (state === 'idle' && queued.length === 0)) {
        await this.type(key, keyboard, text, state);
        return { is: 'done' };
      }
      if (queued.length >= maxQueued)
        throw new Error(`Nothing was sent: ${maxQueued} messages wait for it already.`);
      roster.dispatch(key, { type: 'queued', messages: [...queued, { text, at: terminals.clock.now() }] });
      this.release(key);
      return { is: 'queued' };
    });
  }

  /** Releases the held message, once the user has agreed that a draft may be submitted with it. */
  release(key: string): void {
    const [first] = this.parts.roster.get(key)?.queued ?? [];
    if (first?.stage === 'held') this.replace(key, first, [{ ...first, stage: 'agreed' }]);
  }

  /**
   * Presses Esc, but only while the agent is working. At its input prompt Esc would clear a draft, and at a
   * request it would refuse the request.
   */
  interrupt(key: string): Promise<void> {
    const { roster, terminals } = this.parts;
    return this.serialize(key, async (keyboard, state) => {
      if (state !== 'working') throw new Error('Nothing was sent: it is no longer working.');
      await keyboard.press('Escape');
      for (let left = builtInAgent(roster.get(key)?.kind)?.escapes ?? 1; left > 1; left--) {
        await terminals.clock.sleep(escapeGapMs);
        await keyboard.press('Escape');
      }
    });
  }

  dispose(): void {
    disposeAll(this.subscriptions);
  }

  private async drain(record: AgentRecord): Promise<void> {
    const { roster } = this.parts;
    const { key, phase, expected, queued: [message] = [] } = record;
    const isReady = looks[phase].state === 'done' && !expected;
    if (!message || message.stage === 'held' || !isReady || this.draining.has(key)) return;
    this.draining.add(key);
    await this.serialize(key, async (keyboard, state) => {
      const isClear = message.stage === 'agreed' || !(await this.mayHoldDraft(record, message.at));
      if (state !== 'idle' || roster.get(key)?.queued?.[0] !== message) return;
      if (isClear) await this.type(key, keyboard, message.text, state);
      this.replace(key, message, isClear ? [] : [{ ...message, stage: 'held' }]);
      if (!isClear) this.parts.holdsBack(record);
    }).catch((error: unknown) => this.reportUndelivered(record, message, messageOf(error)));
    this.draining.delete(key);
    const now = roster.get(key);
    if (now && now.queued?.[0] !== message) await this.drain(now);
  }

  private async mayHoldDraft({ terminal, pane }: AgentRecord, since: number): Promise<boolean> {
    const { terminals, activity } = this.parts;
    const tracked = terminals.get(terminal);
    // The agent has no terminal here, but a terminal outside the editor may be attached to its tmux session.
    if (!tracked) return pane !== undefined && this.parts.panes().isAttached(pane);
    return tracked === terminals.active()
      ? this.parts.hadKeyboardSince(since)
      : (activity.lastActive(tracked) ?? 0) > since;
  }

  private reportUndelivered(record: AgentRecord, message: QueuedMessage, why: string): void {
    if (!this.reported.has(message)) this.parts.undelivered(record, message, why);
    this.reported.add(message);
    this.replace(record.key, message, []);
  }

  private replace(key: string, message: QueuedMessage, by: QueuedMessage[]): void {
    const { roster } = this.parts;
    const messages = (roster.get(key)?.queued ?? []).flatMap((one) => (one === message ? by : one));
    roster.dispatch(key, { type: 'queued', messages });
  }

  private async type(key: string, keyboard: Keyboard, text: string, state: ReceiverState): Promise<void> {
    const { roster, terminals } = this.parts;
    await keyboard.paste(text);
    await terminals.clock.sleep(enterGapMs);
    if ((await this.stateOf(key, keyboard)) !== state)
      throw new Error('It left its input prompt just now, so the text was typed but Enter was not pressed.');
    roster.dispatch(key, { type: 'prompted', waitMs: reactMs });
    await keyboard.press('Enter');
  }

  /**
   * Runs `action` once all earlier typing for this agent has ended, whether the user's or another agent's.
   */
  private serialize<T>(
    key: string,
    action: (keyboard: Keyboard, state: ReceiverState) => Promise<T>,
  ): Promise<T> {
    const { roster, terminals, messages } = this.parts;
    const act = async (): Promise<T> => {
      const keyboard = await this.keyboardOf(key);
      return action(keyboard, await this.stateOf(key, keyboard));
    };
    const result = (this.lastActions.get(key) ?? Promise.resolve()).then(() => {
      const tracked = terminals.get(roster.get(key)?.terminal);
      return tracked ? messages.serialize(tracked, act) : act();
    });
    const ended: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => {
        if (this.lastActions.get(key) === ended) this.lastActions.delete(key);
      });
    this.lastActions.set(key, ended);
    return result;
  }

  private async stateOf(key: string, { pid }: Keyboard): Promise<ReceiverState> {
    const agent = await agentAt(pid, key, this.parts);
    return agent?.record ? agent.state : 'exited';
  }

  private async keyboardOf(key: string): Promise<Keyboard> {
    const { roster, terminals, recorder } = this.parts;
    const { pane, terminal, kind } = roster.get(key) ?? {};
    const tracked = terminals.get(terminal);
    // A program without bracketed paste takes each line break for an Enter, so it gets the text as one line.
    // The built-in agents all accept pastes.
    const isBuiltIn = builtInAgent(kind) !== undefined;
    if (pane) {
      const panes = this.parts.panes();
      return {
        pid: await panes.pidOf(pane),
        paste: (text) => panes.paste(pane, isBuiltIn ? text : plainLine(text)),
        press: (name) => panes.press(pane, name),
      };
    }
    if (!tracked) throw new Error('Its terminal has closed.');
    const write = async (text: string): Promise<void> => tracked.terminal.sendText(text, false);
    return {
      pid: tracked.pid,
      async paste(text) {
        const typed = isBuiltIn || recorder.of(tracked).bracketed ? bracketedPaste(text) : plainLine(text);
        if (tracked.tty && hasLongLine(typed)) await assertTakesLongLines(tracked.tty, tracked.id);
        await write(typed);
      },
      press: (name) => write(bytesOf(name)),
    };
  }
}
