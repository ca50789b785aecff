import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import { type JsonObject, parseObject } from '../../base/json';
import { isWindows } from '../../system/platform';
import { type ProcessTree, processTreeOf } from '../../system/process-tree';
import { cancelled, type Channel, type CommandRequest, type ServerSpec, restartAdvice } from '../requests';
import { exitCodes, Failure } from '../../base/failure';
import { withDeadline } from '../deadline';
import { serverLimits } from '../server-limits';
import type { FromSession, ToSession, Work } from './messages';

/** Closing waits for a token refresh that is under way, and then for the server to end. */
const closeMs = serverLimits.auxiliaryMs + 10_000;
/** An update can remove the program or the script that an older daemon starts. */
const afterUpdate = 'If Termspan, Node or the editor has been updated, run "termspan daemon/stop" first.';

export interface ProcessOptions {
  /** The folder of the built command. */
  dist?: string;
  heapMiB?: number;
  stuckMs?: number;
  onEnded?: () => void;
}

interface PendingCommand {
  channel: Channel;
  resolve(json: string): void;
  reject(failure: Failure): void;
}

/**
 * A session that runs in a process of its own. All that a server sends is parsed and validated there, so
 * a server that exhausts its memory or keeps it busy harms no other session.
 */
export class SessionProcess {
  /** Why the session can no longer be used. */
  ended?: string;
  /** What was agreed with the server at connect. */
  details: JsonObject;
  private readonly options: Required<ProcessOptions>;
  private readonly commands = new Map<number, PendingCommand>();
  private nextId = 0;
  private running?: { child: ChildProcess; tree: ProcessTree };
  private exited: Promise<void> = Promise.resolve();
  private closing?: Promise<void>;
  private stuckTimer?: NodeJS.Timeout;

  constructor(
    readonly spec: ServerSpec,
    { dist = __dirname, ...options }: ProcessOptions = {},
  ) {
    const { heapMiB, stuckMs } = serverLimits;
    this.options = { dist, heapMiB, stuckMs, onEnded: () => undefined, ...options };
    this.details = { transport: spec.reach.kind };
  }

  async connect(channel: Channel, timeoutMs: number): Promise<void> {
    const { spec } = this;
    const late = new Failure(
      exitCodes.noConnection,
      `Could not connect to "${spec.name}": no answer came in ${timeoutMs / 1000} seconds. Raise --timeout.`,
    );
    const probeMs = spec.reach.kind === 'stdio' ? serverLimits.probeMs : 0;
    try {
      // The session may have been closed while it waited for the previous server of its name to end.
      if (this.ended) throw new Failure(exitCodes.noConnection, this.ended);
      this.start();
      const json = await withDeadline(timeoutMs + serverLimits.startMs + probeMs, late, channel, (watched) =>
        this.command({ type: 'connect', spec, timeoutMs }, watched),
      );
      this.details = parseObject(json) ?? {};
    } catch (error) {
      this.end(`The session "${spec.name}" did not connect: ${Failure.messageOf(error)}`);
      await this.close();
      throw error;
    }
  }

  /** Gives the result as JSON text. */
  async perform(request: CommandRequest, channel: Channel): Promise<string> {
    if (this.ended) throw new Failure(exitCodes.noConnection, `${this.ended}\n${restartAdvice}`);
    return this.command({ type: 'perform', request }, channel);
  }

  close(): Promise<void> {
    this.end(`The session "${this.spec.name}" was disconnected.`);
    this.closing ??= this.shutDown();
    return this.closing;
  }

  private async shutDown(): Promise<void> {
    this.sendUrgent({ type: 'close' });
    const timer = setTimeout(() => this.running?.tree.end(), closeMs);
    await this.exited;
    clearTimeout(timer);
  }

  private start(): void {
    const { dist, heapMiB } = this.options;
    const args = [`--max-old-space-size=${heapMiB}`, join(dist, 'termspan.js'), 'daemon/session'];
    const child = spawn(process.execPath, args, {
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
      detached: !isWindows,
      windowsHide: true,
    });
    this.running = { child, tree: processTreeOf(child) };
    child.on('message', (message: FromSession) => this.receive(message));
    this.exited = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(`could not start (${error.message}). ${afterUpdate}`));
      child.on('exit', (status, signal) => resolve(describeExit(status, signal, heapMiB)));
    }).then((how) => this.onExit(how));
  }

  private command(work: Work, channel: Channel): Promise<string> {
    const id = this.nextId++;
    const cancel = (): void => {
      this.sendUrgent({ type: 'cancel', id });
      this.commands.get(id)?.reject(cancelled());
    };
    return new Promise<string>((resolve, reject) => {
      this.commands.set(id, { channel, resolve, reject });
      if (channel.signal.aborted) return cancel();
      channel.signal.addEventListener('abort', cancel);
      this.send({ ...work, id });
    }).finally(() => {
      this.commands.delete(id);
      channel.signal.removeEventListener('abort', cancel);
    });
  }

  private receive(message: FromSession): void {
    if (message.type === 'heard') {
      clearTimeout(this.stuckTimer);
      this.stuckTimer = undefined;
    } else if (message.type === 'ended') {
      this.end(message.why);
      void this.close();
    } else {
      const command = this.commands.get(message.id);
      if (command) this.passOn(message, command);
    }
  }

  private passOn(message: Extract<FromSession, { id: number }>, command: PendingCommand): void {
    const { channel } = command;
    switch (message.type) {
      case 'progress':
        return channel.progress(message.progress);
      case 'event':
        return channel.emit(message.event);
      case 'warning':
        return channel.warn(message.text);
      case 'authorize':
        return channel.authorize(message.url);
      case 'done':
        return command.resolve(message.json);
      case 'failed':
        return command.reject(new Failure(message.status, message.message, message.serverError));
      case 'ask':
        void channel
          .ask(this.spec.name, message.params)
          .catch(() => ({ action: 'cancel' as const }))
          .then((answer) => this.send({ type: 'answer', question: message.question, answer }));
    }
  }

  private send(message: ToSession): void {
    // A failure to send is ignored, because an 'exit' event follows and is handled.
    if (this.running?.child.connected) this.running.child.send(message, () => undefined);
  }

  /** Sends a message that the process must acknowledge at once. A process that does not is stuck, and is ended. */
  private sendUrgent(message: ToSession): void {
    if (!this.running) return;
    this.send(message);
    this.stuckTimer ??= setTimeout(() => {
      this.end(`The session "${this.spec.name}" was ended, because what its server sent kept it busy.`);
      this.running?.tree.end();
    }, this.options.stuckMs);
  }

  private onExit(how: string): void {
    clearTimeout(this.stuckTimer);
    this.running?.tree.end();
    this.running = undefined;
    this.end(`The process of the session "${this.spec.name}" ${how}`);
    const message = `${this.ended}\nNothing was repeated. ${restartAdvice}`;
    for (const command of this.commands.values())
      command.reject(new Failure(exitCodes.noConnection, message));
  }

  private end(why: string): void {
    if (this.ended) return;
    this.ended = why;
    this.options.onEnded();
  }
}

function describeExit(status: number | null, signal: string | null, heapMiB: number): string {
  // Node aborts when its heap is full. Windows has no signals, and reports that as status 134.
  if (signal === 'SIGABRT' || status === 134)
    return `has ended, because what its server sent took more than ${heapMiB} MiB of memory.`;
  if (signal) return `was ended by ${signal}.`;
  return `exited with status ${status}. ${afterUpdate}`;
}
