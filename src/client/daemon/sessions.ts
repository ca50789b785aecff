import type { JsonObject } from '../../base/json';
import type { Channel, DaemonOutcome, CommandRequest, ServerSpec } from '../requests';
import { exitCodes, Failure, usage } from '../../base/failure';
import { withinTimeout } from '../deadline';
import { SessionProcess } from '../isolation/process';

const maxSessions = 64;

interface SessionEntry {
  session: SessionProcess;
  /** Settles once the session is connected. */
  ready: Promise<void>;
}

export const resultOf = (result: JsonObject): DaemonOutcome => ({ json: JSON.stringify(result) });

/** The daemon's sessions by name. A session whose server has died stays, so that it can say why. */
export class Sessions {
  private readonly all = new Map<string, SessionEntry>();
  private current?: string;

  constructor(
    private readonly changed: () => void,
    private readonly dist?: string,
  ) {}

  get live(): number {
    return [...this.all.values()].filter(({ session }) => !session.ended).length;
  }

  async handle(request: CommandRequest, channel: Channel): Promise<DaemonOutcome> {
    const { method, words, server } = request;
    if (method === 'connect' && server)
      return resultOf(await this.connect(server, channel, request.timeoutMs));
    if (method === 'sessions/list')
      return resultOf({ sessions: [...this.all.values()].map(({ session }) => this.summary(session)) });
    const isAboutSession = ['disconnect', 'sessions/show', 'sessions/use', 'sessions/restart'].includes(
      method,
    );
    const { session, ready } = this.find((isAboutSession ? words[0] : undefined) ?? request.session);
    const { name, reach } = session.spec;
    if (method === 'disconnect') {
      this.remove(session);
      await session.close();
      return resultOf({ disconnected: name });
    }
    if (method === 'sessions/restart')
      return resultOf(await this.restart(session, channel, request.timeoutMs));
    if (method === 'sessions/use') this.current = name;
    if (method === 'sessions/show')
      return resultOf({ ...this.summary(session), ...session.details, ended: session.ended });
    if (isAboutSession) return resultOf(this.summary(session));
    if (reach.kind === 'editor') return { editor: { window: reach.window } };
    const json = await withinTimeout(request, channel, (watched) =>
      // A failed connect was reported to its own command. Here `perform` reports that the session has ended.
      ready.catch(() => undefined).then(() => session.perform(request, watched)),
    );
    return { json };
  }

  async closeAll(): Promise<void> {
    const sessions = [...this.all.values()];
    this.all.clear();
    await Promise.all(sessions.map(({ session }) => session.close()));
  }

  private async connect(spec: ServerSpec, channel: Channel, timeoutMs: number): Promise<JsonObject> {
    const { name, reach, login } = spec;
    if (!/^[^\p{Cc}]{1,100}$/u.test(name) || (name === 'editor') !== (reach.kind === 'editor')) {
      throw usage(
        'Choose another --name: up to 100 printable characters, with "editor" for the editor alone.',
      );
    }
    const existing = this.all.get(name);
    const isLive = existing && !existing.session.ended;
    if (isLive && identityOf(existing.session.spec) !== identityOf(spec)) {
      throw usage(
        `The session "${name}" is connected to something else, or with other options. Disconnect it, or choose another --name.`,
      );
    }
    const reused = Boolean(isLive) && !(login.relogin && 'url' in reach);
    let entry = reused ? existing : undefined;
    if (!entry) {
      if (!existing && this.all.size >= maxSessions)
        throw usage(`${maxSessions} sessions are open. Disconnect some first.`);
      entry = this.open(spec, channel, timeoutMs);
      const { session, ready } = entry;
      ready.catch(() => this.remove(session));
    }
    await entry.ready;
    this.current = name;
    return { ...this.summary(entry.session), ...entry.session.details, reused };
  }

  /** A session whose server does not start again stays in the list, so that it can be restarted once that is mended. */
  private async restart({ spec }: SessionProcess, channel: Channel, timeoutMs: number): Promise<JsonObject> {
    const { session, ready } = this.open(
      { ...spec, login: { ...spec.login, relogin: false } },
      channel,
      timeoutMs,
    );
    await ready;
    return { ...this.summary(session), ...session.details };
  }

  /**
   * Opens a session. A server that had the same name ends first, since the new one may need its port or its
   * lock.
   */
  private open(spec: ServerSpec, channel: Channel, timeoutMs: number): SessionEntry {
    const session = new SessionProcess(spec, { dist: this.dist, onEnded: this.changed });
    const closed = Promise.resolve(this.all.get(spec.name)?.session.close());
    const ready =
      spec.reach.kind === 'editor' ? closed : closed.then(() => session.connect(channel, timeoutMs));
    const entry = { session, ready };
    this.all.set(spec.name, entry);
    return entry;
  }

  private find(wanted = this.current): SessionEntry {
    const found = this.all.get(wanted ?? '');
    if (found) return found;
    const open =
      this.all.size > 0
        ? `The open ones are ${[...this.all.keys()].join(', ')}; "termspan sessions/use" picks one.`
        : 'Run "termspan connect".';
    throw new Failure(
      exitCodes.noConnection,
      `There is no ${wanted === undefined ? 'current session' : `session "${wanted}"`}. ${open}`,
    );
  }

  /**
   * Removes a session. No other becomes current, since the next command would go to a server that was not
   * meant.
   */
  private remove(session: SessionProcess): void {
    const { name } = session.spec;
    if (this.all.get(name)?.session !== session) return;
    this.all.delete(name);
    if (this.current === name) this.current = undefined;
    this.changed();
  }

  private summary({ spec: { name, shown }, ended }: SessionProcess): JsonObject {
    return { name, current: name === this.current, state: ended ? 'ended' : 'open', target: shown };
  }
}

/**
 * A text by which two specs are compared. Shells differ in unimportant variables, so only the part of a stdio
 * server's environment that its catalog sets is included.
 */
function identityOf({ reach, era, roots }: ServerSpec): string {
  return JSON.stringify({ ...reach, env: undefined, era, roots });
}
