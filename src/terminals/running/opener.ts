import { parse } from 'node:path';
import type { Disposable } from '../../base/events';
import { until } from '../../base/until';
import { foregroundOf } from '../../system/processes/foreground';
import { isWindows } from '../../system/platform';
import { assertPassable } from '../../system/shells';
import type { HostTerminal, NewTerminal } from '../host';
import type { Recorder } from '../recording/recorder';
import type { Display, Interpreter, Job } from '../script/job';
import { RunFolder } from '../script/run-folder';
import type { Terminals, Tracked } from '../terminals';
import type { Prompt, TerminalActivity } from './activity';
import { directShell, directTerminal, interpreterFor } from './direct-shell';
import { InputWatch } from './input-watch';
import { LineNotTaken, Run } from './run';

/** How long a busy editor may take to start a terminal's process. */
const processMs = 30_000;
/** How long a new terminal may then take to show a prompt. */
const promptMs = 14_000;
/** The same, while the user has it before them and may be answering a question there. */
const attendedPromptMs = 300_000;
/** A start-up file that has waited for a key for this long is asking a question. */
const questionMs = 2_000;
/** How long the Python extension gets to type its activation, and the pause after it. */
const activationMs = 3_000;
const settleMs = 300;
/** How long Windows PowerShell gets to report a prompt. Its default policy keeps shell integration from loading. */
const windowsPowerShellMs = 4_000;
/** PowerShell turns an Enter that comes before its prompt into a line break. */
const powerShellPromptMs = 150;

/** A script that a shell has begun, and that waits to be released. */
export interface Started {
  run: Run;
  tracked: Tracked;
  shellPid: number;
  direct?: Direct;
}

/** What is different in a terminal that is not the user's usual one. */
export interface Direct {
  note?: string;
  interpreter?: Interpreter;
}

/** The user, when they have asked for a launch themselves and are shown its terminal. */
export interface Attendant {
  /** Says that there is no prompt yet. True if they would rather go on without their start-up file. */
  offerFallback(why: string): Promise<boolean>;
  tell(note: string): void;
}

export interface Order {
  work: Job['work'];
  display: Display;
  signal: AbortSignal;
  attendant?: Attendant;
}

interface NoPrompt {
  why: string;
  /** Nothing tells when this PowerShell is ready, but its profile may be sound. */
  isUntold?: boolean;
}

export interface OpenerParts {
  terminals: Terminals;
  recorder: Recorder;
  activity: TerminalActivity;
  /** The folder that holds the folders of runs. */
  runsFolder: string;
}

/** Gets a script begun: at a prompt, in a new terminal, or where no prompt comes as a terminal's own process. */
export class Opener implements Disposable {
  private readonly made = new WeakSet<HostTerminal>();
  /** It is forgotten when the user opens a terminal, where they may answer the question or mend the file. */
  private failure?: NoPrompt & { shellPath: string };
  private readonly subscription: Disposable;

  constructor(private readonly parts: OpenerParts) {
    this.subscription = parts.terminals.host.onDidOpen((terminal) =>
      queueMicrotask(() => {
        if (!this.made.has(terminal)) this.failure = undefined;
      }),
    );
  }

  async atPrompt(tracked: Tracked, prompt: Prompt, order: Order, direct?: Direct): Promise<Started> {
    const { terminals, runsFolder } = this.parts;
    const { shell, pid } = prompt;
    if (shell === 'powershell') await this.powerShellReads(tracked);
    order.signal.throwIfAborted();
    const isReported = prompt.isIntegrated === true && tracked.tty !== undefined;
    const folder = RunFolder.create(runsFolder, { ...jobOf(order, shell, direct), isReported });
    const run = new Run(tracked.terminal, folder, this.parts);
    if (isReported) run.unopenedTty = tracked.tty;
    const type = (keys: string): unknown =>
      terminals.of(tracked.terminal) && tracked.terminal.sendText(keys, false);
    type(run.folder.keys());
    // A prompt function that runs a program can still turn the Enter into a line break. The script drops spare ones.
    await run.begun(order.signal, shell === 'powershell' && !isWindows ? () => type('\r') : undefined);
    return { run, tracked, shellPid: pid, direct };
  }

