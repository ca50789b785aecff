import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { guarded } from '../settings';
import type { Terminals, Tracked } from '../terminals';
import { pasteModeIn, titlesIn } from './escapes';
import { type Execution, Recording } from './recording';

/** Titles and modes are looked for in this much of a chunk's end. */
const glanceChars = 16_384;
/** The last output may come just after the word that a command has ended. */
const drainMs = 500;

export const isRecordingOn = (): boolean => guarded('recordTerminals', false);

/** Follows every command that shell integration reports. */
export class Recorder implements vscode.Disposable {
  private readonly recordings = new WeakMap<Tracked, Recording>();
  private readonly followed = new WeakMap<
    vscode.TerminalShellExecution,
    { execution: Execution; drained: Promise<void> }
  >();
  private readonly heard = new vscode.EventEmitter<{ tracked: Tracked; titles: string[] }>();
  /** Fires with the titles that a program writes, whether or not its output is kept. */
  readonly onDidSeeTitles = this.heard.event;
  private readonly subscriptions: vscode.Disposable[];
  private on = isRecordingOn();

  constructor(terminals: Terminals) {
    this.subscriptions = [
      this.heard,
      vscode.window.onDidStartTerminalShellExecution(({ terminal, execution }) => {
        const tracked = terminals.of(terminal);
        if (tracked && !this.followed.has(execution)) this.follow(tracked, execution);
      }),
      vscode.window.onDidEndTerminalShellExecution(async ({ terminal, execution: reported, exitCode }) => {
        const [tracked, followed] = [terminals.of(terminal), this.followed.get(reported)];
        if (!tracked || !followed) return;
        if (!followed.execution.own && this.on)
          followed.execution.command = reported.commandLine.value.slice(0, 2_000);
        await Promise.race([followed.drained, delay(drainMs)]);
        this.of(tracked).end(followed.execution, exitCode);
      }),
      terminals.onDidRemove((tracked) => {
        const recording = this.of(tracked);
        if (recording.current) recording.end(recording.current, tracked.terminal.exitStatus?.code);
        recording.changed();
      }),
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (!change.affectsConfiguration('termspan.recordTerminals')) return;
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

  /** `command` is given for an agent's own, which must be followed at once to catch the output of a fast one. */
  follow(tracked: Tracked, reported: vscode.TerminalShellExecution, command?: string): Execution {
    const recording = this.of(tracked);
    const own = command !== undefined;
    const execution = recording.begin(command ?? (this.on ? reported.commandLine.value : ''), own);
    recording.bracketed = false;
    const drain = async (stream: AsyncIterable<string>): Promise<void> => {
      for await (const chunk of stream) {
        if (this.on || own) recording.append(execution, chunk);
        const output = chunk.slice(-glanceChars);
        recording.bracketed = pasteModeIn(output) ?? recording.bracketed;
        const titles = titlesIn(output);
        if (titles.length > 0) this.heard.fire({ tracked, titles });
      }
    };
    this.followed.set(reported, { execution, drained: drain(reported.read()).catch(() => undefined) });
    return execution;
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
