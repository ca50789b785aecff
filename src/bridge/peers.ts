import type { Socket } from 'node:net';
import { type Disposable, Emitter } from '../base/events';
import { parseObject } from '../base/json';
import { until } from '../base/until';
import { type Action, type ActionResult, parseResult } from '../roster/actions';
import { parseWindowCards, type WindowCards } from '../roster/card';
import type { OtherWindows } from '../roster/inbox';
import { isRunning } from '../system/processes/running';
import type { Endpoint } from '../wire/endpoints';
import { dial, requestOnce } from '../wire/handshake';
import { limits } from '../wire/limits';
import { NoAnswer, readLines, toLine } from '../wire/lines';
import { notAnswering } from '../wire/liveness';
import { publishedWindows } from '../wire/publisher';

interface Peer {
  endpoint: Endpoint;
  socket?: Socket;
  /** The window's agents. Undefined until the window has answered, or has taken too long to. */
  known?: WindowCards;
}

const greeting = { purpose: 'control', attach: true } as const;

/** The user's other windows on this machine. Each sends its agents over its own socket as they change. */
export class Peers implements OtherWindows, Disposable {
  private readonly peers = new Map<number, Peer>();
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  private looking = Promise.resolve();
  private isDisposed = false;

  constructor(
    private readonly folder: string,
    private readonly pid = process.pid,
  ) {}

  /** The windows are sorted by name, so that each keeps its place over a reload. */
  list(): WindowCards[] {
    const known = [...this.peers.values()].flatMap((peer) => peer.known ?? []);
    return known.sort((a, b) => a.name.localeCompare(b.name) || a.pid - b.pid);
  }

  /** Looks for windows that have opened or closed. It never rejects. */
  look(): Promise<void> {
    this.looking = this.looking.then(async () => {
      const published = await publishedWindows(this.folder).catch(() => []);
      const open = published.filter(({ pid }) => pid !== this.pid && isRunning(pid));
      if (this.isDisposed) return;
      // A window that is connected is kept, even if a cleaner of temporary files has removed its endpoint file.
      for (const peer of this.peers.values())
        if (!peer.socket && !open.some(({ token }) => token === peer.endpoint.token)) this.forget(peer);
      for (const endpoint of open) if (!this.peers.has(endpoint.pid)) void this.follow(endpoint);
    });
    return this.looking;
  }

  async heardFromAll(): Promise<void> {
    await this.look();
    await until(() => [...this.peers.values()].every(({ known }) => known), 2 * limits.peerMs, 5);
  }

  async act(pid: number, action: Action): Promise<ActionResult> {
    const peer = this.peers.get(pid);
    if (!peer) throw new Error('That window has closed or reloaded.');
    const { endpoint } = peer;
    const failed = (outcome: string) => (cause: unknown) => {
      const isSilent = cause instanceof NoAnswer;
      if (isSilent) this.setTrouble(peer, 'silent');
      const why = isSilent
        ? notAnswering(endpoint.name)
        : `The window "${endpoint.name}" has closed or is reloading.`;
      throw new Error(`${why} ${outcome}`, { cause });
    };
    const link = await dial(endpoint, greeting, limits.peerMs).catch(failed('Nothing was done.'));
    const request = { type: 'act', action, expiresAt: Date.now() + limits.peerMs } as const;
    // An action that the other window has begun in time may take a few seconds more to end.
    const answer = await requestOnce(link, request, 3 * limits.peerMs).catch(
      failed('Look there for what came of it.'),
    );
    this.setTrouble(peer, undefined);
    if (typeof answer.error === 'string') throw new Error(answer.error);
    return parseResult(answer);
  }

  dispose(): void {
    this.isDisposed = true;
    for (const { socket } of this.peers.values()) socket?.destroy();
    this.peers.clear();
  }

  private async follow(endpoint: Endpoint): Promise<void> {
    const peer: Peer = { endpoint };
    this.peers.set(endpoint.pid, peer);
    const slow = setTimeout(() => {
      if (!peer.known) this.setTrouble(peer, 'silent');
    }, limits.peerMs).unref();
    const socket = await this.connect(peer);
    if (!socket) {
      clearTimeout(slow);
      return this.forget(peer);
    }
    peer.socket = socket;
    socket.on('close', () => {
      clearTimeout(slow);
      peer.socket = undefined;
      // A window of Termspan 0.1.0 ends the connection at once. It stays in the list, so that it is not asked again.
      if (peer.known?.trouble !== 'old') this.forget(peer);
    });
    readLines(socket, limits.replyBytes, { line: (line) => this.take(peer, line) });
    socket.write(toLine({ type: 'watch' }));
  }

  /** A frozen window answers as soon as it runs again, so the hello is left waiting, and repeated when it times out. */
  private async connect(peer: Peer): Promise<Socket | undefined> {
    while (this.holds(peer)) {
      try {
        const { socket } = await dial(peer.endpoint, greeting, limits.peerRetryMs);
        if (this.holds(peer)) return socket;
        socket.destroy();
      } catch (error) {
        if (!(error instanceof NoAnswer)) break;
      }
    }
    return undefined;
  }

  private take(peer: Peer, line: string): void {
    const known = parseWindowCards(parseObject(line) ?? {}, peer.endpoint.pid);
    if (!known) return this.setTrouble(peer, 'old');
    peer.known = known;
    this.changed.fire();
  }

  private setTrouble(peer: Peer, trouble: WindowCards['trouble']): void {
    const { pid, name } = peer.endpoint;
    if (peer.known?.trouble === trouble) return;
    peer.known = {
      pid,
      name,
      isFocused: false,
      isActive: false,
      focusedAt: 0,
      cards: [],
      ...peer.known,
      trouble,
    };
    this.changed.fire();
  }

  private holds(peer: Peer): boolean {
    return this.peers.get(peer.endpoint.pid) === peer;
  }

  private forget(peer: Peer): void {
    if (!this.holds(peer)) return;
    this.peers.delete(peer.endpoint.pid);
    this.changed.fire();
  }
}
