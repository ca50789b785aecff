import type { Disposable } from '../../base/events';
import { Pause } from '../../base/pause';
import { until } from '../../base/until';
import { watchFolder } from '../../system/files';
import { foregroundOf } from '../../system/processes/foreground';
import { isRunning } from '../../system/processes/running';
import { writeToTty } from '../../system/tty';
import type { HostTerminal } from '../host';
import type { Recorder, Sink } from '../recording/recorder';
import type { Route } from '../script/job';
import { Frame, readyMark, streamClosing, streamOpening } from '../script/marks';
import { OutputFile } from '../script/output-file';
import type { RunFolder } from '../script/run-folder';
import type { Terminals, Tracked } from '../terminals';

/** How long a shell may take to start on the line that it was given. */
const beginMs = 10_000;
/** How long the editor may take to pass on the script's opening. */
const proofMs = 5_000;
/** How long a shell's own integration may take to report the line. The user's hooks may have replaced it. */
const reportMs = 300;
/** After a flood, the editor can be this far behind. */
const lastOutputMs = 60_000;
const lookMs = 200;
/** A script whose shell has had the foreground back for this long was broken off. */
const abandonedMs = 1_500;

/** How a run ended. `left` means that it goes on, and that this window no longer follows its folder. */
export type Ending = { exitCode?: number } | 'left';

interface Hooks {
  /** Is called at each look while the script runs. */
  meanwhile?(): Promise<void>;
  /** Is called once the script has ended, while its last output is still on its way. */
  atEnd?(): Promise<void>;
}

/** The shell was given its line, and did not run it. */
export class LineNotTaken extends Error {}

/** One script in an editor's terminal, from its typed line to its end. */
export class Run {
  route?: Route;
  /** Some of the output was not passed on. */
  hasGap = false;
  /** Set while it is left to the shell's own integration to have this tty's output passed on. */
  unopenedTty?: string;
  /** Gets the command's output. */
  onOutput: (text: string) => void = () => undefined;
  /** Is told when the editor has passed on all of the output. */
  onStreamEnd: (exitCode: number | undefined) => void = () => undefined;
  private readonly frame: Frame;
  private readonly diversion: Disposable;
  private readonly pause: Pause;
  /** The report of the editor's that output now arrives by. */
  private stream?: Sink;
  private isProven = false;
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
   * Resolves once the shell is running the script. Otherwise it throws, and the line can no longer run anything.
   * `remind` is called now and then until it does.
   */
  async begun(signal: AbortSignal, remind?: () => void): Promise<void> {
    const { clock } = this.parts.terminals;
    const end = clock.now() + beginMs;
    for (let looks = 0; !signal.aborted && !this.terminal.exitStatus && clock.now() < end; looks++) {
      if (this.isProven || (looks > 0 && (await this.folder.has('began')))) return;
      if (looks % 3 === 2) remind?.();
      await this.pause.wait(lookMs);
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
    for (let looks = 1; ; looks++) {
      // The editor may report the line long before the script is ready, as when direnv is slow.
      if (readyAt === Infinity && (await this.folder.has('ready'))) readyAt = clock.now();
      if (this.terminal.exitStatus || this.hasLeft) return;
      if (readyAt < Infinity && (this.isProven || clock.now() >= readyAt + proofMs)) break;
      if (await this.folder.ending()) return;
      const tty = this.unopenedTty;
      if (tty && !this.isProven && clock.now() > readyAt + reportMs) {
        this.unopenedTty = undefined;
        await writeToTty(tty, streamOpening() + readyMark(this.folder.id));
      }
      await this.pause.wait(this.isProven ? Math.min(looks, lookMs) : lookMs);
    }
    this.route = this.isProven ? 'stream' : 'pipe';
    if (this.route === 'pipe') this.frame.phase = 'inside';
    beforeGo(this.route);
    const isReleased =
      (await this.folder.release(this.route)) || this.hasLeft || (await this.folder.ending());
    if (!isReleased) throw new Error('The shell stopped answering just before the start.');
  }

  /** Waits for the end. `shellPid` is the shell that runs the script. */
  async follow(tracked: Tracked, shellPid: number, hooks: Hooks = {}): Promise<Ending> {
    this.pause.reset();
    const watcher = watchFolder(this.folder.path, (name) => name === 'done' && this.pause.cut());
    return this.lookUntilEnd(tracked, shellPid, hooks).finally(() => watcher?.close());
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

  private async lookUntilEnd(tracked: Tracked, shellPid: number, hooks: Hooks): Promise<Ending> {
    const { host, clock } = this.parts.terminals;
    const file = this.route === 'pipe' ? new OutputFile(this.folder.pathOf('output')) : undefined;
    let activeAt = clock.now();
    let hasReopened = false;
    for (let looks = 0; !this.hasLeft; looks++) {
      if (this.frame.phase === 'after') await until(() => this.folder.has('done'), lookMs, 1, clock);
      const ending = await this.folder.ending();
      if (file) this.take(await file.read());
      if (ending) {
        await Promise.all([this.lastOutput(file), hooks.atEnd?.()]);
        if (hasReopened && this.stream && tracked.tty) await writeToTty(tracked.tty, streamClosing);
        return this.hasLeft ? 'left' : ending;
      }
      if (this.terminal.exitStatus || !isRunning(shellPid))
        return host.isClosedByShutdown(this.terminal) ? 'left' : {};
      if (looks > 0) {
        if (await this.isScriptActive(tracked, shellPid)) activeAt = clock.now();
        if (clock.now() - activeAt > abandonedMs) return {};
        await file?.limit();
        await hooks.meanwhile?.();
      }
      // A reload ends the editor's stream, and so does a shell inside the command that reports its own prompt.
      if (this.route === 'stream' && !this.stream && this.frame.phase !== 'after' && looks % 5 === 0) {
        this.hasGap = true;
        hasReopened = tracked.tty !== undefined && (await writeToTty(tracked.tty, streamOpening()));
      }
      if (this.frame.phase !== 'after' || looks > 0) await this.pause.wait(lookMs);
    }
    return 'left';
  }

  private streamBegan(line: string): Sink {
    const stream: Sink = {
      data: (text) => {
        if (this.route === 'stream') this.take(text);
        else if (text.includes(readyMark(this.folder.id))) this.proved();
      },
      ended: () => {
        if (this.stream !== stream) return;
        this.stream = undefined;
        this.onStreamEnd(this.frame.exitCode);
        this.pause.cut();
      },
    };
    this.stream = stream;
    // The editor reads the line from the screen and can get it wrong. The mark is sure, but comes 50 ms later.
    // Only the last start counts, since the editor can drop output that comes together with a start.
    if (line.includes(this.unopenedTty ? this.folder.id : `begin ${this.folder.id}`)) this.proved();
    return stream;
  }

  private proved(): void {
    this.isProven = true;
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

  /** fish and PowerShell run the script in their own process, and always write its end. */
  private async isScriptActive({ pid }: Tracked, shellPid: number): Promise<boolean> {
    if (this.folder.shell === 'fish' || this.folder.shell === 'powershell') return true;
    const { shellProcess } = await foregroundOf(this.parts.terminals.processes, pid);
    // Windows has no foreground to go by.
    return shellProcess?.pid !== shellPid || shellProcess.foreground === undefined;
  }
}
