import { type Disposable, disposeAll, Emitter } from '../../base/events';
import { withoutEscapes } from '../../base/text';
import type { HostCommand } from '../host';
import { type ProgramReport, reportReader } from '../program-reports';
import type { Terminals, Tracked } from '../terminals';
import { type Execution, Recording } from './recording';

/** Modes are looked for in this much of a chunk's end. */
const glanceChars = 16_384;
/** The last output may come just after the word that a command has ended. */
const drainMs = 500;
/** The editor holds a command back for up to five seconds if it misses the prompt. */
const startMs = 15_000;
const restartMs = 2_000;

/** Whether the program last turned bracketed paste on or off, if it did either. */
function pasteModeIn(output: string): boolean | undefined {
  const at = output.lastIndexOf('\x1b[?2004');
  return at === -1 ? undefined : output[at + 7] === 'h';
}

/** Follows every command that shell integration reports. */
export class Recorder implements Disposable {
  private readonly recordings = new WeakMap<Tracked, Recording>();
  /** The agent's command that the next start in a terminal belongs to. */
  private readonly expected = new WeakMap<Tracked, { execution: Execution; until: number }>();
  /** When each agent's command was sent, until its first end. */
  private readonly requested = new WeakMap<Execution, number>();
  private readonly followed = new WeakMap<HostCommand, { execution: Execution; drained: Promise<void> }>();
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
      host.onDidStartCommand(({ terminal, execution }) => {
        const tracked = terminals.of(terminal);
        if (tracked) this.started(tracked, execution);
      }),
      host.onDidEndCommand(async ({ terminal, execution, exitCode }) => {
        const tracked = terminals.of(terminal);
        if (tracked) await this.ended(tracked, execution, exitCode);
      }),
      terminals.onDidRemove((tracked) => {
        const recording = this.of(tracked);
        if (recording.current) recording.end(recording.current, tracked.terminal.exitStatus?.code);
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

  /** Takes up an agent's own command, which must be read from before its start to catch a fast one's output. */
  expect(tracked: Tracked, reported: HostCommand, command: string): Execution {
    const execution = this.of(tracked).begin(command, true);
    this.expected.set(tracked, { execution, until: this.terminals.clock.now() + startMs });
    this.requested.set(execution, this.terminals.clock.now());
    this.follow(tracked, reported, execution);
    return execution;
  }

  dispose(): void {
    disposeAll(this.subscriptions);
  }

  /**
   * Shell integration pairs `executeCommand` with a start by the text on the screen, which it sometimes misreads.
   * So whatever starts next is taken for the expected command, under whichever name it comes.
   */
  private started(tracked: Tracked, reported: HostCommand): void {
    const recording = this.of(tracked);
    const expected = this.expected.get(tracked);
    const followed = this.followed.get(reported);
    this.expected.delete(tracked);
    recording.bracketed = false;
    const own =
      expected && this.terminals.clock.now() < expected.until ? expected.execution : followed?.execution;
    const execution = own?.running ? own : recording.begin(this.on ? reported.commandLine.value : '', false);
    execution.joinedLate = !followed;
    if (followed) followed.execution = execution;
    else this.follow(tracked, reported, execution);
  }

  private async ended(tracked: Tracked, reported: HostCommand, exitCode: number | undefined): Promise<void> {
    const followed = this.followed.get(reported);
    if (!followed) return;
    const { execution, drained } = followed;
    if (!execution.own && this.on) execution.command = reported.commandLine.value.slice(0, 2_000);
    if (exitCode === undefined && this.mayRestart(tracked, execution)) {
      // Where the editor thinks that the line holds text, it sends Ctrl-C first, and reports that as a command.
      const again = { execution, until: Infinity };
      this.expected.set(tracked, again);
      await this.terminals.clock.sleep(restartMs);
      if (this.expected.get(tracked) !== again) return;
      this.expected.delete(tracked);
    }
    await Promise.race([drained, this.terminals.clock.sleep(drainMs)]);
    this.of(tracked).end(execution, exitCode);
  }

  /** Once only, and never after output, or the user's next command would be taken for the agent's. */
  private mayRestart(tracked: Tracked, execution: Execution): boolean {
    const recent = this.terminals.clock.now() - (this.requested.get(execution) ?? 0) < startMs;
    this.requested.delete(execution);
    return (
      recent && /^\s*(\^C)?\s*$/.test(withoutEscapes(String(this.of(tracked).outputOf(execution).bytes)))
    );
  }

  private follow(tracked: Tracked, reported: HostCommand, execution: Execution): void {
    const recording = this.of(tracked);
    const followed = { execution, drained: Promise.resolve() };
    const reportsIn = reportReader();
    const drain = async (stream: AsyncIterable<string>): Promise<void> => {
      for await (const chunk of stream) {
        if (this.on || followed.execution.own) recording.append(followed.execution, chunk);
        recording.bracketed = pasteModeIn(chunk.slice(-glanceChars)) ?? recording.bracketed;
        const reports = reportsIn(chunk);
        if (reports.length > 0) this.heard.fire({ tracked, reports });
      }
    };
    followed.drained = drain(reported.read()).catch(() => undefined);
    this.followed.set(reported, followed);
  }
}
