import { type Disposable, disposeAll, Emitter } from '../../base/events';
import type { HostCommand, HostTerminal } from '../host';
import { type ProgramReport, reportReader } from '../program-reports';
import type { Terminals, Tracked } from '../terminals';
import { Recording } from './recording';

/** Modes are looked for in this much of a chunk's end. */
const glanceChars = 16_384;
/** The last output may come just after the word that a command has ended. */
const drainMs = 500;

/** Takes the output of one command that shell integration reports. */
export interface Sink {
  data(text: string): void;
  /** All of its output has been given. */
  ended(exitCode: number | undefined): void;
}

/** Is told the line of each command that starts, and says where its output goes. */
export type Diversion = (line: string) => Sink;

/** Whether the program last turned bracketed paste on or off, if it did either. */
function pasteModeIn(output: string): boolean | undefined {
  const at = output.lastIndexOf('\x1b[?2004');
  return at === -1 ? undefined : output[at + 7] === 'h';
}

/** Follows every command that shell integration reports. */
export class Recorder implements Disposable {
  private readonly recordings = new WeakMap<Tracked, Recording>();
  private readonly diversions = new WeakMap<HostTerminal, Diversion>();
  private readonly followed = new WeakMap<HostCommand, { sink: Sink; drained: Promise<void> }>();
  private readonly heard = new Emitter<{ tracked: Tracked; reports: ProgramReport[] }>();
  /** Fires with the titles and states that a program writes, whether or not its output is kept. */
  readonly onDidSeeReports = this.heard.event;
  private readonly subscriptions: Disposable[];

  /** `on` says whether the user's own commands are recorded. */
  constructor(
    private readonly terminals: Terminals,
    public on: boolean,
  ) {
    const { host } = terminals;
    this.subscriptions = [
      host.onDidStartCommand(({ terminal, execution }) => this.started(terminal, execution)),
      host.onDidEndCommand(({ execution, exitCode }) => this.ended(execution, exitCode)),
      terminals.onDidRemove((tracked) => {
        const recording = this.of(tracked);
        // At a reload the terminal and its command go on. Otherwise the shell's own exit code is not the
        // command's, and is 0 after a signal.
        if (recording.current && !host.isClosedByShutdown(tracked.terminal))
          recording.end(recording.current, undefined);
        recording.changed();
      }),
    ];
  }

  turn(on: boolean): void {
    this.on = on;
    if (!on) for (const tracked of this.terminals.list()) this.of(tracked).forgetUsers();
  }

  of(tracked: Tracked): Recording {
    const recording = this.recordings.get(tracked) ?? new Recording(!tracked.restored, this.terminals.clock);
    this.recordings.set(tracked, recording);
    return recording;
  }

  /** Until this is disposed, what starts in the terminal is part of one of our runs, and no command of the user's. */
  divert(terminal: HostTerminal, diversion: Diversion): Disposable {
    this.diversions.set(terminal, diversion);
    return { dispose: () => this.diversions.get(terminal) === diversion && this.diversions.delete(terminal) };
  }

  dispose(): void {
    disposeAll(this.subscriptions);
  }

  private started(terminal: HostTerminal, reported: HostCommand): void {
    const sink =
      this.diversions.get(terminal)?.(reported.commandLine.value) ?? this.record(terminal, reported);
    if (!sink) return;
    const reportsIn = reportReader();
    const drain = async (stream: AsyncIterable<string>): Promise<void> => {
      for await (const chunk of stream) {
        sink.data(chunk);
        const tracked = this.terminals.of(terminal);
        if (!tracked) continue;
        const recording = this.of(tracked);
        recording.bracketed = pasteModeIn(chunk.slice(-glanceChars)) ?? recording.bracketed;
        const reports = reportsIn(chunk);
        if (reports.length > 0) this.heard.fire({ tracked, reports });
      }
    };
    this.followed.set(reported, { sink, drained: drain(reported.read()).catch(() => undefined) });
  }

  private record(terminal: HostTerminal, reported: HostCommand): Sink | undefined {
    const tracked = this.terminals.of(terminal);
    if (!tracked) return undefined;
    const recording = this.of(tracked);
    const execution = recording.begin(this.on ? reported.commandLine.value : '', false);
    execution.joinedLate = true;
    recording.bracketed = false;
    return {
      data: (text) => this.on && recording.append(execution, text),
      ended: (exitCode) => {
        if (this.on) execution.command = reported.commandLine.value.slice(0, 2_000);
        recording.end(execution, exitCode);
      },
    };
  }

  private async ended(reported: HostCommand, exitCode: number | undefined): Promise<void> {
    const followed = this.followed.get(reported);
    if (!followed) return;
    await Promise.race([followed.drained, this.terminals.clock.sleep(drainMs)]);
    followed.sink.ended(exitCode);
  }
}
