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
import { bytesOf } from '../keys';
import type { Caller, PaneRef } from '../ports/caller';
import type { Confirm } from '../ports/confirm';
import type { Keystrokes } from '../ports/terminals';
import type { ToolQuestion } from '../tool';
import { isMessage, type Verdict, verdictOn } from './key-rules';
import { type Addressee, agentAt, agentInTerminal, lastPromptOf, type ReceiverParts } from './receivers';
import { tabOf } from './tabs';

interface Queued {
  caller: Caller;
  text: string;
}

/** What another agent has typed into an agent's input and not submitted. Keys make its content unknown. */
interface Typed {
  at: number;
  isKnown: boolean;
}

export const maxQueued = 10;
const lookMs = 250;
/** How long an agent may take to act on a message. */
export const reactMs = 5_000;

/** Types for one agent in another's terminal. A message waits until its agent is at its input prompt. */
export class Messages implements Disposable {
  private readonly queues = new Map<Tracked, Queued[]>();
  /** Why a queued message was not delivered, until a wait has told it. */
  private readonly dropped = new Map<string, string>();
  private readonly typed = new WeakMap<Tracked, Typed>();
  /** One thing is typed into a terminal at a time, so that each is judged by what the last has left. */
  private readonly turns = new WeakMap<Tracked, Promise<unknown>>();
  private readonly closing = new AbortController();

  constructor(
    private readonly parts: ReceiverParts & { recorder: Recorder; commands: Commands; confirm: Confirm },
  ) {}

  async questionFor(tracked: Tracked, input: Keystrokes): Promise<ToolQuestion | undefined> {
    await this.assertTakes(tracked, input);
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
    return ask(`the tmux pane ${pane.id}`, [pane.socket, pane.id, pane.pid], agent, verdict.why, input);
  }

