import { type Disposable, disposeAll, Emitter } from '../../base/events';
import { refOf } from '../../system/processes/table';
import type { Execution } from '../recording/recording';
import type { Tracked } from '../terminals';
import { commandTitle, showsCommandTitle } from './display';
import { type HeldFolder, storeRun, storeTerminal, sweepRuns, takeOver } from './handover';
import { type AwaitedInput, InputWatch, tailBytes } from './input-watch';
import type { OpenerParts, Started } from './opener';
import type { Owner, Owners } from './owners';
import { Run } from './run';

const handedOverBytes = 256 * 1024;

const notes = {
  piped: 'The editor did not pass on this terminal, so the output was piped and the command had no tty.',
  gap: 'Some output is missing: the editor stopped passing it on for a moment, as it does at a reload.',
};

/** An agent's command, while it is followed. */
export interface Command {
  execution: Execution;
  awaits?: AwaitedInput;
}

/**
 * Follows agents' commands to their end, also across a reload, and keeps each one's exports and folder for the
 * next.
 */
export class Commands implements Disposable {
  private readonly running = new Set<Run>();
  private readonly held = new WeakMap<Tracked, HeldFolder>();
  private readonly lastOwner = new WeakMap<Tracked, string>();
  private readonly lostMessages = new WeakSet<Tracked>();
  private readonly restoring = new WeakMap<Tracked, Promise<void>>();
  /** At a reload, terminals are reported closed before the window is. They are kept here for the handover. */
  private readonly shutDown: Tracked[] = [];
  private readonly asked = new Emitter<{ tracked: Tracked; command: string }>();
  /** Fires once for each password prompt. */
  readonly onDidAskPassword = this.asked.event;
  private readonly changed = new Emitter<Tracked>();
  /** Fires when a command begins in a terminal, and when it ends. */
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: Disposable[];

  constructor(
    private readonly parts: OpenerParts,
    private readonly owners: Owners,
  ) {
    const { terminals } = parts;
    this.subscriptions = [
      terminals.onDidAdd((tracked) => this.restored(tracked)),
      terminals.onDidRemove((tracked) => {
        if (terminals.host.isClosedByShutdown(tracked.terminal)) this.shutDown.push(tracked);
      }),
    ];
  }

  /** Releases a script that is waiting in its shell, and follows the command that it then runs. */
  start(started: Started, command: string, owner: Owner): Command {
    const { run, tracked, shellPid, direct } = started;
    const recording = this.parts.recorder.of(tracked);
    const followed = { execution: recording.begin(command, true) };
    const { execution } = followed;
    recording.bracketed = false;
    if (direct?.note) execution.notes.push(direct.note);
    const terminal = refOf(tracked);
    const release = (): Promise<void> =>
      run.release((route) => {
        if (route === 'pipe') execution.notes.push(notes.piped);
        storeRun(run.folder, {
          terminal,
          shell: run.folder.shell,
          shellPid,
          route,
          command: execution.command,
          owner,
        });
      });
    void this.follow(started, followed, owner, release);
    return followed;
  }

  /** The title that an agent's command gives this tab now, if any. */
  titleOf(tracked: Tracked): string | undefined {
    const { current } = this.parts.recorder.of(tracked);
    if (!current?.own) return undefined;
    const isAgentsTerminal = this.owners.of(tracked.terminal) !== undefined;
    const isShown = showsCommandTitle({ isRunning: current.running, isAgentsTerminal });
    return isShown ? commandTitle(current.command) : undefined;
  }

  /** Whether this is an agent's own terminal that the user has been in, and no command runs there now. */
  isLeftToUser(tracked: Tracked): boolean {
    const isUsed = this.owners.of(tracked.terminal)?.isUsed === true;
    return isUsed && !this.parts.recorder.of(tracked).current?.running;
  }

  /** Where this agent's last command in a terminal ended, unless the user has taken the shell elsewhere since. */
  async folderIn(tracked: Tracked, owner: Owner, shellPid: number): Promise<string | undefined> {
    const held = this.held.get(tracked);
    if (held?.owner !== owner.id) return undefined;
    return held.shellCwd === (await this.parts.terminals.processes.cwd(shellPid)) ? held.cwd : undefined;
  }

  /** Settles once what the last extension host left for this terminal has been taken up. */
  restored(tracked: Tracked): Promise<void> {
    if (!tracked.restored || !tracked.start) return Promise.resolve();
    const restoring = this.restoring.get(tracked) ?? this.restore(tracked).catch(() => undefined);
    this.restoring.set(tracked, restoring);
    return restoring;
  }

  /** True, once, if a reload has dropped a queued message for that terminal. */
  takeLostMessage(tracked: Tracked): boolean {
    return this.lostMessages.delete(tracked);
  }

  sweep(): Promise<void> {
    return sweepRuns(this.parts.runsFolder).catch(() => undefined);
  }