  /** `onCreate` is told of each terminal that is made. `given` is one that the editor has just made for this. */
  async inNewTerminal(
    options: NewTerminal,
    order: Order,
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
    order.signal.throwIfAborted();
    if (order.attendant) this.failure = undefined;
    let failure: NoPrompt | undefined = this.failure?.shellPath === shellPath ? this.failure : undefined;
    if (interpreterFor(shellPath)) failure = { why: `Termspan does not type into ${parse(shellPath).name}` };
    if (failure) given?.dispose();
    else {
      const terminal = given ?? create();
      const begin = async (): Promise<Started | NoPrompt> => {
        const ready = await this.firstPrompt(terminal, order);
        if ('why' in ready) return ready;
        assertWordsPass(order, shellPath);
        return this.atPrompt(ready.tracked, ready, order).catch((error: unknown) => {
          if (error instanceof LineNotTaken) return { why: 'it did not run the line that was typed' };
          throw error;
        });
      };
      const found = await (order.attendant ? begin() : closingOnError(terminal, begin));
      if ('run' in found) return found;
      terminal.dispose();
      failure = found;
      this.failure = { ...failure, shellPath };
    }
    if (failure.isUntold) {
      const started = await this.directly(create, order).catch(() => undefined);
      if (started) return started;
      order.signal.throwIfAborted();
      failure = { why: 'its profile did not end' };
      this.failure = { ...failure, shellPath };
    }
    return this.directly(create, order, failure.why);
  }

  dispose(): void {
    this.subscription.dispose();
  }

  /** With no `why`, the shell reads its profile as usual. */
  private async directly(
    create: (more: NewTerminal) => HostTerminal,
    order: Order,
    why?: string,
  ): Promise<Started> {
    const { terminals, runsFolder } = this.parts;
    const shell = directShell(terminals.host.defaultShell());
    assertWordsPass(order, shell.path);
    const name = parse(shell.interpreter?.words[0] ?? shell.path).name;
    const note =
      why &&
      `This ran in ${name} with no start-up file, since the usual terminal gave no prompt to type at: ${why}.`;
    if (note && !shell.interpreter) order.attendant?.tell(note);
    const direct = { note, interpreter: shell.interpreter };
    // Nothing tells of a bare shell's prompt on Windows, or of a bare PowerShell's on macOS.
    if (why && terminals.host.typesIntoNewTerminals() && !isWindows && shell.shell !== 'powershell') {
      // What is typed into a new terminal has to go to a prompt, and not to the command.
      const bare = create(directTerminal(shell, 'true', false));
      return closingOnError(bare, async () => {
        const ready = await this.firstPrompt(bare, { ...order, attendant: undefined });
        if ('why' in ready) throw new Error(`Nothing was run, since ${name} showed no prompt: ${ready.why}.`);
        return this.atPrompt(ready.tracked, ready, order, direct);
      });
    }
    const folder = RunFolder.create(runsFolder, jobOf(order, shell.shell, direct));
    const terminal = create(directTerminal(shell, folder.line, why === undefined));
    const run = new Run(terminal, folder, this.parts);
    return closingOnError(terminal, async () => {
      const tracked = await this.trackedOf(terminal, order.signal).catch(async (error: unknown) => {
        await run.discard();
        throw error;
      });
      await run.begun(order.signal);
      return { run, tracked, shellPid: tracked.pid, direct };
    });
  }

  private async trackedOf(terminal: HostTerminal, signal: AbortSignal): Promise<Tracked> {
    const { terminals } = this.parts;
    await until(
      () => terminals.of(terminal) ?? terminal.exitStatus ?? signal.aborted,
      processMs,
      10,
      terminals.clock,
    );
    signal.throwIfAborted();
    const tracked = terminals.of(terminal);
    if (!tracked && !terminal.exitStatus)
      throw new Error('The editor did not start a terminal in 30 seconds, so nothing was run. Try again.');
    if (!tracked) throw new Error("The terminal's shell did not start. Check the default terminal profile.");
    if (tracked.refusal) throw new Error(tracked.refusal);
    return tracked;
  }

