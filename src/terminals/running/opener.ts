import { parse } from 'node:path';
import type { Disposable } from '../../base/events';
import { until } from '../../base/until';
import { isWindows } from '../../system/platform';
import { assertPassable } from '../../system/shells';
import type { HostTerminal, NewTerminal } from '../host';
import type { Recorder } from '../recording/recorder';
import type { Display, Interpreter, Job } from '../script/job';
import { RunFolder } from '../script/run-folder';
import type { Terminals, Tracked } from '../terminals';
import type { Prompt, TerminalActivity } from './activity';
import { directShell, directTerminal, interpreterFor } from './direct-shell';
import { type FallbackOffer, firstPrompt, type NoPrompt, promptMs, whenTracked } from './first-prompt';
import { LineNotTaken, Run } from './run';

/** PowerShell 7.6 turns an Enter that comes before its prompt into a line break, so typing waits this long. */
const powerShellPromptMs = 150;

/** A script that a shell has begun, and that waits to be released. */
export interface Started {
  run: Run;
  tracked: Tracked;
  shellPid: number;
  direct?: Direct;
}

/** What is different about a terminal that stands in for the user's usual one, because that gave no prompt. */
export interface Direct {
  note?: string;
  interpreter?: Interpreter;
}

/** The user, when they have asked for a launch themselves and are shown its terminal. */
export interface Attendant extends FallbackOffer {
  tell(note: string): void;
}

/** A command or a launch that is to be run, and how to show it. */
export interface RunRequest {
  work: Job['work'];
  display: Display;
  signal: AbortSignal;
  attendant?: Attendant;
}

export interface OpenerParts {
  terminals: Terminals;
  recorder: Recorder;
  activity: TerminalActivity;
  /** The folder that holds the folders of runs. */
  runsFolder: string;
}

/**
 * Gets a shell to begin a script, at an existing prompt or in a new terminal. If a new terminal shows no
 * prompt, it is replaced by one whose shell runs the script directly.
 */
export class Opener implements Disposable {
  private readonly made = new WeakSet<HostTerminal>();
  /**
   * Why the last new terminal gave no prompt, so that later runs do not wait for one again. It is forgotten
   * when the user opens a terminal, where they may answer the start-up file's question or mend the file.
   */
  private failure?: NoPrompt & { shellPath: string };
  private readonly subscription: Disposable;

  constructor(private readonly parts: OpenerParts) {
    this.subscription = parts.terminals.host.onDidOpen((terminal) =>
      queueMicrotask(() => {
        if (!this.made.has(terminal)) this.failure = undefined;
      }),
    );
  }

  async atPrompt(tracked: Tracked, prompt: Prompt, request: RunRequest, direct?: Direct): Promise<Started> {
    const { terminals, runsFolder } = this.parts;
    const { shell, pid } = prompt;
    if (shell === 'powershell') await this.untilPowerShellReads(tracked);
    request.signal.throwIfAborted();
    const isReported = prompt.isIntegrated === true && tracked.tty !== undefined;
    const folder = RunFolder.create(runsFolder, { ...jobOf(request, shell, direct), isReported });
    const run = new Run(tracked.terminal, folder, this.parts);
    if (isReported) run.unopenedTty = tracked.tty;
    const type = (keys: string): void => {
      if (terminals.of(tracked.terminal)) tracked.terminal.sendText(keys, false);
    };
    type(run.folder.keys());
    // A PowerShell prompt function that runs a program can still turn the Enter into a line break, so Enter is
    // repeated until the script begins. The script discards the spare ones.
    await run.begun(request.signal, shell === 'powershell' && !isWindows ? () => type('\r') : undefined);
    return { run, tracked, shellPid: pid, direct };
  }