  send(
    caller: Caller,
    tracked: Tracked,
    input: Keystrokes,
    isAgreed: boolean,
  ): Promise<{ queued: boolean; note?: string }> {
    return this.inTurn(tracked, async () => {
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

  /** Whether a message for it has not been delivered, and its sender has not been told so. */
  hasUndelivered(tracked: Tracked): boolean {
    return this.queues.has(tracked) || this.dropped.has(tracked.id);
  }

  /** What a wait has to say of the messages for a terminal. */
  noteFor(tracked: Tracked): string | undefined {
    const { id } = tracked;
    const why = this.parts.commands.takeLostMessage(tracked)
      ? 'the window was reloaded. Send it again.'
      : this.dropped.get(id);
    this.dropped.delete(id);
    if (why) return `A queued message was not delivered: ${why}`;
    return this.isWaitingIn(id) ? 'A message is still queued.' : undefined;
  }

  inTurn<T>(tracked: Tracked, action: () => Promise<T>): Promise<T> {
    const result = (this.turns.get(tracked) ?? Promise.resolve()).then(action);
    this.turns.set(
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
  ): Promise<{ agent?: Addressee; verdict: Verdict }> {
    const found = await agentInTerminal(tracked, this.parts);
    if (!found) return { verdict: { is: 'send' } };
    const agent = {
      ...found,
      mayHoldDraft: found.mayHoldDraft || this.typedIn(tracked, found)?.isKnown === false,
    };
    const isBehindOthers =
      !isQueued && isMessage(input) && agent.standing === 'idle' && this.queues.has(tracked);
    return { agent, verdict: isBehindOthers ? { is: 'queue' } : verdictOn(agent, input, true) };
  }

  private typedIn(tracked: Tracked, { record }: Addressee): Typed | undefined {
    const typed = this.typed.get(tracked);
    return record && typed && typed.at > lastPromptOf(record) ? typed : undefined;
  }

  private questionOf(
    tracked: Tracked,
    agent: Addressee | undefined,
    verdict: Verdict,
    input: Keystrokes,
  ): ToolQuestion | undefined {
    if (!agent || verdict.is !== 'ask') return undefined;
    const tab = tabOf(tracked, this.parts.terminals, this.parts.roster);
    return {
      ...ask(tabLabel(tab), [tracked.id, tab.steadyName], agent, verdict.why, input),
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
    if (queue.push(message) === 1) void this.drain(tracked, queue);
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

  /** False while the message has to wait on. Throws if it can never be delivered. */
  private async deliver(tracked: Tracked, { caller, text }: Queued): Promise<boolean> {
    const input = { text, key: 'Enter' };
    const look = async (): Promise<{ agent: Addressee; question?: ToolQuestion } | undefined> => {
      const { agent, verdict } = await this.judge(tracked, input, true);
      if (!agent || agent.standing === 'exited' || tracked.terminal.exitStatus)
        throw new Error('the agent has exited.');
      return agent.standing === 'idle'
        ? { agent, question: this.questionOf(tracked, agent, verdict, input) }
        : undefined;
    };
    const first = await look();
    if (!first) return false;
    const answer =
      first.question && (await this.parts.confirm({ ...first.question, caller }, this.closing.signal));
    if (answer === 'no' || answer === 'unanswered') throw new Error('the user did not agree to it.');
    return this.inTurn(tracked, async () => {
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
    agent: Addressee | undefined,
    { text, key }: Keystrokes,
  ): Promise<void> {
    const { terminals, roster, recorder, activity } = this.parts;
    const { terminal, shell } = tracked;
    const atPrompt = !(await activity.busyWith(tracked));
    if (atPrompt) activity.typed(tracked, key === 'Enter');
    activity.leftOnLine(tracked, key !== 'Enter' && key !== 'C-c');
    const isIdle = agent?.standing === 'idle';
    const earlier = agent && this.typedIn(tracked, agent);
    if (text) {
      const sender = plainLine(roster.find(caller)?.title ?? caller.name);
      // An answer to a question, or a command that the user has agreed to, goes as it is.
      const signed =
        isIdle && !earlier && !isOwnCommand(text)
          ? `[From the agent ${signature(sender, caller)}] ${text}`
          : text;
      const takesPastes = atPrompt
        ? shell === 'bash' || shell === 'zsh' || shell === 'fish'
        : (recorder.of(tracked).bracketed ?? false) || builtInAgent(agent?.record?.kind) !== undefined;
      terminal.sendText(
        takesPastes && /[\r\n\t]/.test(signed) ? `\x1b[200~${signed}\x1b[201~` : signed,
        false,
      );
      if (isIdle) this.typed.set(tracked, { at: terminals.clock.now(), isKnown: earlier?.isKnown ?? true });
    }
    if (!key) return;
    if (text) {
      await terminals.clock.sleep(enterGapMs);
      if (isIdle && (await agentInTerminal(tracked, this.parts))?.standing !== 'idle')
        throw new Error(
          'The agent there left its input prompt just now, so the text was typed but no key was pressed.',
        );
    }
    if (terminal.exitStatus) throw new Error(`The terminal ${tracked.id} has closed.`);
    const isStop = key === 'Escape' || key === 'C-c';
    if (key === 'Enter') this.typed.delete(tracked);
    else if (isIdle && !isStop) this.typed.set(tracked, { at: terminals.clock.now(), isKnown: false });
    // An Enter on an empty input starts nothing.
    if (agent?.record && key === 'Enter' && (text || earlier || !isIdle || agent.mayHoldDraft))
      roster.dispatch(agent.record.key, { type: 'prompted', waitMs: reactMs });
    terminal.sendText(bytesOf(key), false);
  }

  private async assertTakes({ tty, id }: Tracked, { text }: Keystrokes): Promise<void> {
    if (text && tty && hasLongLine(text)) await assertTakesLongLines(tty, id);
  }
}

/** The sender's terminal is given so that the receiver can answer. */
function signature(sender: string, { terminal }: Caller): string {
  return terminal ? `${quoted(sender, 60)} in terminal ${terminal}` : quoted(sender, 60);
}

function ask(
  place: string,
  identity: unknown[],
  agent: Addressee,
  why: string,
  { text, key }: Keystrokes,
): ToolQuestion {
  const isAnswer = agent.standing === 'asking' || agent.standing === 'unknown';
  return {
    wish: `${isAnswer ? 'answer for you' : 'type'} in ${place}, where ${agent.name} ${why}`,
    detail: [key && `Key: ${key}`, text && `Text: ${text}`].filter(Boolean).join('\n'),
    no: 'Deny',
    yes: 'Send',
    subject: JSON.stringify([...identity, agent.name, why, agent.record?.since]),
  };
}
