import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import {
  Client,
  InsufficientScopeError,
  IssuerMismatchError,
  type LoggingLevel,
  OAuthClientFlowError,
  OAuthError,
  ProtocolError,
  ProtocolErrorCode,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Tool,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import type { JsonObject } from '../../base/json';
import { shorten } from '../../base/text';
import { isDeeperThan } from '../../wire/messages';
import { modernVersion, serverInfo } from '../../wire/protocol';
import { cancelled, type Channel, type ServerSpec } from '../requests';
import { exitCodes, Failure } from '../../base/failure';
import { reachWindow } from '../window';
import { boundedFetch } from './bounded-fetch';
import { causeOf, serverErrorOf, statusOf } from '../causes';
import { Gate } from './gate';
import { logLineOf } from './log-lines';
import { loginNeeded, Provider } from '../oauth/provider';
import { RefreshFailed } from '../oauth/refresh';
import { serverLimits } from '../server-limits';
import { ProcessTransport, StreamTransport, WindowTransport } from './stdio';

const maxLogins = 2;

const refusesInitialize = (error: unknown): boolean =>
  error instanceof ProtocolError &&
  [ProtocolErrorCode.UnsupportedProtocolVersion, ProtocolErrorCode.MethodNotFound].includes(error.code);

/** The transport and the protocol era of one attempt to connect. */
interface Attempt {
  isSse: boolean;
  era: ServerSpec['era'];
}

/** One connection to one server, with what it must remember between commands. */
export class Session {
  /** Why the session can no longer be used. */
  ended?: string;
  roots: string[];
  logLevel?: LoggingLevel;
  /** The cached list of tools, with the time at which it was fetched. */
  tools?: { list: Tool[]; at: number };
  readonly logs: JsonObject[] = [];
  /** How many commands are subscribed to each URI. */
  readonly subscribers = new Map<string, number>();
  readonly events = new EventEmitter<{
    log: [JsonObject];
    updated: [JsonObject];
    ended: [];
    renewed: [];
  }>().setMaxListeners(0);
  /**
   * The commands with a request in flight that the server may ask a question about. A question goes to the last
   * one.
   */
  readonly askable: Channel[] = [];

  client: Client;
  tasks = new TasksClientExtension();
  /** Settles once no new HTTP session is being started. */
  renewing = Promise.resolve();
  private transport?: StreamTransport | StreamableHTTPClientTransport | SSEClientTransport;
  private gate?: Gate;
  private provider?: Provider;

  constructor(
    readonly spec: ServerSpec,
    private readonly onEnded: (why: string) => void = () => undefined,
  ) {
    this.roots = spec.roots;
    this.client = this.newClient(spec.era);
  }

  /** Whether the server speaks protocol 2026-07-28. */
  get modern(): boolean {
    return this.client.getProtocolEra() === 'modern';
  }

  listRoots(): { roots: { uri: string }[] } {
    return { roots: this.roots.map((uri) => ({ uri })) };
  }

  details(): JsonObject {
    const { client, transport, spec } = this;
    return {
      transport: transport instanceof SSEClientTransport ? 'sse' : spec.reach.kind.replace('auto', 'http'),
      pid: transport instanceof ProcessTransport ? transport.pid : undefined,
      protocolVersion: client.getNegotiatedProtocolVersion(),
      serverInfo: client.getServerVersion(),
      capabilities: client.getServerCapabilities(),
      instructions: client.getInstructions(),
    };
  }

  async connect(channel: Channel, timeout: number): Promise<void> {
    const { reach, login, name } = this.spec;
    try {
      if ('url' in reach && !Object.keys(reach.headers).some((key) => /^authorization$/i.test(key)))
        this.provider = await Provider.create(reach.url, login);
      await this.openWithFallback(channel, timeout);
    } catch (error) {
      // If the server sent an error of its own, that is the reason. Its exit only follows from the closed connection.
      const exitReason = serverErrorOf(error) ? '' : this.reason();
      const reason = this.ended ?? (exitReason || causeOf(error));
      await this.close();
      if (channel.signal.aborted) throw cancelled();
      if (error instanceof Failure) throw error;
      throw new Failure(
        exitCodes.noConnection,
        `Could not connect to "${name}". ${reason}`,
        serverErrorOf(error),
      );
    }
  }

  /** Whether an HTTP server has refused a request, without running it, because it no longer knows this session. */
  isForgotten({ transport }: Client, error: unknown): boolean {
    if (!(transport instanceof StreamableHTTPClientTransport) || !transport.sessionId) return false;
    // The protocol asks for 404. Servers that follow the SDK's older examples answer 400.
    return statusOf(error) === 404 || (statusOf(error) === 400 && /session/i.test(causeOf(error)));
  }

  /**
   * Starts a new HTTP session in place of the one that the client `forgotten` had. Commands that need a new
   * session at the same time share one.
   */
  renew(forgotten: Client, channel: Channel, timeout: number): Promise<void> {
    if (forgotten === this.client) {
      forgotten.onclose = undefined;
      this.tools = undefined;
      this.events.emit('renewed');
      this.renewing = this.open({ isSse: false, era: 'legacy' }, channel, timeout).catch((error: unknown) => {
        this.end(
          `The server "${this.spec.name}" no longer knows this session, and gave no new one: ${causeOf(error)}`,
        );
        throw error;
      });
      // The old client is closed only later, because other commands may be about to get the same refusal through
      // it.
      setTimeout(() => {
        forgotten.close().catch(() => undefined);
      }, serverLimits.auxiliaryMs).unref();
    }
    return this.renewing;
  }

  /**
   * Runs `work`. If the server refuses it for lack of a login, without running it, this logs in and runs it
   * again.
   */
  async authorised<T>(channel: Channel, storedOnly: boolean | undefined, work: () => Promise<T>): Promise<T> {
    for (let logins = 0; ; logins++) {
      try {
        return await work();
      } catch (error) {
        const { provider, transport } = this;
        if (error instanceof RefreshFailed) throw new Failure(exitCodes.noConnection, error.message);
        if (error instanceof IssuerMismatchError)
          throw loginNeeded(`${causeOf(error)}. If you trust this server, add --any-issuer.`);
        if (
          error instanceof OAuthError ||
          (error instanceof OAuthClientFlowError && !(error instanceof InsufficientScopeError))
        )
          throw loginNeeded(causeOf(error));
        const refused =
          error instanceof UnauthorizedError ||
          error instanceof InsufficientScopeError ||
          [401, 403].includes(statusOf(error));
        if (!refused) throw error;
        if (!provider?.wantsLogin || !transport || !('finishAuth' in transport) || logins === maxLogins) {
          throw loginNeeded(
            `the server refuses these credentials (${causeOf(error)}). Check them, or connect with --relogin.`,
          );
        }
        if (storedOnly)
          throw loginNeeded('the stored login no longer works, and --stored-auth-only forbids a new one.');
        await provider.logIn(channel, (answer) => transport.finishAuth(answer));
      }
    }
  }

  async close(): Promise<void> {
    const { transport } = this;
    this.end(`The session "${this.spec.name}" was disconnected.`);
    if (transport instanceof StreamableHTTPClientTransport) {
      await Promise.race([
        transport.terminateSession().catch(() => undefined),
        delay(1_000, undefined, { ref: false }),
      ]);
    }
    await Promise.all([this.client.close(), transport?.close()]).catch(() => undefined);
    await this.provider?.refresher.idle;
  }

  end(why: string): void {
    if (this.ended) return;
    this.ended = why.trim();
    this.events.emit('ended');
    this.onEnded(this.ended);
  }

  private async openWithFallback(channel: Channel, timeout: number): Promise<void> {
    const { reach, era } = this.spec;
    try {
      await this.open({ isSse: reach.kind === 'sse', era }, channel, timeout);
    } catch (error) {
      const isFinal = channel.signal.aborted || this.ended || error instanceof Failure;
      const fallback = isFinal ? undefined : this.fallbackAfter(error);
      if (!fallback) throw error;
      await this.open(fallback, channel, timeout).catch((next: unknown) => {
        // SSE was only a guess, so if it fails too, the first error is the one to report.
        throw fallback.isSse && !(next instanceof Failure) ? error : next;
      });
    }
  }

  private async open({ isSse, era }: Attempt, channel: Channel, timeout: number): Promise<void> {
    const { reach, login, name } = this.spec;
    await this.authorised(channel, login.storedOnly, async () => {
      this.client = this.newClient(isSse ? 'legacy' : era);
      this.transport = await this.newTransport(isSse);
      if (this.ended) throw new Error(this.ended);
      this.gate = new Gate(this.transport, (why) => this.cutOff(why));
      await this.client.connect(this.transport, { timeout, signal: channel.signal });
      this.gate.install();
    });
    this.checkDetails();
    this.client.onclose = () => {
      const reason = this.reason();
      this.end(reach.kind === 'editor' && reason ? reason : `The server "${name}" has ended. ${reason}`);
    };
    if (this.logLevel) await this.client.setLoggingLevel(this.logLevel, { timeout }).catch(() => undefined);
  }

  /** The attempt that is worth making after the first one has failed with this error, if there is one. */
  private fallbackAfter(error: unknown): Attempt | undefined {
    const { transport, spec } = this;
    if (spec.reach.kind === 'auto' && [400, 404, 405].includes(statusOf(error)))
      return { isSse: true, era: 'legacy' };
    if (spec.era || !(transport instanceof ProcessTransport)) return undefined;
    // Some older servers exit on anything but initialize.
    if (transport.reason && transport.sent <= 1) return { isSse: false, era: 'legacy' };
    // A newer server that was slow to start has been taken for an older one, and has refused initialize.
    if (refusesInitialize(error) && transport.sentUnanswered === 2) return { isSse: false, era: 'modern' };
    return undefined;
  }

  /** Ends the session because of what its server has sent. */
  private cutOff(why: string): void {
    this.end(`The connection to "${this.spec.name}" was closed. ${why}`);
    void this.close();
  }

  /**
   * Limits what the server says of itself. The daemon keeps these details, and the handshake does not pass the
   * gate.
   */
  private checkDetails(): void {
    const { messageDepth, metadataChars } = serverLimits;
    const details = this.details();
    if (isDeeperThan(details, messageDepth) || JSON.stringify(details).length > metadataChars)
      throw new Error(
        `What it says of itself is larger than 1 MiB, or nested more than ${messageDepth} deep.`,
      );
  }

  private reason(): string {
    return this.transport instanceof StreamTransport ? this.transport.reason : '';
  }

  private async newTransport(sse: boolean): Promise<NonNullable<Session['transport']>> {
    const { reach } = this.spec;
    if (reach.kind === 'stdio') return ProcessTransport.open(reach);
    if (reach.kind === 'editor') {
      return new WindowTransport(await reachWindow(reach.window));
    }
    const fetch = boundedFetch((what, id) => {
      if (id !== undefined) this.gate?.refuse(id, what);
      // Streamable HTTP reopens its GET stream by itself. With SSE, that stream is the whole session.
      else if (sse) this.cutOff(`It sent ${what}.`);
    });
    const options = {
      fetch: this.provider?.refresher.wrap(fetch) ?? fetch,
      authProvider: this.provider,
      requestInit: { headers: reach.headers },
      skipIssuerMetadataValidation: this.spec.login.anyIssuer,
    };
    const url = new URL(reach.url);
    return sse ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options);
  }

  private newClient(era: ServerSpec['era']): Client {
    const mode = era === 'modern' ? { pin: modernVersion } : (era ?? 'auto');
    this.tasks = new TasksClientExtension();
    const client = new Client(serverInfo, {
      extensions: [this.tasks],
      capabilities: { roots: { listChanged: true }, elicitation: { form: {}, url: {} } },
      versionNegotiation: {
        mode,
        probe: this.spec.reach.kind === 'stdio' && !era ? { timeoutMs: serverLimits.probeMs } : {},
      },
      // The SDK's limit on pages is turned off, because the gate limits both their number and their size.
      listMaxPages: 0,
    });
    client.setRequestHandler('roots/list', () => this.listRoots());
    client.setRequestHandler(
      'elicitation/create',
      async ({ params }) =>
        (await this.askable.at(-1)?.ask(this.spec.name, params)) ?? {
          action: 'decline',
        },
    );
    client.setNotificationHandler('notifications/tools/list_changed', () => {
      this.tools = undefined;
    });
    client.setNotificationHandler('notifications/resources/updated', ({ params }) => {
      this.events.emit('updated', { uri: shorten(params.uri, serverLimits.logChars) });
    });
    client.setNotificationHandler('notifications/message', ({ params }) => {
      const line = logLineOf(params);
      this.logs.push(line);
      if (this.logs.length > serverLimits.keptLogs) this.logs.shift();
      this.events.emit('log', line);
    });
    return client;
  }
}
