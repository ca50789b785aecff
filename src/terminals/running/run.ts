import type { Disposable } from '../../base/events';
import { Pause } from '../../base/pause';
import { until } from '../../base/until';
import { watchFolder } from '../../system/files';
import { foregroundOf } from '../../system/processes/foreground';
import { isRunning } from '../../system/processes/running';
import { writeToTty } from '../../system/tty';
import type { HostTerminal } from '../host';
import type { Recorder, Sink } from '../recording/recorder';
import { type Route, runsWithoutSubshell } from '../script/job';
import { Frame, readyMark, streamClosing, streamOpening } from '../script/marks';
import { OutputFile } from '../script/output-file';
import type { RunFolder } from '../script/run-folder';
import type { Terminals, Tracked } from '../terminals';

/** How long a shell may take to start on the line that it was given. */
const beginMs = 10_000;
/** How long the editor may take to pass on the script's opening. */
const confirmMs = 5_000;
/** How long a shell's own integration may take to report the line. The user's hooks may have replaced it. */
const reportMs = 300;
/** How long to wait for the last output. After a flood of output, the editor can be this far behind. */
const lastOutputMs = 60_000;
const pollMs = 200;
/** A script whose shell has had the foreground back for this long was broken off. */
const abandonedMs = 1_500;

/** How a run ended. `left` means that it goes on, and that this window no longer follows its folder. */
export type Ending = { exitCode?: number } | 'left';

interface Hooks {
  /** Is called at each poll while the script runs. */
  meanwhile?(): Promise<void>;
  /** Is called once the script has ended, while its last output is still on its way. */
  atEnd?(): Promise<void>;
}

/** The shell was given its line, and did not run it. */
export class LineNotTaken extends Error {}

/**
 * One script in an editor's terminal, from its typed line to its end. The script's progress is read from the
 * files of its folder. Its output comes through the *stream* that VS Code opens when shell integration reports
 * a command, or through a file if no stream opens.
 */
export class Run {
  route?: Route;
  /** Some of the output was not passed on. */
  hasGap = false;
  /**
   * The terminal's tty, while we count on the shell's own integration to open the stream. If it does not,
   * `release` writes the opening sequences to this tty itself.
   */
  unopenedTty?: string;
  /** Is called with the command's output. */
  onOutput: (text: string) => void = () => undefined;
  /** Is called when the editor has passed on all of the output. */
  onStreamEnd: (exitCode: number | undefined) => void = () => undefined;
  private readonly frame: Frame;
  private readonly diversion: Disposable;
  private readonly pause: Pause;
  /** The sink of the editor's current stream, if one is open. */
  private stream?: Sink;
  /** The editor has been seen to pass on this script's output. */
  private isStreamConfirmed = false;
  private hasLeft = false;

  /** With `route`, the run is one that began before a reload. */
  constructor(
    private readonly terminal: HostTerminal,
    readonly folder: RunFolder,
    private readonly parts: { terminals: Terminals; recorder: Recorder },
    route?: Route,
  ) {
    this.route = route;
    this.pause = new Pause(parts.terminals.clock);
    this.frame = new Frame(folder.id, route !== undefined);
    this.diversion = parts.recorder.divert(terminal, (line) => this.streamBegan(line));
  }

  get isStreaming(): boolean {
    return this.stream !== undefined;
  }

  /**
   * Resolves once the shell is running the script. Otherwise it removes the script, so that the typed line can
   * no longer run anything, and throws. `remind` is called now and then during the wait.
   */
  async begun(signal: AbortSignal, remind?: () => void): Promise<void> {
    const { clock } = this.parts.terminals;
    const end = clock.now() + beginMs;
    for (let polls = 0; !signal.aborted && !this.terminal.exitStatus && clock.now() < end; polls++) {
      if (this.isStreamConfirmed || (polls > 0 && (await this.folder.has('began')))) return;
      if (polls % 3 === 2) remind?.();
      await this.pause.wait(pollMs);
    }
    await this.discard();
    signal.throwIfAborted();
    if (this.terminal.exitStatus) throw new Error('The terminal closed, so nothing was run.');
    throw new LineNotTaken(
      'The shell did not take the line that was typed, so nothing was run. Look at it with read_terminal.',
    );
  }

  /**
   * Holds the command back until the editor is passing on its output, since the editor drops what comes
   * before that. If it never does, the output is piped. `beforeGo` is called just before the command starts.
   */
  async release(beforeGo: (route: Route) => void): Promise<void> {
    const { clock } = this.parts.terminals;
    let readyAt = Infinity;
    for (let polls = 1; ; polls++) {
      // The editor may report the line long before the script is ready, as when direnv is slow.
      if (readyAt === Infinity && (await this.folder.has('ready'))) readyAt = clock.now();
      if (this.terminal.exitStatus || this.hasLeft) return;
      if (readyAt < Infinity && (this.isStreamConfirmed || clock.now() >= readyAt + confirmMs)) break;
      if (await this.folder.ending()) return;
      const tty = this.unopenedTty;
      if (tty && !this.isStreamConfirmed && clock.now() > readyAt + reportMs) {
        this.unopenedTty = undefined;
        await writeToTty(tty, streamOpening() + readyMark(this.folder.id));
      }
      await this.pause.wait(this.isStreamConfirmed ? Math.min(polls, pollMs) : pollMs);
    }
    this.route = this.isStreamConfirmed ? 'stream' : 'pipe';
    if (this.route === 'pipe') this.frame.phase = 'inside';
    beforeGo(this.route);
    const isReleased =
      (await this.folder.release(this.route)) || this.hasLeft || (await this.folder.ending());
    if (!isReleased) throw new Error('The shell stopped answering just before the start.');
  }

