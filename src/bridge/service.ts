import { randomBytes } from 'node:crypto';
import { type FSWatcher, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { messageOf } from '../base/errors';
import { Emitter } from '../base/events';
import { type JsonObject, parseObject } from '../base/json';
import { exists, watchFolder } from '../system/files';
import type { Peer } from '../system/peer';
import { isWindows } from '../system/platform';
import { answerControl } from '../wire/control';
import { isWindowFile, windowFile } from '../wire/endpoints';
import { parseGreeting } from '../wire/handshake';
import { limits } from '../wire/limits';
import { readOneLine, toLine } from '../wire/lines';
import { Listener } from '../wire/listener';
import { isPublished, isReachable, publish, sweepWindows } from '../wire/publisher';
import { socketPath } from '../wire/runtime-folder';
import { Connection } from './connection';
import type { Host } from './host';
import { lineageOf } from './lineage';
import { servePeer } from './sharing';
import type { WindowServer } from './window-server';
import { WindowTmux } from './window-tmux';

const republishMs = 60_000;
/** When this window's file changes, a cleaner of temporary files gets this long to finish removing the folder. */
const cleanerMs = 200;

/** A window's socket: publishes it, admits callers, and hands each to what it came for. */
export class Service {
  private readonly token = randomBytes(32).toString('hex');
  private readonly unique = randomBytes(8).toString('hex');
  private readonly listener: Listener;
  readonly tmux: WindowTmux;
  private readonly connections = new Set<Connection>();
  private readPeer?: Promise<(socket: Socket) => Peer>;
  private loading?: Promise<WindowServer>;
  private watcher?: FSWatcher;
  private timer?: NodeJS.Timeout;
  private publishing = Promise.resolve();
  private stopped = false;
  private lastRefusal = 0;
  private readonly windowsChanged = new Emitter();
  /** Fires when a window may have opened or closed, and once a minute. */
  readonly onDidChangeWindows = this.windowsChanged.event;

  /** `report` is called after each attempt to publish the socket, with the problem if there was one. */
  constructor(
    private readonly folder: string,
    private readonly host: Host,
    private readonly report: (problem?: string) => void,
    private readonly pid = process.pid,
  ) {
    this.tmux = new WindowTmux(host);
    this.listener = new Listener({
      token: this.token,
      verify: (socket, pid) => this.verify(socket, pid),
      serve: (socket, pid, hello) => this.serve(socket, pid, hello),
      refused: (reason) => {
        if (Date.now() - this.lastRefusal > 1_000) host.log.warn(`Refused a connection: ${reason}.`);
        this.lastRefusal = Date.now();
      },
    });
  }

  get socket(): string {
    return socketPath(this.folder, String(this.pid), this.unique);
  }

  async start(): Promise<void> {
    this.timer = setInterval(() => {
      void this.publish();
    }, republishMs).unref();
    await this.publish();
    sweepWindows(this.folder).catch(() => undefined);
  }

  /** Puts the socket and the endpoint file in place, or back in place. It never throws. */
  publish(): Promise<void> {
    this.publishing = this.publishing
      .then(() => this.putInPlace())
      .then(
        () => this.report(),
        (error: unknown) => this.report(messageOf(error)),
      );
    return this.publishing;
  }

  mcp(): Promise<WindowServer> {
    this.loading ??= import('./window-server').then(
      ({ WindowServer }) => new WindowServer(this.host, this.tmux),
    );
    return this.loading;
  }

  listsChanged(): void {
    void this.loading?.then((server) => server.listsChanged());
  }

  /** Looks again for the tabs of agents in tmux or screen, which move when a session is attached or detached. */
  async relocate(): Promise<void> {
    for (const connection of this.connections) {
      if (connection.canMove) await this.host.seen((await connection.locate()).caller, 'connected');
    }
  }

  stop(): void {
    this.stopped = true;
    clearInterval(this.timer);
    this.watcher?.close();
    this.withdraw();
    this.tmux.dispose();
    void this.loading?.then((server) => server.dispose());
  }

  private async putInPlace(): Promise<void> {
    if (this.stopped) return;
    const { folder, host, listener, pid, socket, token } = this;
    const file = windowFile(folder, pid);
    // If the folder has been removed, its watcher hears nothing of the new folder, and has to be replaced.
    const wasWhole = isReachable(listener, socket) && (await exists(file));
    const endpoint = {
      version: 1,
      pid,
      name: host.name(),
      folders: host.editor.folders(),
      socket,
      token,
    } as const;
    await publish(listener, { folder, file }, endpoint);
    if (this.stopped) return this.withdraw(true);
    if (!wasWhole || !this.watcher) this.watch();
    this.windowsChanged.fire();
  }

  private watch(): void {
    const { folder, pid } = this;
    this.watcher?.close();
    this.watcher = watchFolder(folder, (name) => {
      if (name.startsWith(`${pid}.`)) {
        setTimeout(() => {
          void this.publish();
        }, cleanerMs).unref();
      } else if (isWindowFile(name)) this.windowsChanged.fire();
    });
  }

  private withdraw(hasFile = this.listener.isListening): void {
    if (hasFile) rmSync(windowFile(this.folder, this.pid), { force: true });
    this.listener.close();
  }

  private async verify(socket: Socket, pid: number): Promise<void> {
    // Node does not expose a named pipe's handle, so on Windows the peer cannot be checked and the token alone admits
    // it.
    if (isWindows) return;
    this.readPeer ??= import('../system/peer').then(({ peerReader }) => peerReader());
    const peer = (await this.readPeer)(socket);
    if (peer.uid !== process.getuid?.()) throw new Error('it comes from another user');
    if (peer.pid !== pid) throw new Error('the pid in the hello is not the one that the kernel reports');
  }

  private async serve(socket: Socket, pid: number, hello: JsonObject): Promise<void> {
    const { host } = this;
    const greeting = parseGreeting(hello);
    const connection = new Connection(
      pid,
      greeting,
      await lineageOf(pid, host.processes),
      host,
      this.tmux.client,
    );
    const { claim, standby, caller } = await connection.locate();
    socket.write(toLine({ version: 1, claim, standby }));
    // A shim greets every window and keeps only one connection, so nothing is loaded until the caller sends more.
    if (!(await sendsMore(socket))) {
      socket.destroy();
      return;
    }
    if (greeting.purpose === 'control') {
      const request = parseObject(await readOneLine(socket, limits.messageBytes, limits.helloMs)) ?? {};
      if (request.type === 'watch' || request.type === 'act')
        return servePeer(socket, request, await isPublished(this.folder, pid), host.shared);
      const gone = new AbortController();
      for (const event of ['end', 'close']) socket.on(event, () => gone.abort());
      socket.resume();
      socket.end(toLine(await answerControl(host.controls, request, { caller, signal: gone.signal })));
      return;
    }
    (await this.mcp()).serve(socket, connection);
    host.log.info(
      `Process ${pid} connected from ${caller.terminal ? `terminal ${caller.terminal}` : 'no terminal'}.`,
    );
    void host.seen(caller, 'connected');
    this.connections.add(connection);
    const closed = (): void => {
      this.connections.delete(connection);
      host.log.info(`Process ${pid} disconnected.`);
      void host.seen(caller, 'disconnected');
    };
    if (socket.destroyed) closed();
    else socket.on('close', closed);
  }
}

/** Waits for more data, without consuming it. False if the connection ends first. */
function sendsMore(socket: Socket): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (): void => {
      socket.off('readable', settle).off('end', settle).off('close', settle);
      resolve(socket.readableLength > 0);
    };
    if (socket.destroyed || socket.readableEnded) resolve(false);
    else socket.on('readable', settle).on('end', settle).on('close', settle);
  });
}