  /** Stops following commands, and stores what the next extension host needs to go on with them. */
  async handOver(hasUndelivered: (tracked: Tracked) => boolean): Promise<void> {
    const { terminals, recorder, runsFolder } = this.parts;
    for (const run of this.running) run.leave();
    for (const tracked of [...terminals.list(), ...this.shutDown]) {
      const owned = this.owners.of(tracked.terminal);
      const owner = this.owners.get(owned?.owner ?? this.lastOwner.get(tracked));
      const lostMessage = hasUndelivered(tracked) || this.lostMessages.has(tracked);
      if (!owner && !this.lastOwner.has(tracked) && !lostMessage) continue;
      const recording = recorder.of(tracked);
      const execution = recording.current?.own ? recording.current : undefined;
      const output = execution && recording.outputOf(execution, 0, handedOverBytes);
      const last = execution &&
        output && {
          command: execution.command,
          running: execution.running,
          exitCode: execution.exitCode,
          notes: execution.notes,
          output: String(output.bytes),
          isCut: output.cut,
        };
      const terminal = refOf(tracked);
      storeTerminal(runsFolder, { terminal, owner, owned, held: this.held.get(tracked), lostMessage, last });
    }
    await Promise.all([...this.running].filter((run) => !run.route).map((run) => run.discard()));
    await this.sweep();
  }

  dispose(): void {
    for (const run of this.running) run.leave();
    disposeAll(this.subscriptions);
  }

  private async restore(tracked: Tracked): Promise<void> {
    const { recorder, activity, runsFolder } = this.parts;
    const { kept, run: stored } = await takeOver(runsFolder, tracked);
    if (kept?.owner) this.owners.enter(kept.owner, kept.owner.exports);
    if (kept?.lostMessage) this.lostMessages.add(tracked);
    if (kept?.held) this.held.set(tracked, kept.held);
    if (kept?.owned) this.owners.own(tracked.terminal, kept.owned);
    if (kept?.owned?.isUsed === false) activity.ended(tracked.terminal);
    // A command that ended while its folder was still being removed is both the stored run and the terminal's
    // last command. A last command with another line is an older one, and is dropped.
    const last = stored && kept?.last?.command !== stored.command ? undefined : kept?.last;
    const command = stored?.command ?? last?.command;
    if (command === undefined) return;
    const recording = recorder.of(tracked);
    const execution = recording.begin(command, true);
    execution.notes.push(...(last?.notes ?? []));
    // A piped command's file still holds all of its output.
    if (last && stored?.route !== 'pipe') recording.append(execution, last.output);
    if (last?.isCut) execution.lost++;
    if (!stored || last?.running === false) {
      recording.end(execution, last?.exitCode);
      return stored?.folder.remove();
    }
    const run = new Run(tracked.terminal, stored.folder, this.parts, stored.route);
    run.hasGap = stored.route === 'stream';
    void this.follow({ run, tracked, shellPid: stored.shellPid }, { execution }, stored.owner);
  }

  private async follow(
    started: Started,
    command: Command,
    owner: Owner,
    release?: () => Promise<void>,
  ): Promise<void> {
    const { run, tracked, shellPid } = started;
    const { terminals, recorder, activity } = this.parts;
    const { execution } = command;
    const recording = recorder.of(tracked);
    const input = new InputWatch(tracked, terminals);
    const noteGap = (): void => {
      if (run.hasGap && !execution.notes.includes(notes.gap)) execution.notes.push(notes.gap);
    };
    const watch = async (): Promise<void> => {
      noteGap();
      const before = command.awaits;
      command.awaits = await input.check(recording.position, () =>
        String(recording.outputOf(execution, 0, tailBytes).bytes),
      );
      if (command.awaits === before) return;
      if (command.awaits === 'password') this.asked.fire({ tracked, command: execution.command });
      recording.changed();
    };
    run.onOutput = (text) => {
      command.awaits = undefined;
      if (execution.running) recording.append(execution, text);
    };
    this.running.add(run);
    this.lastOwner.set(tracked, owner.id);
    this.changed.fire(tracked);
    noteGap();
    let exitCode: number | undefined;
    try {
      await release?.();
      const atEnd = (): Promise<void> => this.keepLeftovers(started, owner, execution);
      const ending = await run.follow(tracked, shellPid, { meanwhile: watch, atEnd });
      if (ending === 'left') return;
      exitCode = ending.exitCode;
    } catch (error) {
      execution.notes.push(`Termspan lost track of it: ${String(error)}`);
    }
    noteGap();
    this.running.delete(run);
    run.leave();
    run.folder.removeSoon();
    activity.ended(tracked.terminal);
    recording.end(execution, exitCode);
    this.changed.fire(tracked);
  }

  /** Keeps what an ended command leaves for the agent's next one: its exports, its folder and any background job. */
  private async keepLeftovers(
    { run, tracked, shellPid }: Started,
    owner: Owner,
    execution: Execution,
  ): Promise<void> {
    const record = this.owners.enter(owner);
    const [{ exportsAfter, cwd, background }, shellCwd] = await Promise.all([
      run.folder.leftovers(),
      this.parts.terminals.processes.cwd(shellPid),
    ]);
    record.exports = exportsAfter(record.exports);
    if (cwd) this.held.set(tracked, { owner: owner.id, cwd, shellCwd });
    if (!background) return;
    this.owners.of(tracked.terminal)?.background.push(background);
    execution.notes.push(`It left a job running, with the process id ${background}.`);
  }
}
