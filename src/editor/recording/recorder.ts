import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { withoutEscapes } from '../../base/text';
import { type ProgramReport, reportReader } from '../../terminals/program-reports';
import { onDidChangeSettings, setting } from '../settings/reader';
import type { Terminals, Tracked } from '../terminals';
import { pasteModeIn } from './escapes';
import { type Execution, Recording } from './recording';

type Reported = vscode.TerminalShellExecution;

/** Modes are looked for in this much of a chunk's end. */
const glanceChars = 16_384;
/** The last output may come just after the word that a command has ended. */
const drainMs = 500;
/** The editor holds a command back for up to five seconds if it misses the prompt. */
const startMs = 15_000;
const restartMs = 2_000;

export const isRecordingOn = (): boolean => setting('termspan.recordTerminals');

/** Follows every command that shell integration reports. */
export class Recorder implements vscode.Disposable {
  private readonly recordings = new WeakMap<Tracked, Recording>();
  private readonly expected = new WeakMap<Tracked, { execution: Execution; until: number }>();
  private readonly requested = new WeakMap<Execution, number>();
  private readonly followed = new WeakMap<Reported, { execution: Execution; drained: Promise<void> }>();
  private readonly heard = new vscode.EventEmitter<{ tracked: Tracked; reports: ProgramReport[] }>();
  /** Fires with the titles and states that a program writes, whether or not its output is kept. */
  readonly onDidSeeReports = this.heard.event;
  private readonly subscriptions: vscode.Disposable[];
  /** Whether the user's own commands are recorded. */
  on = isRecordingOn();

  constructor(terminals: Terminals) {
    this.subscriptions = [
      this.heard,
      vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
        const tracked = terminals.of(terminal);
        if (tracked) this.started(tracked, execution);
      }),
      vscode.window.onDidEndTerminalShellExecution(async ({ terminal, execution, exitCode }) => {
        const tracked = terminals.of(terminal);
        if (tracked) await this.ended(tracked, execution, exitCode);
      }),
      terminals.onDidRemove((tracked) => {
        const recording = this.of(tracked);
        if (recording.current) recording.end(recording.current, tracked.terminal.exitStatus?.code);
        recording.changed();
      }),
      onDidChangeSettings('termspan', () => {
        if (this.on === isRecordingOn()) return;
        this.on = isRecordingOn();
        if (!this.on) for (const tracked of terminals.list()) this.of(tracked).forget();
      }),
    ];
  }

  of(tracked: Tracked): Recording {
    const recording = this.recordings.get(tracked) ?? new Recording(!tracked.restored);
    this.recordings.set(tracked, recording);
    return recording;
  }

  /** Takes up an agent's own command, which must be read from before its start to catch a fast one's output. */
  expect(tracked: Tracked, reported: Reported, command: string): Execution {
    const execution = this.of(tracked).begin(command, true);
    this.expected.set(tracked, { execution, until: Date.now() + startMs });
    this.requested.set(execution, Date.now());
    this.follow(tracked, reported, execution);
    return execution;
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /**
   * The editor pairs a request with a start by the text on the screen, which it sometimes misreads.
   * So whatever starts next is taken for the expected command, under whichever name it comes.
   */
  private started(tracked: Tracked, reported: Reported): void {
    const [recording, expected] = [this.of(tracked), this.expected.get(tracked)];
    const followed = this.followed.get(reported);
    this.expected.delete(tracked);
    recording.bracketed = false;
    const own = expected && Date.now() < expected.until ? expected.execution : followed?.execution;
    const execution = own?.running ? own : recording.begin(this.on ? reported.commandLine.value : '', false);
    execution.joinedLate = !followed;
    if (followed) followed.execution = execution;
    else this.follow(tracked, reported, execution);
  }

  private async ended(tracked: Tracked, reported: Reported, exitCode: number | undefined): Promise<void> {
    const followed = this.followed.get(reported);
    if (!followed) return;
    const { execution, drained } = followed;
    if (!execution.own && this.on) execution.command = reported.commandLine.value.slice(0, 2_000);
    if (exitCode === undefined && this.mayRestart(tracked, execution)) {
      // Where the editor thinks that the line holds text, it sends Ctrl-C first, and reports that as a command.
      const again = { execution, until: Infinity };
      this.expected.set(tracked, again);
      await delay(restartMs);
      if (this.expected.get(tracked) !== again) return;
      this.expected.delete(tracked);
    }
    await Promise.race([drained, delay(drainMs)]);
    this.of(tracked).end(execution, exitCode);
  }

  /** Once only, and never after output, or the user's next command would be taken for the agent's. */
  private mayRestart(tracked: Tracked, execution: Execution): boolean {
    const recent = Date.now() - (this.requested.get(execution) ?? 0) < startMs;
    this.requested.delete(execution);
    return (
      recent && /^\s*(\^C)?\s*$/.test(withoutEscapes(String(this.of(tracked).outputOf(execution).bytes)))
    );
  }

  private follow(tracked: Tracked, reported: Reported, execution: Execution): void {
    const [recording, followed] = [this.of(tracked), { execution, drained: Promise.resolve() }];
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
