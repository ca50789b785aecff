import { type Disposable, disposeAll, Emitter } from '../../base/events';
import type { HostCommand, HostTerminal } from '../host';
import { type ProgramReport, reportReader } from '../program-reports';
import type { Terminals, Tracked } from '../terminals';
import { maxCommandChars, Recording } from './recording';

/** Only this much of a chunk's end is searched for a change of the paste mode. */
const pasteModeChars = 16_384;
/** How long to wait for a command's last output, which may come just after the event for its end. */
const drainMs = 500;

/** Takes the output of one command that shell integration reports. */
export interface Sink {
  data(text: string): void;
  /** Is called once all of the command's output has been passed to `data`. */
  ended(exitCode: number | undefined): void;
}

/** Is called with the line of each command that starts, and returns the sink for its output. */
export type Diversion = (line: string) => Sink;

/** Whether the program last turned bracketed paste on or off, if it did either. */
function pasteModeIn(output: string): boolean | undefined {
  const at = output.lastIndexOf('\x1b[?2004');
  return at === -1 ? undefined : output[at + 7] === 'h';
}

/** Records the commands that shell integration reports, in one `Recording` for each terminal. */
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
        // At a reload the terminal and its command go on. Otherwise the command ends with no exit code: the
        // shell's own code is not the command's, and is 0 after a signal.
        if (recording.current && !host.isClosedByShutdown(tracked.terminal))
          recording.end(recording.current, undefined);
        recording.changed();
      }),
    ];
  }

  turn(on: boolean): void {
    this.on = on;
    if (!on) for (const tracked of this.terminals.list()) this.of(tracked).forgetUserCommands();
  }

  of(tracked: Tracked): Recording {
    const recording = this.recordings.get(tracked) ?? new Recording(!tracked.restored, this.terminals.clock);
    this.recordings.set(tracked, recording);
    return recording;
  }

  /**
   * Sends the output of commands in this terminal to one of our runs, instead of recording them as the user's,
   * until the result is disposed.
   */
  divert(terminal: HostTerminal, diversion: Diversion): Disposable {
    this.diversions.set(terminal, diversion);
    return {
      dispose: () => {
        if (this.diversions.get(terminal) === diversion) this.diversions.delete(terminal);
      },
    };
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
        recording.bracketed = pasteModeIn(chunk.slice(-pasteModeChars)) ?? recording.bracketed;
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
      data: (text) => {
        if (this.on) recording.append(execution, text);
      },
      ended: (exitCode) => {
        if (this.on) execution.command = reported.commandLine.value.slice(0, maxCommandChars);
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
