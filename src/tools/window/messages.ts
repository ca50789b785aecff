import { builtInAgent } from '../../agents/registry';
import { isOwnCommand } from '../../agents/unchecked';
import { messageOf } from '../../base/errors';
import type { Disposable } from '../../base/events';
import { plainLine } from '../../base/text';
import { keyOf } from '../../roster/roster';
import { assertTakesLongLines, enterGapMs, hasLongLine } from '../../system/tty';
import type { Recorder } from '../../terminals/recording/recorder';
import type { Commands } from '../../terminals/running/commands';
import type { Tracked } from '../../terminals/terminals';
import { quoted, tabLabel } from '../confirm/legible';
import { bracketedPaste, bytesOf } from '../keys';
import type { Caller, PaneRef } from '../ports/caller';
import type { Confirm } from '../ports/confirm';
import type { Keystrokes } from '../ports/terminals';
import type { ToolQuestion } from '../tool';
import { isMessage, isStoppingKey, type Verdict, verdictOn } from './key-rules';
import { type ReceivingAgent, agentAt, agentInTerminal, lastPromptOf, type ReceiverParts } from './receivers';
import { tabOf } from './tabs';

interface Queued {
  caller: Caller;
  text: string;
}

/**
 * Records that another agent has typed into an agent's input without submitting it. `isKnown` becomes false
 * once a key may have changed that text.
 */
interface Typed {
  at: number;
  isKnown: boolean;
}

export const maxQueued = 10;
const lookMs = 250;
/** How long an agent may take to act on a message. */
export const reactMs = 5_000;

/**
 * Types one agent's input into another terminal. A message for a busy agent is queued until that agent is
 * back at its input prompt.
 */