  /**
   * `onCreate` is called with each terminal that is made. `given` is a terminal that the editor has just made
   * for this run.
   */
  async inNewTerminal(
    options: NewTerminal,
    request: RunRequest,
    onCreate: (terminal: HostTerminal) => void,
    given?: HostTerminal,
  ): Promise<Started> {
    const { host } = this.parts.terminals;
    const shellPath = host.defaultShell();
    const create = (more: NewTerminal = {}): HostTerminal => {
      const terminal = host.create({ ...options, ...more, env: { ...options.env, ...more.env } });
      this.made.add(terminal);
      onCreate(terminal);
      return terminal;
    };
    request.signal.throwIfAborted();
    if (request.attendant) this.failure = undefined;
    let failure: NoPrompt | undefined = this.failure?.shellPath === shellPath ? this.failure : undefined;
    if (interpreterFor(shellPath)) failure = { why: `Termspan does not type into ${parse(shellPath).name}` };
    if (failure) given?.dispose();
    else {
      const terminal = given ?? create();
      const begin = async (): Promise<Started | NoPrompt> => {
        const ready = await firstPrompt(this.parts, terminal, request);
        if ('why' in ready) return ready;
        assertWordsPass(request, shellPath);
        return this.atPrompt(ready.tracked, ready, request).catch((error: unknown) => {
          if (error instanceof LineNotTaken) return { why: 'it did not run the line that was typed' };
          throw error;
        });
      };
      const found = await (request.attendant ? begin() : closingOnError(terminal, begin));
      if ('run' in found) return found;
      terminal.dispose();
      failure = found;
      this.failure = { ...failure, shellPath };
    }
    if (failure.isUndetectable) {
      const started = await this.inDirectTerminal(create, request).catch(() => undefined);
      if (started) return started;
      request.signal.throwIfAborted();
      failure = { why: 'its profile did not end' };
      this.failure = { ...failure, shellPath };
    }
    return this.inDirectTerminal(create, request, failure.why);
  }

  dispose(): void {
    this.subscription.dispose();
  }

  /**
   * Runs the script directly. `why` says why the start-up file is skipped; without it, the shell reads its
   * profile as usual.
   */
  private async inDirectTerminal(
    create: (more: NewTerminal) => HostTerminal,
    request: RunRequest,
    why?: string,
  ): Promise<Started> {
    const { terminals, runsFolder } = this.parts;
    const shell = directShell(terminals.host.defaultShell());
    assertWordsPass(request, shell.path);
    const name = parse(shell.interpreter?.words[0] ?? shell.path).name;
    const note =
      why &&
      `This ran in ${name} with no start-up file, since the usual terminal gave no prompt to type at: ${why}.`;
    if (note && !shell.interpreter) request.attendant?.tell(note);
    const direct = { note, interpreter: shell.interpreter };
    // Another extension may type into the new terminal, and its text has to reach a prompt and not the command.
    // So the shell is started without its start-up file, and the line is typed at its prompt. That needs a
    // prompt that can be detected, which rules out Windows, and PowerShell on macOS.
    if (why && terminals.host.typesIntoNewTerminals() && !isWindows && shell.shell !== 'powershell') {
      const bare = create(directTerminal(shell, 'true', false));
      return closingOnError(bare, async () => {
        const ready = await firstPrompt(this.parts, bare, { signal: request.signal });
        if ('why' in ready) throw new Error(`Nothing was run, since ${name} showed no prompt: ${ready.why}.`);
        return this.atPrompt(ready.tracked, ready, request, direct);
      });
    }
    const folder = RunFolder.create(runsFolder, jobOf(request, shell.shell, direct));
    const terminal = create(directTerminal(shell, folder.line, why === undefined));
    const run = new Run(terminal, folder, this.parts);
    return closingOnError(terminal, async () => {
      const tracked = await whenTracked(terminals, terminal, request.signal).catch(async (error: unknown) => {
        await run.discard();
        throw error;
      });
      await run.begun(request.signal);
      return { run, tracked, shellPid: tracked.pid, direct };
    });
  }

  /** Waits until PowerShell reads its tty, or for a fixed time where the system cannot tell. */
  private async untilPowerShellReads(tracked: Tracked): Promise<void> {
    const { probe, clock } = this.parts.terminals;
    const reads = (): boolean | undefined =>
      tracked.tty === undefined ? undefined : probe.hasReader(tracked.tty);
    if (reads() === undefined) await clock.sleep(powerShellPromptMs);
    else await until(reads, promptMs, 2, clock);
  }
}

function jobOf({ work, display }: RunRequest, shell: Job['shell'], direct?: Direct): Job {
  return { shell, display, work: 'command' in work ? { ...work, interpreter: direct?.interpreter } : work };
}

function assertWordsPass({ work }: RunRequest, shellPath: string): void {
  if ('words' in work) assertPassable(shellPath, work.words);
}

async function closingOnError<T>(terminal: HostTerminal, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    terminal.dispose();
    throw error;
  }
}
