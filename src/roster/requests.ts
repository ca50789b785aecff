import type { Answering } from '../agents/adapter';
import { builtInAgent } from '../agents/registry';
import { fits, type Reply } from '../agents/request';
import type { Clock } from '../base/clock';
import { type Disposable, Emitter } from '../base/events';
import { until } from '../base/until';
import { isSameProcess } from '../system/processes/table';
import type { Pending } from './card';
import type { HookEvent } from './missed-hooks';
import { answerQuestion, questionsOf } from './questions';
import { type AgentRecord, statusPrompt } from './record';
import type { Roster } from './roster';
import type { Sighting } from './sighting';
import { statusLagMs } from './summary';

/** What a waiting hook is told to do: print `output`, look for its window `again`, or with neither just exit. */
export interface Release {
  output?: object;
  again?: boolean;
}

interface Held extends Pending {
  key: string;
  hook: HookEvent;
  answering: Answering;
  release(how: Release): void;
}

const maxHeld = 20;

/** The requests that the user can answer from the inbox: those whose hooks wait here, and the questions of ask_user. */
export class Requests implements Disposable {
  private readonly held = new Set<Held>();
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private readonly subscription: Disposable;

  constructor(
    private readonly roster: Roster,
    private readonly clock: Clock,
  ) {
    this.subscription = roster.onDidChange(() => {
      for (const held of this.held) {
        const record = roster.get(held.key);
        // The record may have left at a reload, or for another window.
        if (!record) held.release({ again: true });
        else if (!isStillAsked(record, held)) held.release({});
      }
    });
  }

  /** Settles when the user has answered here, or the request has ended. `signal` aborts when the hook has gone. */
  async hold(
    caller: Sighting,
    kind: string,
    id: string,
    hook: HookEvent,
    signal: AbortSignal,
  ): Promise<Release> {
    const { roster, clock } = this;
    const answering = builtInAgent(kind)?.answer;
    const request = answering?.read(hook.input);
    if (!answering || !request || caller.agent?.kind !== kind || caller.agent.nested) return {};
    const record = await roster.enter(caller);
    if (!record) return { again: true };
    if (!isSameProcess(record.agent, caller.agent.process)) return {};
    const { key } = record;
    const isAsked = (now: AgentRecord | undefined): boolean => isStillAsked(now, { hook, answering });
    // If the agent shows no prompt of its own, this hook is blocking it. So the wait for that prompt is short.
    await until(
      async () => isAsked(await roster.refresh(key)),
      hook.at + statusLagMs - clock.now(),
      50,
      clock,
    );
    if (!isAsked(roster.get(key)) || signal.aborted || this.heldFor(key).length >= maxHeld) return {};
    return new Promise((resolve) => {
      const release = (how: Release): void => {
        if (!this.held.delete(held)) return;
        resolve(how);
        this.changed.fire();
      };
      const held: Held = { id, key, request, hook, answering, release };
      signal.addEventListener('abort', () => release({}), { once: true });
      this.held.add(held);
      this.changed.fire();
    });
  }

  /**
   * The request that the agent's row shows. An earlier question must not hide a prompt that can be answered only in the
   * terminal.
   */
  firstOf(record: AgentRecord): Pending | undefined {
    return (record.phase === 'needs_you' ? this.heldFor(record.key) : this.pendingOf(record))[0];
  }

  /** The requests whose hooks wait come first, because they block the agent. */
  pendingOf(record: AgentRecord): Pending[] {
    return [...this.heldFor(record.key), ...questionsOf(record)];
  }

  /** An answer reaches the one request that it was given for, or nothing. */
  async answer(key: string, id: string, reply: Reply): Promise<'done' | 'kept' | 'late'> {
    const record = await this.roster.refresh(key);
    const pending = record && this.pendingOf(record).find((one) => one.id === id);
    if (!pending) return 'late';
    if (!fits(pending.request, reply)) throw new Error('That is not an answer that this request takes.');
    const held = this.heldFor(key).find((one) => one === pending);
    if (!held) return answerQuestion(this.roster, key, id, reply);
    held.release({ output: held.answering.print(held.hook.input, reply) });
    return 'done';
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private heldFor(key: string): Held[] {
    return [...this.held].filter((held) => held.key === key).sort((a, b) => a.hook.at - b.hook.at);
  }
}

function isStillAsked(
  record: AgentRecord | undefined,
  { hook, answering }: Pick<Held, 'hook' | 'answering'>,
): boolean {
  if (!record || record.phase === 'exited') return false;
  if (!answering.outlivesPrompt) return true;
  const { asked } = record.evidence;
  const hasAskedSince = asked !== undefined && asked.at > hook.at;
  const prompt = statusPrompt(record.evidence);
  return prompt !== undefined && prompt.at <= hook.at + statusLagMs && !hasAskedSince;
}
