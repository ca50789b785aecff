// Runs inside OpenCode, whose behaviour here is that of version 1.19.5.
import { asObject, asString, type JsonObject, parseObject } from '../../base/json';
import type { Command } from '../../system/run';
import { parseReply, type Reply } from '../request';
import { outputOf } from './hook-process';

/** Sends a request to OpenCode's own API. */
export type Post = (url: string, body: JsonObject) => unknown;

/** With --auto, OpenCode answers a request itself within some 10 ms. */
const settleMs = 100;

export function postFor(type: string, id: string, reply: Reply): Parameters<Post> {
  const path = encodeURIComponent(id);
  if (type === 'question.asked')
    return reply.is === 'answers'
      ? [`/question/${path}/reply`, { answers: reply.answers }]
      : [`/question/${path}/reject`, {}];
  const body = reply.is === 'deny' ? { reply: 'reject', message: reply.reason } : { reply: 'once' };
  return [`/permission/${path}/reply`, body];
}

/**
 * Starts `termspan hook opencode --wait` for each of OpenCode's requests. That hook prints the user's answer from the
 * inbox, which is then posted to OpenCode.
 */
export class AnswerRelay {
  private readonly open = new Map<unknown, { session: unknown; end(): void }>();

  constructor(
    private readonly hook: Command,
    private readonly post: Post,
  ) {}

  take(type: unknown, event: JsonObject): void {
    if (type === 'permission.asked' || type === 'question.asked') this.begin(type, event);
    else if (/^(permission|question)\./.test(String(type))) this.end(event.requestID);
    // An interrupted turn drops its requests with no event.
    else if (type === 'session.status' && asObject(event.status).type === 'idle')
      for (const [id, { session }] of this.open) if (session === event.sessionID) this.end(id);
  }

  private begin(type: string, event: JsonObject): void {
    const id = asString(event.id);
    if (!id || this.open.has(id)) return;
    const ended = new AbortController();
    const relay = async (): Promise<void> => {
      const reply = await this.ask({ ...event, type }, ended.signal);
      if (!reply || ended.signal.aborted) return;
      // An answer that OpenCode did not take leaves the request open, so the user is shown it again.
      if (asObject(await this.post(...postFor(type, id, reply))).error) await relay();
    };
    const timer = setTimeout(() => {
      relay().catch(() => undefined);
    }, settleMs);
    const end = (): void => {
      clearTimeout(timer);
      ended.abort();
    };
    this.open.set(id, { session: event.sessionID, end });
  }

  private end(id: unknown): void {
    this.open.get(id)?.end();
    this.open.delete(id);
  }

  private async ask(input: JsonObject, signal: AbortSignal): Promise<Reply | undefined> {
    return parseReply(parseObject(await outputOf(this.hook, input, signal)));
  }
}