export class Messages implements Disposable {
  private readonly queues = new Map<Tracked, Queued[]>();
  /** By terminal id, why a queued message was not delivered. An entry stays until a wait has reported it. */
  private readonly dropped = new Map<string, string>();
  private readonly typed = new WeakMap<Tracked, Typed>();
  /**
   * The last action that was queued for each terminal. Actions run one at a time, so that each is judged by
   * the state that the one before has left.
   */
  private readonly lastActions = new WeakMap<Tracked, Promise<unknown>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly parts: ReceiverParts & { recorder: Recorder; commands: Commands; confirm: Confirm },
  ) {}

  async questionFor(tracked: Tracked, input: Keystrokes): Promise<ToolQuestion | undefined> {
    await this.assertLinesFit(tracked, input);
    const { agent, verdict } = await this.judge(tracked, input);
    return this.questionOf(tracked, agent, verdict, input);
  }

  async questionForPane(
    pane: PaneRef & { pid: number },
    input: Keystrokes,
    isSeries: boolean,
  ): Promise<ToolQuestion | undefined> {
    const agent = await agentAt(pane.pid, keyOf({ pane }), this.parts);
    if (!agent) return undefined;
    const series = { is: 'ask', why: 'may ask for permission between these keys' } as const;
    const verdict = isSeries ? series : verdictOn(agent, input, false);
    if (verdict.is !== 'ask') return undefined;
    return typingQuestion(
      `the tmux pane ${pane.id}`,
      [pane.socket, pane.id, pane.pid],
      agent,
      verdict.why,
      input,
    );
  }

  send(
    caller: Caller,
    tracked: Tracked,
    input: Keystrokes,
    isAgreed: boolean,
  ): Promise<{ queued: boolean; note?: string }> {
    return this.serialize(tracked, async () => {
      const { agent, verdict } = await this.judge(tracked, input);
      if (verdict.is === 'refuse')
        throw new Error(
          `Nothing was sent: ${agent?.name} has exited there, and its shell would run the text. Use run_in_terminal for a command.`,
        );
      if (verdict.is === 'ask' && !isAgreed)
        throw new Error(`Nothing was sent: just now ${agent?.name} ${verdict.why}. Try again.`);
      if (verdict.is !== 'queue' || input.text === undefined) {
        await this.type(caller, tracked, agent, input);
        return { queued: false };
      }
      this.enqueue(tracked, { caller, text: input.text });
      return {
        queued: true,
        note: `${agent?.name} gets it at its next input prompt. wait_for_terminal waits for its answer.`,
      };
    });
  }

  isWaitingIn(id: string): boolean {
    return [...this.queues.keys()].some((tracked) => tracked.id === id);
  }

  /**
   * Whether a message for this terminal is still queued, or was dropped and its sender has not been told yet.
   */
  hasUndelivered(tracked: Tracked): boolean {
    return this.queues.has(tracked) || this.dropped.has(tracked.id);
  }

  /**
   * The note about this terminal's messages for the result of wait_for_terminal. A lost message is reported
   * only once.
   */
  noteFor(tracked: Tracked): string | undefined {
    const { id } = tracked;
    const why = this.parts.commands.takeLostMessage(tracked)
      ? 'the window was reloaded. Send it again.'
      : this.dropped.get(id);
    this.dropped.delete(id);
    if (why) return `A queued message was not delivered: ${why}`;
    return this.isWaitingIn(id) ? 'A message is still queued.' : undefined;
  }

  /** Runs `action` once all earlier actions for this terminal have ended. */
  serialize<T>(tracked: Tracked, action: () => Promise<T>): Promise<T> {
    const result = (this.lastActions.get(tracked) ?? Promise.resolve()).then(action);
    this.lastActions.set(
      tracked,
      result.catch(() => undefined),
    );
    return result;
  }

  dispose(): void {
    this.closing.abort();
  }

  private async judge(
    tracked: Tracked,
    input: Keystrokes,
    isQueued = false,
  ): Promise<{ agent?: ReceivingAgent; verdict: Verdict }> {
    const found = await agentInTerminal(tracked, this.parts);
    if (!found) return { verdict: { is: 'send' } };
    const agent = {
      ...found,
      mayHoldDraft: found.mayHoldDraft || this.typedIn(tracked, found)?.isKnown === false,
    };
    const isBehindOthers =
      !isQueued && isMessage(input) && agent.state === 'idle' && this.queues.has(tracked);
    return { agent, verdict: isBehindOthers ? { is: 'queue' } : verdictOn(agent, input, true) };
  }

  private typedIn(tracked: Tracked, { record }: ReceivingAgent): Typed | undefined {
    const typed = this.typed.get(tracked);
    return record && typed && typed.at > lastPromptOf(record) ? typed : undefined;
  }

  private questionOf(
    tracked: Tracked,
    agent: ReceivingAgent | undefined,
    verdict: Verdict,
    input: Keystrokes,
  ): ToolQuestion | undefined {
    if (!agent || verdict.is !== 'ask') return undefined;
    const tab = tabOf(tracked, this.parts.terminals, this.parts.roster);
    return {
      ...typingQuestion(tabLabel(tab), [tracked.id, tab.steadyName], agent, verdict.why, input),
      target: tracked.id,
    };
  }

  private enqueue(tracked: Tracked, message: Queued): void {
    const queue = this.queues.get(tracked) ?? [];
    if (queue.length >= maxQueued)
      throw new Error(
        `${maxQueued} messages are waiting for that agent already. Wait for it with wait_for_terminal.`,
      );
    this.queues.set(tracked, queue);
    queue.push(message);
    if (queue.length === 1) void this.drain(tracked, queue);
  }

  private async drain(tracked: Tracked, queue: Queued[]): Promise<void> {
    for (let next = queue[0]; next && !this.closing.signal.aborted; next = queue[0]) {
      await this.parts.terminals.clock.sleep(lookMs);
      try {
        if (await this.deliver(tracked, next)) queue.shift();
      } catch (error) {
        queue.shift();
        const { terminal, id } = tracked;
        if (!terminal.exitStatus || this.parts.terminals.host.isClosedByShutdown(terminal))
          this.dropped.set(id, messageOf(error));
      }
    }
    this.queues.delete(tracked);
  }

  /**
   * Tries to deliver a queued message. Returns false if it must wait longer, and throws if it can never be
   * delivered.
   */
  private async deliver(tracked: Tracked, { caller, text }: Queued): Promise<boolean> {
    const input = { text, key: 'Enter' };
    const look = async (): Promise<{ agent: ReceivingAgent; question?: ToolQuestion } | undefined> => {
      const { agent, verdict } = await this.judge(tracked, input, true);
      if (!agent || agent.state === 'exited' || tracked.terminal.exitStatus)
        throw new Error('the agent has exited.');
      return agent.state === 'idle'
        ? { agent, question: this.questionOf(tracked, agent, verdict, input) }
        : undefined;
    };
    const first = await look();
    if (!first) return false;
    const answer =
      first.question && (await this.parts.confirm({ ...first.question, caller }, this.closing.signal));
    if (answer === 'no' || answer === 'unanswered') throw new Error('the user did not agree to it.');
    return this.serialize(tracked, async () => {
      const now = await look();
      if (!now || answer === 'changed' || (now.question && now.question.subject !== first.question?.subject))
        return false;
      await this.type(caller, tracked, now.agent, input);
      return true;
    });
  }

  private async type(
    caller: Caller,
    tracked: Tracked,
    agent: ReceivingAgent | undefined,
    { text, key }: Keystrokes,
  ): Promise<void> {
    const { terminals, roster, recorder, activity } = this.parts;
    const { terminal, shell } = tracked;
    const atPrompt = !(await activity.busyWith(tracked));
    if (atPrompt) activity.typed(tracked, key === 'Enter');
    activity.leftOnLine(tracked, key !== 'Enter' && key !== 'C-c');
    const isIdle = agent?.state === 'idle';
    const earlier = agent && this.typedIn(tracked, agent);
    if (text) {
      const sender = plainLine(roster.find(caller)?.title ?? caller.name);
      // A new message is signed with its sender. An answer to a question, or a command that the user has
      // agreed to, is typed unchanged.
      const signed =
        isIdle && !earlier && !isOwnCommand(text)
          ? `[From the agent ${signature(sender, caller)}] ${text}`
          : text;
      const takesPastes = atPrompt
        ? shell === 'bash' || shell === 'zsh' || shell === 'fish'
        : (recorder.of(tracked).bracketed ?? false) || builtInAgent(agent?.record?.kind) !== undefined;
      terminal.sendText(takesPastes && /[\r\n\t]/.test(signed) ? bracketedPaste(signed) : signed, false);
      if (isIdle) this.typed.set(tracked, { at: terminals.clock.now(), isKnown: earlier?.isKnown ?? true });
    }
    if (!key) return;
    if (text) {
      await terminals.clock.sleep(enterGapMs);
      if (isIdle && (await agentInTerminal(tracked, this.parts))?.state !== 'idle')
        throw new Error(
          'The agent there left its input prompt just now, so the text was typed but no key was pressed.',
        );
    }
    if (terminal.exitStatus) throw new Error(`The terminal ${tracked.id} has closed.`);
    if (key === 'Enter') this.typed.delete(tracked);
    else if (isIdle && !isStoppingKey(key))
      this.typed.set(tracked, { at: terminals.clock.now(), isKnown: false });
    // An Enter on an empty input starts nothing.
    if (agent?.record && key === 'Enter' && (text || earlier || !isIdle || agent.mayHoldDraft))
      roster.dispatch(agent.record.key, { type: 'prompted', waitMs: reactMs });
    terminal.sendText(bytesOf(key), false);
  }

  private async assertLinesFit({ tty, id }: Tracked, { text }: Keystrokes): Promise<void> {
    if (text && tty && hasLongLine(text)) await assertTakesLongLines(tty, id);
  }
}

/** The sender's terminal is given so that the receiver can answer. */
function signature(sender: string, { terminal }: Caller): string {
  return terminal ? `${quoted(sender, 60)} in terminal ${terminal}` : quoted(sender, 60);
}

function typingQuestion(
  place: string,
  identity: unknown[],
  agent: ReceivingAgent,
  why: string,
  { text, key }: Keystrokes,
): ToolQuestion {
  const isAnswer = agent.state === 'asking' || agent.state === 'unknown';
  return {
    wish: `${isAnswer ? 'answer for you' : 'type'} in ${place}, where ${agent.name} ${why}`,
    detail: [key && `Key: ${key}`, text && `Text: ${text}`].filter(Boolean).join('\n'),
    no: 'Deny',
    yes: 'Send',
    subject: JSON.stringify([...identity, agent.name, why, agent.record?.since]),
  };
}
