import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Endpoint, isListening, readEndpoint } from '../../wire/endpoints';
import { Listener } from '../../wire/listener';
import { serverInfo } from '../../wire/protocol';
import { isReachable, publish } from '../../wire/publisher';
import { createRuntimeFolder, socketPath } from '../../wire/runtime-folder';
import type { Channel, DaemonOutcome, CommandRequest } from '../requests';
import { exchange } from './exchange';
import { resultOf, Sessions } from './sessions';

/** Holds sessions open between commands. It exits once it has had no session for `idleMs`. */
export class Daemon {
  readonly stopped: Promise<void>;
  private markStopped: () => void = () => undefined;
  private readonly sessions: Sessions;
  private readonly token: string;
  private readonly socket: string;
  private readonly file: string;
  private readonly listener: Listener;
  private timer?: NodeJS.Timeout;
  private stopping?: Promise<void>;
  private withdrawn = false;

  /** A private daemon's token is given, and is kept out of its endpoint file. */
  constructor(
    private readonly place: { folder: string; name: string; token?: string },
    private readonly idleMs = 60_000,
    dist?: string,
  ) {
    this.sessions = new Sessions(() => this.timer?.refresh(), dist);
    this.stopped = new Promise((resolve) => {
      this.markStopped = resolve;
    });
    this.token = place.token ?? randomBytes(32).toString('hex');
    this.socket = socketPath(place.folder, place.name, randomBytes(8).toString('hex'));
    this.file = join(place.folder, `${place.name}.json`);
    this.listener = new Listener({
      token: this.token,
      serve: (socket, pid) => exchange(socket, pid, (...args) => this.handle(...args)),
    });
  }

  async start(): Promise<void> {
    await this.publish();
    this.timer = setTimeout(() => {
      void this.tick();
    }, this.idleMs);
  }

  stop(): Promise<void> {
    this.stopping ??= this.shutDown();
    return this.stopping;
  }

  private async publish(): Promise<void> {
    const { folder, name, token } = this.place;
    const { file, listener, socket } = this;
    createRuntimeFolder(folder);
    if (!isReachable(listener, socket) && (await isListening(readEndpoint(file)?.socket ?? socket))) {
      throw new Error(`Another daemon listens in ${folder}. End it, or use "termspan private".`);
    }
    const endpoint: Endpoint = {
      version: 1,
      pid: process.pid,
      name,
      socket,
      token: token ? '' : this.token,
      folders: [],
    };
    await publish(listener, { folder, file }, endpoint);
  }

  private async tick(): Promise<void> {
    if (this.sessions.live === 0 && this.listener.connections === 0) return this.stop();
    this.timer?.refresh();
    // A cleaner of /tmp may have removed the folder, and another daemon may have published itself there since.
    const owner = readEndpoint(this.file)?.pid;
    if (owner !== undefined && owner !== process.pid) return this.stop();
    if (!this.withdrawn) await this.publish().catch(() => this.stop());
  }

  private async handle(request: CommandRequest, channel: Channel): Promise<DaemonOutcome> {
    if (request.method === 'daemon/status') {
      const { version } = serverInfo;
      return resultOf({
        running: true,
        pid: process.pid,
        version,
        socket: this.socket,
        sessions: this.sessions.live,
        uptime_seconds: Math.round(process.uptime()),
      });
    }
    if (request.method !== 'daemon/stop') return this.sessions.handle(request, channel);
    await this.sessions.closeAll();
    this.withdraw();
    // Stopping is deferred, so that the answer is sent first.
    setImmediate(() => {
      void this.stop();
    });
    return resultOf({ stopped: true });
  }

  /** Removes the daemon's socket and endpoint file, so that no new command finds it. */
  private withdraw(): void {
    if (this.withdrawn) return;
    this.withdrawn = true;
    const ours = (readEndpoint(this.file)?.pid ?? process.pid) === process.pid;
    if (!ours) return this.listener.abandon();
    this.listener.stopListening();
    rmSync(this.file, { force: true });
  }

  private async shutDown(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.withdraw();
    await this.sessions.closeAll();
    this.listener.close();
    this.markStopped();
  }
}
