import { createHash, timingSafeEqual } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { messageOf } from '../base/errors';
import { type JsonObject, parseObject } from '../base/json';
import { isWindows } from '../system/platform';
import { limits } from './limits';
import { readOneLine, toLine } from './lines';

/** How a `Listener` checks a connection, and who serves it afterwards. */
export interface Admission {
  token: string;
  /** Throws unless the process at the other end is `pid`. */
  verify?(socket: Socket, pid: number): void | Promise<void>;
  /** Takes over an admitted socket, and answers its hello. If this throws, the connection is refused. */
  serve(socket: Socket, pid: number, hello: JsonObject): Promise<void>;
  refused?(reason: string): void;
}

/** A private socket that hands on only the connections whose hello checks out. */
export class Listener {
  private readonly sockets = new Set<Socket>();
  private server?: Server;

  constructor(private readonly admission: Admission) {}

  get connections(): number {
    return this.sockets.size;
  }

  get isListening(): boolean {
    return this.server?.listening ?? false;
  }

  /** Calling it again, after the socket's file was removed, keeps the live connections. */
  async listen(path: string): Promise<void> {
    this.server?.close();
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      void this.accept(socket);
    });
    this.server = server;
    await new Promise<void>((resolve, reject) => server.on('error', reject).listen(path, resolve));
    if (!isWindows) chmodSync(path, 0o600);
  }

  stopListening(): void {
    this.server?.close();
    this.server = undefined;
  }

  /** Stops using a socket whose path another process has taken. Closing it would remove that process's file. */
  abandon(): void {
    this.server?.unref();
    this.server = undefined;
  }

  close(): void {
    this.stopListening();
    for (const socket of this.sockets) socket.destroy();
  }

  private async accept(socket: Socket): Promise<void> {
    socket.on('error', () => socket.destroy());
    try {
      if (this.sockets.size >= limits.connections) {
        throw new Error(`it already has ${limits.connections} connections; close some agents`);
      }
      this.sockets.add(socket);
      socket.on('close', () => this.sockets.delete(socket));
      const hello = parseObject(await readOneLine(socket, limits.helloBytes, limits.helloMs));
      if (hello?.version !== 1) throw new Error('the first line must be a hello of version 1');
      if (typeof hello.token !== 'string' || !sameToken(hello.token, this.admission.token)) {
        throw new Error('the token is wrong');
      }
      if (typeof hello.pid !== 'number' || !Number.isSafeInteger(hello.pid) || hello.pid < 1) {
        throw new Error('the hello names no pid');
      }
      await this.admission.verify?.(socket, hello.pid);
      await this.admission.serve(socket, hello.pid, hello);
    } catch (error) {
      this.admission.refused?.(messageOf(error));
      socket.end(toLine({ version: 1, error: messageOf(error) }));
      // Closing with the hello still unread would reset the connection before the client has read the reason.
      socket.resume();
      setTimeout(() => socket.destroy(), 100).unref();
    }
  }
}

function sameToken(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
