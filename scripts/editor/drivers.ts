import { createServer, type Socket } from 'node:net';
import type * as vscode from 'vscode';
import { parseObject } from '../../src/base/json';
import { readLines, toLine } from '../../src/wire/lines';

/** The extension host of one window, as the driver extension in it offers it. */
export class Driver {
  pid = 0;
  folder?: string;
  private sent = 0;
  private readonly waiting = new Map<unknown, (answer: { value?: unknown; error?: unknown }) => void>();

  constructor(readonly socket: Socket) {
    socket.on('error', () => undefined);
    socket.on('close', () =>
      this.waiting.forEach((settle) => settle({ error: 'The extension host has gone.' })),
    );
    readLines(socket, 2 ** 26, {
      line: (line) => {
        const { id, pid, folder, ...answer } = parseObject(line) ?? {};
        if (typeof folder === 'string') [this.pid, this.folder] = [Number(pid), folder];
        this.waiting.get(id)?.(answer);
        this.waiting.delete(id);
      },
    });
  }

  /** Runs a function in the extension host. It is sent as text, so it sees only its arguments. */
  run<Args extends unknown[], T>(
    job: (api: typeof vscode, ...args: Args) => T,
    ...args: Args
  ): Promise<Awaited<T>> {
    return new Promise((resolve, reject) => {
      if (this.socket.destroyed) throw new Error('The extension host has gone.');
      this.waiting.set(++this.sent, ({ value, error }) =>
        typeof error === 'string' ? reject(new Error(error)) : resolve(value as Awaited<T>),
      );
      this.socket.write(toLine({ id: this.sent, source: String(job), args }));
    });
  }
}

export function listenForDrivers(path: string): { drivers: Driver[]; close: () => void } {
  const drivers: Driver[] = [];
  const server = createServer((socket) => drivers.push(new Driver(socket))).listen(path);
  return { drivers, close: () => void server.close() };
}
