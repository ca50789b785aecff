import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import crossSpawn from 'cross-spawn';
import type { Clock } from '../../base/clock';
import { parseObject } from '../../base/json';
import { isWindows } from '../../system/platform';
import { type ProcessTree, processTreeOf } from '../../system/process-tree';
import { findProgram } from '../../system/programs';
import type { Link } from '../../wire/handshake';
import { readLines, toLine } from '../../wire/lines';
import { Liveness, notAnswering } from '../../wire/liveness';
import type { TransportConfig } from '../requests';
import { serverLimits } from '../server-limits';

/** Node's type for spawn knows which streams a child has, and cross-spawn's does not. */
const spawnThroughCmd = crossSpawn as unknown as typeof spawn;

/** A transport with one JSON message a line, over streams that are already open. Other lines are ignored. */
export class StreamTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the transport closed, if that is known. */
  reason = '';
  /** How many messages have been sent. */
  sent = 0;
  /** How many messages had been sent when the first one came back. */
  sentUnanswered?: number;
  private started = false;
  // The MCP SDK 2.6.0 recognises a stdio transport by the properties `stderr` and `pid`. Only on such a transport
  // does it take silence after its probe to mean an older server.
  readonly stderr = null;
  pid?: number;

  constructor(
    protected readonly input: Readable,
    protected readonly output: Writable,
  ) {
    this.pid = undefined;
    output.on('error', () => undefined);
  }

  async start(): Promise<void> {
    if (this.started) return;
    this.started = true;
    readLines(this.input, serverLimits.messageBytes, {
      line: (line) => {
        const message = parseObject(line);
        if (message?.jsonrpc !== '2.0') return;
        if ('id' in message) this.sentUnanswered ??= this.sent;
        this.onmessage?.(message as JSONRPCMessage);
      },
      overflow: () => {
        this.reason = 'It sent a message larger than 16 MiB.';
        void this.close();
      },
    });
    // Under a flood, Node would read on for megabytes before a cancellation got its turn.
    this.input.on('data', () => {
      this.input.pause();
      setImmediate(() => this.input.resume());
    });
    void this.ending().then(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.sent++;
    this.output.write(toLine(message));
  }

  async close(): Promise<void> {
    this.output.end();
    this.input.destroy();
  }

  protected ending(): Promise<unknown> {
    return new Promise((resolve) => this.input.on('close', resolve));
  }
}

/** The editor's window, for the length of one command. It closes if the window stops answering. */
export class WindowTransport extends StreamTransport {
  constructor({ socket, endpoint }: Link, clock?: Pick<Clock, 'sleep'>) {
    super(socket, socket);
    const silent = (): void => {
      this.reason = notAnswering(endpoint.name);
      void this.close();
    };
    new Liveness(socket, { isWaiting: () => true, silent }, clock).expectAnswer();
  }
}

const graceMs = 200;

/** A stdio server, started once, in a process group that never outlives us. */
export class ProcessTransport extends StreamTransport {
  private readonly exited: Promise<unknown>;
  private readonly tree: ProcessTree;

  static async open({
    command,
    args,
    env,
    cwd,
  }: Extract<TransportConfig, { kind: 'stdio' }>): Promise<ProcessTransport> {
    const program = (isWindows && findProgram(command, env.PATH ?? env.Path)) || command;
    // On Windows, npx and similar programs are .cmd files, which cross-spawn can start and Node cannot. Other
    // programs use Node's spawn, because cross-spawn 7.1 would hand a missing program to cmd.exe, and report it
    // only after the start.
    const start = /\.(cmd|bat)$/i.test(program) ? spawnThroughCmd : spawn;
    const child = start(program, args, { env, cwd, detached: !isWindows, windowsHide: true });
    await once(child, 'spawn').catch((error: unknown) => {
      throw new Error(
        `"${command}" could not be started in ${cwd} (${String(error)}). Check the command and the folder`,
      );
    });
    return new ProcessTransport(child);
  }

  private constructor(child: ChildProcess & { stdin: Writable; stdout: Readable; stderr: Readable }) {
    super(child.stdout, child.stdin);
    this.pid = child.pid;
    let tail = '';
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      tail = (tail + text).slice(-serverLimits.stderrChars);
    });
    this.tree = processTreeOf(child);
    // For a .cmd file that is missing, cross-spawn 7.1 emits 'error' in place of 'exit'.
    const closed = once(child, 'close').catch(() => undefined);
    const exited = once(child, 'exit').catch(() => undefined);
    this.exited = exited.then(async () => {
      // A process that the server started may hold the pipes open, so the wait for them to close is limited.
      await Promise.race([closed, delay(graceMs)]);
      this.tree.end();
      const how = child.signalCode
        ? `was ended by ${child.signalCode}`
        : `exited with status ${child.exitCode}`;
      this.reason ||= `It ${how}.${tail.trim() ? ` The end of its stderr:\n${tail.trimEnd()}` : ''}`;
    });
  }

  override async close(): Promise<void> {
    this.output.end();
    await Promise.race([this.exited, delay(serverLimits.exitMs, undefined, { ref: false })]);
    this.tree.end();
    await Promise.race([
      Promise.all([this.exited, this.tree.ended]),
      delay(25 * graceMs, undefined, { ref: false }),
    ]);
  }

  protected override ending(): Promise<unknown> {
    return this.exited;
  }
}
