import { setImmediate as nextTurn } from 'node:timers/promises';
import type { JsonObject } from '../../base/json';
import { shorten } from '../../base/text';
import type { FormAnswer } from '../../wire/forms';
import type { Channel } from '../requests';
import { Failure } from '../../base/failure';
import { perform } from '../methods/methods';
import { serverLimits } from '../server-limits';
import { Session } from '../session/session';
import type { FromSession, ToSession, Work } from './messages';

/** Events and progress are dropped while this many messages have not yet reached the parent. */
const maxUnsent = 1_000;
const maxFailureChars = 8_000;

/** Runs inside a session's process. It does what the parent's `SessionProcess` asks, and reports back. */
export class SessionWorker {
  private session?: Session;
  private isConnected = false;
  private readonly cancels = new Map<number, AbortController>();
  private readonly questions = new Map<number, (answer: FormAnswer) => void>();
  private nextQuestion = 0;
  private unsent = 0;
  private lastSent?: Promise<unknown>;

  /** `post` settles once its message has left, or the parent has gone. */
  constructor(private readonly post: (message: FromSession) => Promise<unknown>) {}

  receive(message: ToSession): void {
    if (message.type === 'connect' || message.type === 'perform') {
      void this.serve(message, message.id);
    } else if (message.type === 'answer') {
      this.questions.get(message.question)?.(message.answer);
      this.questions.delete(message.question);
    } else {
      if (message.type === 'cancel') this.cancels.get(message.id)?.abort();
      void this.send({ type: 'heard' });
    }
  }

  async close(): Promise<void> {
    // Waiting one turn lets the cancellation of a command reach the server before the connection closes.
    await nextTurn();
    await this.session?.close();
  }

  private async serve(work: Work, id: number): Promise<void> {
    const cancel = new AbortController();
    this.cancels.set(id, cancel);
    try {
      const json = await this.carryOut(work, this.channelOf(id, cancel.signal));
      await this.send({ type: 'done', id, json });
    } catch (error) {
      const message = shorten(Failure.messageOf(error), maxFailureChars);
      const serverError = Failure.serverErrorOf(error);
      await this.send({ type: 'failed', id, status: Failure.statusOf(error), message, serverError });
    }
    this.cancels.delete(id);
  }

  private async carryOut(work: Work, channel: Channel): Promise<string> {
    if (work.type === 'perform') {
      if (!this.session) throw new Error('The session is not connected.');
      return JSON.stringify(await perform(this.session, work.request, channel));
    }
    // The end is reported only once connected, because a failed connect reports its own reason.
    const onEnded = (why: string): void => {
      if (this.isConnected) void this.send({ type: 'ended', why });
    };
    this.session = new Session(work.spec, onEnded);
    await this.session.connect(channel, work.timeoutMs);
    this.isConnected = true;
    return JSON.stringify(this.session.details());
  }

  private channelOf(id: number, signal: AbortSignal): Channel {
    let asked = 0;
    let dropped = 0;
    const emit = async (event: JsonObject): Promise<void> => {
      if (this.unsent >= maxUnsent) {
        dropped++;
        if (dropped > 1) return;
        // The first dropped event waits until the backlog has been sent, and is then replaced by the count.
        await this.lastSent;
        event = { dropped };
        dropped = 0;
      }
      await this.send({ type: 'event', id, event });
    };
    return {
      signal,
      emit: (event) => {
        void emit(event);
      },
      warn: (text) => {
        void this.send({ type: 'warning', id, text: shorten(text, maxFailureChars) });
      },
      authorize: (url) => {
        void this.send({ type: 'authorize', id, url });
      },
      progress: ({ progress, total, message }) => {
        if (this.unsent >= maxUnsent) return;
        const brief = { progress, total, message: message && shorten(message, 1_000) };
        void this.send({ type: 'progress', id, progress: brief });
      },
      ask: async (_server, params) => {
        const { questionsPerCommand, metadataChars } = serverLimits;
        asked++;
        if (asked > questionsPerCommand || JSON.stringify(params).length > metadataChars)
          return { action: 'decline' };
        const question = this.nextQuestion++;
        void this.send({ type: 'ask', id, question, params });
        return new Promise((resolve) => this.questions.set(question, resolve));
      },
    };
  }

  private async send(message: FromSession): Promise<void> {
    this.unsent++;
    this.lastSent = this.post(message);
    await this.lastSent;
    this.unsent--;
  }
}
