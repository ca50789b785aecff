import type { Readable, Writable } from 'node:stream';
import { isObject, parseObject } from '../base/json';
import type { Link } from '../wire/handshake';
import { limits } from '../wire/limits';
import { readLines, toLine } from '../wire/lines';
import { Liveness, notAnswering } from '../wire/liveness';
import {
  cancelledId,
  errorCodes,
  failure,
  type Id,
  isId,
  isRequest,
  type Message,
  parseMessage,
  type Request,
  tooLarge,
  tooManyCalls,
} from '../wire/messages';
import { identityError } from '../wire/protocol';
import { answerAlone, McpSession, isList } from './mcp-session';
import { Search, type Windows } from './search';

const unknownOutcome =
  'The VS Code window closed or reloaded during this call, so its outcome is unknown. It was not repeated: ' +
  'check what happened before you try again.';
const maxHops = 3;

interface Call {
  request: Request;
  line: string;
  /** The window that the call was sent to. A call with no link waits for a search to find one. */
  link?: Link;
  /** How many windows have refused the call as not theirs or, for a list, have closed before answering. */
  hops: number;
}

/** Carries an agent's messages to its window and back, and answers by itself when there is none. */
export class Relay {
  /** Settles when input has ended and every call is answered. */
  readonly finished: Promise<void>;
  private finish: () => void = () => undefined;
  private readonly session = new McpSession();
  private readonly calls = new Map<Id, Call>();
  private readonly liveness = new WeakMap<Link, Liveness>();
  private readonly search: Search;
  private link?: Link;
  private inputEnded = false;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly windows: Windows,
    first?: Link,
  ) {
    this.finished = new Promise((resolve) => {
      this.finish = resolve;
    });
    this.search = new Search(windows, (found, keepWaiting) => this.onSearched(found, keepWaiting));
    if (first) this.adopt(first);
    else this.search.start();
    const lines = readLines(input, limits.messageBytes, {
      line: (line) => this.fromAgent(line),
      skipped: (edges) => this.toAgent(tooLarge(edges)),
    });
    input.on('end', () => {
      lines.finish();
      this.inputEnded = true;
      this.finishIfIdle();
    });
    output.on('drain', () => input.resume());
  }

  private fromAgent(line: string): void {
    const parsed = parseMessage(line);
    if ('refusal' in parsed) return this.toAgent(parsed.refusal);
    const { message } = parsed;
    const handled = this.session.handle(message);
    if (handled?.reply) this.toAgent(handled.reply);
    if (handled?.mirror) this.link?.socket.write(toLine(handled.mirror));
    if (handled) return;
    if (isRequest(message)) return this.begin({ request: message, line, hops: 0 });
    const id = cancelledId(message);
    const link = id === undefined ? this.link : this.calls.get(id)?.link;
    if (id !== undefined) this.calls.delete(id);
    if (link?.socket.writable && !link.socket.writableNeedDrain) link.socket.write(`${line}\n`);
  }

  private begin(call: Call): void {
    const { id } = call.request;
    if (this.calls.has(id)) {
      return this.toAgent(failure(id, errorCodes.invalidRequest, 'A call with this id is still running.'));
    }
    if (this.calls.size >= limits.callsInFlight) return this.toAgent(tooManyCalls(id));
    this.calls.set(id, call);
    if (this.link && !this.isSilent(this.link)) this.send(call, this.link);
    else this.search.now();
  }

  private send(call: Call, link: Link): void {
    call.link = link;
    link.socket.write(`${call.line}\n`);
    this.liveness.get(link)?.expectAnswer();
  }

  private isSilent(link: Link): boolean {
    return this.liveness.get(link)?.isSilent ?? false;
  }

  private callsOn(link: Link): Call[] {
    return [...this.calls.values()].filter((call) => call.link === link);
  }

  /** Fails the calls of a window that has stopped answering. The link stays open, for when the window resumes. */
  private onSilent(link: Link): void {
    const why = `${notAnswering(link.endpoint.name)} The outcome of this call is unknown, and it was not repeated.`;
    for (const call of this.callsOn(link)) {
      const params = { requestId: call.request.id };
      link.socket.write(toLine({ jsonrpc: '2.0', method: 'notifications/cancelled', params }));
      this.end(call, toLine(answerAlone(call.request, why)));
    }
  }

  private announceLists(): void {
    for (const message of this.session.listsChanged()) this.toAgent(message);
  }

  private fromWindow(link: Link, line: string): void {
    const { id, method, error } = parseObject(line) ?? {};
    if (method !== undefined) {
      if (link === this.link && method !== 'notifications/subscriptions/acknowledged')
        this.write(`${line}\n`);
      return;
    }
    // A response that matches no call is for a replayed handshake, a listen or a cancelled call, and is dropped.
    const call = isId(id) ? this.calls.get(id) : undefined;
    if (call?.link !== link) return;
    if (isObject(error) && error.code === errorCodes.notMine) {
      call.link = undefined;
      call.hops++;
      return this.search.now();
    }
    this.end(call, `${line}\n`);
  }

  private onSearched(found: Link | undefined, keepWaiting: boolean): void {
    const isAnotherWindow = found?.endpoint.pid !== this.link?.endpoint.pid;
    if (found && isAnotherWindow && (found.claim || !this.link)) this.adopt(found);
    else found?.socket.destroy();
    for (const call of [...this.calls.values()]) {
      if (call.link) continue;
      // A call that a window has refused is sent again only if a window now claims the caller.
      const maySend = call.hops === 0 || isList(call.request) || (found?.claim && call.hops < maxHops);
      if (this.link && maySend && !this.isSilent(this.link)) this.send(call, this.link);
      else if (!keepWaiting) this.end(call, toLine(answerAlone(call.request, this.whyNoWindow())));
    }
  }

  private whyNoWindow(): string {
    const { link } = this;
    if (link && this.isSilent(link)) return `${notAnswering(link.endpoint.name)} Nothing was done.`;
    return this.search.silence ?? this.windows.absence ?? identityError;
  }

  private adopt(link: Link): void {
    const previous = this.link;
    this.link = link;
    this.search.stop();
    if (previous) this.releaseIfIdle(previous);
    readLines(link.socket, limits.replyBytes, {
      line: (line) => this.fromWindow(link, line),
      overflow: () => link.socket.destroy(),
    });
    link.socket.on('close', () => this.onClosed(link));
    const handlers = {
      isWaiting: () => this.callsOn(link).length > 0,
      silent: () => this.onSilent(link),
      // While the window was silent, the agent may have been given empty lists.
      back: () => this.announceLists(),
    };
    this.liveness.set(link, new Liveness(link.socket, handlers, this.windows.clock));
    for (const message of this.session.replay()) link.socket.write(toLine(message));
    this.announceLists();
  }

  private onClosed(link: Link): void {
    for (const call of this.callsOn(link)) {
      // A list is safe to ask for again, and an agent that fails to get one drops the server.
      const isRepeatable = isList(call.request);
      if (isRepeatable) call.hops++;
      if (isRepeatable && call.hops < maxHops) call.link = undefined;
      else this.end(call, toLine(failure(call.request.id, errorCodes.unavailable, unknownOutcome)));
    }
    if (link === this.link) {
      this.link = undefined;
      this.search.start({ lost: link });
    } else if ([...this.calls.values()].some((call) => !call.link)) this.search.now();
  }

  private end(call: Call, line: string): void {
    this.calls.delete(call.request.id);
    this.session.answered(call.request);
    this.write(line);
    if (call.link && call.link !== this.link) this.releaseIfIdle(call.link);
    this.finishIfIdle();
  }

  private releaseIfIdle(link: Link): void {
    if (this.callsOn(link).length === 0) link.socket.end();
  }

  private toAgent(message: Message): void {
    this.write(toLine(message));
  }

  /** Pauses the input while the agent does not read its answers, which bounds what is buffered here. */
  private write(line: string): void {
    if (!this.output.write(line)) this.input.pause();
  }

  private finishIfIdle(): void {
    if (!this.inputEnded || this.calls.size > 0) return;
    this.search.stop();
    const { link } = this;
    this.link = undefined;
    link?.socket.end();
    this.finish();
  }
}