  private async firstPrompt(
    terminal: HostTerminal,
    { signal, attendant }: Order,
  ): Promise<(Prompt & { tracked: Tracked }) | NoPrompt> {
    const { terminals, activity, recorder } = this.parts;
    const { host, clock } = terminals;
    let fallback: { isChosen: boolean } | undefined;
    const input = new InputWatch(await this.trackedOf(terminal, signal), terminals);
    const began = clock.now();
    let askingSince = Infinity;
    let awaitsActivation = host.typesIntoNewTerminals();
    for (let pause = 20; ; pause = Math.min(pause + 10, 200)) {
      // The editor replaces a shell that ends just after its start.
      const tracked = await this.trackedOf(terminal, signal);
      const prompt = await activity.promptOf(tracked);
      if ('shell' in prompt) {
        if (!awaitsActivation) return { ...prompt, tracked };
        awaitsActivation = false;
        await until(() => recorder.of(tracked).current ?? signal.aborted, activationMs, 10, clock);
        await clock.sleep(settleMs);
        continue;
      }
      const hopeless = await this.whyHopeless(tracked);
      if (hopeless) return hopeless;
      askingSince = (await input.check(0, () => '')) ? Math.min(askingSince, clock.now()) : Infinity;
      const isAsking = clock.now() - askingSince > questionMs;
      if (isAsking || fallback || clock.now() - began >= promptMs) {
        const why = isAsking ? 'its start-up file asks for input' : prompt.why;
        if (!attendant) return { why };
        fallback ??= offered(attendant, why);
        if (fallback.isChosen) return { why };
        if (clock.now() - began >= attendedPromptMs)
          throw new Error(
            `Nothing was started, since the terminal showed no prompt in five minutes: ${why}.`,
          );
      }
      await clock.sleep(pause);
    }
  }

  private async whyHopeless({ pid, since }: Tracked): Promise<NoPrompt | undefined> {
    const { processes, probe, clock } = this.parts.terminals;
    const { process: program, shell, shellProcess } = await foregroundOf(processes, pid);
    const children = shellProcess ? await processes.children(shellProcess.pid).catch(() => []) : [];
    const taker = [program ?? [], children]
      .flat()
      .find(({ name }) => /^(tmux|screen|zellij)\b/.test(name) || interpreterFor(name));
    // A start-up file often asks tmux for its sessions first, which does not take the tty.
    if (taker?.tty && (await probe.modes(taker.tty))?.byLines === false)
      return { why: `it started ${taker.name.replace(/\W.*/, '')}` };
    const hasIntegration = shellProcess?.argv.some((arg) => arg.includes('shellIntegration.ps1'));
    const isBlocked =
      /^powershell/i.test(shellProcess?.name ?? '') && clock.now() - since > windowsPowerShellMs;
    if (shell !== 'powershell' || !shellProcess || (hasIntegration && !isBlocked)) return undefined;
    const isUntold = isWindows || !(await probe.threadNames(shellProcess.pid));
    return isUntold ? { why: 'it has no shell integration', isUntold } : undefined;
  }

  private async powerShellReads(tracked: Tracked): Promise<void> {
    const { probe, clock } = this.parts.terminals;
    const reads = (): boolean | undefined =>
      tracked.tty === undefined ? undefined : probe.hasReader(tracked.tty);
    if (reads() === undefined) await clock.sleep(powerShellPromptMs);
    else await until(reads, promptMs, 2, clock);
  }
}

/** The answer arrives in the result later, since the prompt may well come first. */
function offered(attendant: Attendant, why: string): { isChosen: boolean } {
  const fallback = { isChosen: false };
  void attendant.offerFallback(why).then((isChosen) => (fallback.isChosen = isChosen));
  return fallback;
}

function jobOf({ work, display }: Order, shell: Job['shell'], direct?: Direct): Job {
  return { shell, display, work: 'command' in work ? { ...work, interpreter: direct?.interpreter } : work };
}

function assertWordsPass({ work }: Order, shellPath: string): void {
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
