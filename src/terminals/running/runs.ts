import { tabText } from '../../base/editor-text';
import { until } from '../../base/until';
import { exists } from '../../system/files';
import type { HostTerminal } from '../host';
import { noteOf, outcomeOf } from '../recording/reading';
import type { Deadline, WaitOutcome } from '../results';
import type { Display } from '../script/job';
import type { Tracked } from '../terminals';
import type { Prompt } from './activity';
import type { Commands } from './commands';
import { commandPreview, commandTitle, showsCommandTitle } from './display';
import type { Opener, OpenerParts, RunRequest, Started } from './opener';
import type { Owner, Owners } from './owners';
import { LineNotTaken } from './run';

export interface RunsParts extends OpenerParts {
  opener: Opener;
  owners: Owners;
  commands: Commands;
  titlesReachTabs(): boolean;
}

export interface RunJob {
  command: string;
  /** The terminal that the agent has named. */
  tracked?: Tracked;
  cwd?: string;
}

/**
 * `label` names the owner's terminals where titles do not appear, and `cwd` is the folder that the owner works
 * in.
 */
export type RunOwner = Owner & { label: string; cwd?: string };

const maxOwned = 16;
/** How long a named terminal gets to reach its prompt: one that has just opened, and any other. */
const newPromptMs = 15_000;
const promptMs = 1_500;

const passwordNote =
  'It asks for a password, and the user has been told. Wait for them with wait_for_terminal and this cursor.';

/**
 * Runs agents' commands. For each it finds or opens a free terminal, and reserves that until the command has
 * started.
 */
export class Runs {
  private readonly reserved = new WeakSet<HostTerminal>();
  /** Agents' terminals that once did not run their line, and are passed over. */
  private readonly unresponsive = new WeakSet<HostTerminal>();

  constructor(private readonly parts: RunsParts) {}

  async run(
    owner: RunOwner,
    job: RunJob,
    { ms, signal }: Deadline,
  ): Promise<WaitOutcome & { terminal: string }> {
    const { terminals, recorder, commands } = this.parts;
    const taken: HostTerminal[] = [];
    let started: Started;
    try {
      started = await this.begin(owner, job, signal, taken);
    } finally {
      for (const terminal of taken) this.reserved.delete(terminal);
    }
    const { tracked } = started;
    const recording = recorder.of(tracked);
    const command = commands.start(started, job.command, { id: owner.id, process: owner.process });
    const { execution } = command;
    const end = terminals.clock.now() + ms;
    while (execution.running && !command.awaits && terminals.clock.now() < end && !signal.aborted)
      await recording.nextChange(end - terminals.clock.now(), signal);
    const awaits = execution.running ? command.awaits : undefined;
    if (awaits) execution.toldWaitingAt = recording.position;
    const outcome = await outcomeOf(tracked, recorder, execution);
    return {
      terminal: tracked.id,
      ...outcome,
      waiting_for_input: awaits !== undefined,
      ...noteOf(outcome.note, awaits === 'password' && passwordNote),
    };
  }

  /** Settles once a command from before a reload is in the terminal's recording again. */
  restored(tracked: Tracked): Promise<void> {
    return this.parts.commands.restored(tracked);
  }