  /** Waits for the end. `shellPid` is the shell that runs the script. */
  async follow(tracked: Tracked, shellPid: number, hooks: Hooks = {}): Promise<Ending> {
    this.pause.reset();
    const watcher = watchFolder(this.folder.path, (name) => {
      if (name === 'done') this.pause.cut();
    });
    return this.pollUntilEnd(tracked, shellPid, hooks).finally(() => watcher?.close());
  }

  /** Stops following the folder. Output that the editor is passing on still arrives. */
  leave(): void {
    this.hasLeft = true;
    this.diversion.dispose();
    this.pause.cut();
  }

  async discard(): Promise<void> {
    this.leave();
    await this.folder.remove();
  }

  private async pollUntilEnd(tracked: Tracked, shellPid: number, hooks: Hooks): Promise<Ending> {
    const { host, clock } = this.parts.terminals;
    const file = this.route === 'pipe' ? new OutputFile(this.folder.pathOf('output')) : undefined;
    let activeAt = clock.now();
    let hasReopened = false;
    for (let polls = 0; !this.hasLeft; polls++) {
      if (this.frame.phase === 'after') await until(() => this.folder.has('done'), pollMs, 1, clock);
      const ending = await this.folder.ending();
      if (file) this.take(await file.read());
      if (ending) {
        await Promise.all([this.lastOutput(file), hooks.atEnd?.()]);
        if (hasReopened && this.stream && tracked.tty) await writeToTty(tracked.tty, streamClosing);
        return this.hasLeft ? 'left' : ending;
      }
      if (this.terminal.exitStatus || !isRunning(shellPid))
        return host.isClosedByShutdown(this.terminal) ? 'left' : {};
      if (polls > 0) {
        if (await this.isScriptActive(tracked, shellPid)) activeAt = clock.now();
        if (clock.now() - activeAt > abandonedMs) return {};
        await file?.limit();
        await hooks.meanwhile?.();
      }
      // Open the stream again if it has ended early. A reload ends it, and so does a shell inside the command
      // that reports its own prompt.
      if (this.route === 'stream' && !this.stream && this.frame.phase !== 'after' && polls % 5 === 0) {
        this.hasGap = true;
        hasReopened = tracked.tty !== undefined && (await writeToTty(tracked.tty, streamOpening()));
      }
      if (this.frame.phase !== 'after' || polls > 0) await this.pause.wait(pollMs);
    }
    return 'left';
  }

  private streamBegan(line: string): Sink {
    const stream: Sink = {
      data: (text) => {
        if (this.route === 'stream') this.take(text);
        else if (text.includes(readyMark(this.folder.id))) this.confirmStream();
      },
      ended: () => {
        if (this.stream !== stream) return;
        this.stream = undefined;
        this.onStreamEnd(this.frame.exitCode);
        this.pause.cut();
      },
    };
    this.stream = stream;
    // The run's id in the reported line confirms the stream at once. VS Code reads that line from the screen
    // and can get it wrong, and then the ready mark confirms it, about 50 ms later. If the script reports a
    // start of its own, only that last start counts, since VS Code can drop output that comes together with a
    // start.
    if (line.includes(this.unopenedTty ? this.folder.id : `begin ${this.folder.id}`)) this.confirmStream();
    return stream;
  }

  private confirmStream(): void {
    this.isStreamConfirmed = true;
    this.pause.cut();
  }

  private take(text: string): void {
    const output = this.frame.take(text);
    if (output) this.onOutput(output);
    if (this.frame.phase === 'after') this.pause.cut();
  }

  private async lastOutput(file: OutputFile | undefined): Promise<void> {
    const { clock } = this.parts.terminals;
    const isWhole = async (): Promise<boolean> => {
      if (file) this.take(await file.read());
      return (
        this.frame.phase === 'after' || this.hasLeft || (!file && !this.stream) || !!this.terminal.exitStatus
      );
    };
    await until(isWhole, file || this.hasGap ? abandonedMs : lastOutputMs, 1, clock);
    this.hasGap ||= file?.hasSkipped ?? false;
  }

  /**
   * Whether the script may still be running. fish and PowerShell run it in their own process and always write
   * its end, so they need no check. Any other shell has left the script once it is back in the foreground.
   */
  private async isScriptActive({ pid }: Tracked, shellPid: number): Promise<boolean> {
    if (runsWithoutSubshell(this.folder.shell)) return true;
    const { shellProcess } = await foregroundOf(this.parts.terminals.processes, pid);
    // Windows has no foreground process group, so there the script always counts as active.
    return shellProcess?.pid !== shellPid || shellProcess.foreground === undefined;
  }
}