  /** Finds a terminal and begins the command's script there. Each terminal that it reserves is added to `taken`. */
  private async begin(
    owner: RunOwner,
    job: RunJob,
    signal: AbortSignal,
    taken: HostTerminal[],
  ): Promise<Started> {
    const { terminals, opener, owners, commands } = this.parts;
    await Promise.all(terminals.list().map((tracked) => commands.restored(tracked)));
    const request = (cwd: string | undefined, isAgentsTerminal: boolean): RunRequest => ({
      work: { command: job.command, cwd, exports: owners.enter(owner).exports },
      display: this.displayOf(job.command, isAgentsTerminal),
      signal,
    });
    if (job.tracked) {
      const { tracked } = job;
      if (tracked.refusal) throw new Error(tracked.refusal);
      const prompt = await this.reserve(tracked, taken, signal, true);
      if ('why' in prompt)
        throw new Error(
          `${tracked.id} is not free: ${prompt.why}. Leave out terminal to get one of your own.`,
        );
      const owned = owners.of(tracked.terminal);
      const cwd = job.cwd ?? (await ifThere(await commands.folderIn(tracked, owner, prompt.pid)));
      return opener.atPrompt(tracked, prompt, request(cwd, owned !== undefined), owned?.direct);
    }
    const cwd = job.cwd ?? owner.cwd;
    for (const terminal of owners.terminalsOf(owner.id)) {
      const tracked = this.unresponsive.has(terminal) ? undefined : terminals.of(terminal);
      const prompt = tracked && (await this.reserve(tracked, taken, signal, false));
      if (!prompt || 'why' in prompt) continue;
      try {
        return await opener.atPrompt(tracked, prompt, request(cwd, true), owners.of(terminal)?.direct);
      } catch (error) {
        if (!(error instanceof LineNotTaken)) throw error;
        // Nothing has run, so another terminal will do. A shell can be stuck like this after a reload.
        this.unresponsive.add(terminal);
      }
    }
    if (owners.terminalsOf(owner.id).length >= maxOwned)
      throw new Error(`You have ${maxOwned} terminals, and none is free. Stop or close some first.`);
    // A name would pin the tab, so it is given only where no title could name the tab after each command.
    const name = this.parts.titlesReachTabs() ? undefined : tabText(`Run: ${owner.label}`);
    const started = await opener.inNewTerminal({ name, cwd }, request(cwd, true), (terminal) => {
      owners.own(terminal, { owner: owner.id, background: [] });
      this.reserved.add(terminal);
      taken.push(terminal);
    });
    Object.assign(owners.of(started.tracked.terminal) ?? {}, { direct: started.direct });
    return started;
  }

  /** Reserves a terminal and gives its prompt, or says why it is not free. */
  private async reserve(
    tracked: Tracked,
    taken: HostTerminal[],
    signal: AbortSignal,
    isNamed: boolean,
  ): Promise<Prompt | { why: string }> {
    const { terminals, recorder, activity } = this.parts;
    const { terminal } = tracked;
    if (this.reserved.has(terminal)) return { why: 'another call is using it' };
    this.reserved.add(terminal);
    const { current } = recorder.of(tracked);
    let prompt = await activity.promptOf(tracked);
    const isSettled = async (): Promise<boolean> => {
      prompt = await activity.promptOf(tracked);
      return 'shell' in prompt || signal.aborted || terminal.exitStatus !== undefined;
    };
    // A shell may still be starting, and a prompt may run programs of its own for a moment.
    const isNew = !current && !tracked.restored && !terminal.shellIntegration?.cwd;
    const isWorthWaiting = isNamed ? !(current?.running && current.own) : !current?.running;
    if ('why' in prompt && isWorthWaiting) {
      const age = terminals.clock.now() - tracked.since;
      await until(isSettled, Math.max(promptMs, isNew ? newPromptMs - age : 0), 50, terminals.clock);
    }
    if ('shell' in prompt && activity.mayHoldTyping(tracked))
      prompt = {
        why: 'it has been active since its last command, so the user may be typing there, or keys may be left on its line',
      };
    if ('shell' in prompt) taken.push(terminal);
    else this.reserved.delete(terminal);
    return prompt;
  }

  private displayOf(command: string, isAgentsTerminal: boolean): Display {
    return {
      preview: commandPreview(command),
      title: this.parts.titlesReachTabs() ? commandTitle(command) : undefined,
      keepsTitle: showsCommandTitle({ isRunning: false, isAgentsTerminal }),
    };
  }
}

async function ifThere(path: string | undefined): Promise<string | undefined> {
  return path !== undefined && (await exists(path)) ? path : undefined;
}
