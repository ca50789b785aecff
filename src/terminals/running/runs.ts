import { relative } from 'node:path';
import { tabText } from '../../base/editor-text';
import { until } from '../../base/until';
import { isRunning } from '../../system/processes/running';
import type { Shell } from '../../system/shells';
import type { HostTerminal } from '../host';
import { outcomeOf } from '../recording/reading';
import type { Recorder } from '../recording/recorder';
import type { Execution } from '../recording/recording';
import type { CommandOutcome, Deadline } from '../results';
import type { Terminals, Tracked } from '../terminals';
import type { TerminalActivity } from './activity';
import { lineFor } from './command-line';
import { followFiles } from './file-route';
import { shellReady } from './typing';

/** The agent that a command is run for. `label` names the terminals that are made for it. */
export interface Owner {
  id: string;
  label: string;
  cwd?: string;
}

const maxOwned = 16;
/** A shell reports a command's end before its prompt is up, and the editor then misreads the line or waits for seconds. */
const promptMs = (shell?: Shell): number => (shell === 'bash' ? 20 : 150);

/** Runs agents' commands, each in a terminal that is free and is its alone until it has started. */
export class Runs {
  private readonly owners = new WeakMap<HostTerminal, string>();
  private readonly reserved = new Set<HostTerminal>();

  constructor(
    private readonly parts: {
      terminals: Terminals;
      recorder: Recorder;
      activity: TerminalActivity;
    },
  ) {}

  async run(
    owner: Owner,
    job: { command: string; tracked?: Tracked; cwd?: string },
    { ms, signal }: Deadline,
  ): Promise<CommandOutcome & { terminal: string }> {
    const { clock } = this.parts.terminals;
    if (job.tracked?.refusal) throw new Error(job.tracked.refusal);
    const refusal = job.tracked && (await this.reserve(job.tracked));
    if (refusal)
      throw new Error(
        `${job.tracked?.id} is not free: ${refusal}. Leave out terminal to get one of your own.`,
      );
    const existing = job.tracked ?? (await this.reuse(owner));
    const tracked = existing ?? (await this.create(owner, job.cwd));
    const recording = this.parts.recorder.of(tracked);
    let execution: Execution;
    try {
      const pause = recording.endedAt + promptMs(tracked.shell) - clock.now();
      if (pause > 0) await clock.sleep(pause);
      signal.throwIfAborted();
      // An agent's own terminal starts each command where a new one would.
      const cwd = existing && (job.cwd ?? (job.tracked ? undefined : owner.cwd));
      const now = tracked.terminal.shellIntegration?.cwd?.fsPath;
      execution = this.start(tracked, job.command, cwd && now && !relative(cwd, now) ? undefined : cwd);
    } finally {
      this.reserved.delete(tracked.terminal);
    }
    for (const end = clock.now() + ms; execution.running && clock.now() < end && !signal.aborted;) {
      await recording.nextChange(Math.min(end - clock.now(), 1_000), signal);
      // A shell that ends just after its start is replaced by the editor, with no event.
      const gone = (): boolean => execution.running && !isRunning(tracked.pid);
      if (gone() && !(await until(() => !gone(), 5_000, 10, clock))) recording.end(execution, undefined);
    }
    return { terminal: tracked.id, ...(await outcomeOf(tracked, this.parts.recorder, execution)) };
  }

  /** Takes a terminal, or says why not. */
  private async reserve(tracked: Tracked): Promise<string | undefined> {
    const { activity } = this.parts;
    const { terminal } = tracked;
    if (this.reserved.has(terminal)) return 'another call is using it';
    this.reserved.add(terminal);
    const fresh = !tracked.restored && !terminal.state.isInteractedWith;
    // The terminals that we make have been waited for. One that closes meanwhile fails below.
    if (fresh && !this.owners.has(terminal))
      await shellReady(this.parts.terminals, terminal).catch(() => undefined);
    let busy = await activity.busyWith(tracked);
    // A prompt may run programs of its own for a moment.
    if (busy && !this.parts.recorder.of(tracked).current?.running)
      await until(
        async () => !(busy = await activity.busyWith(tracked)),
        fresh ? 2_000 : 300,
        10,
        this.parts.terminals.clock,
      );
    const refusal = this.whyNotFree(tracked, busy);
    if (refusal) this.reserved.delete(terminal);
    return refusal;
  }

  private whyNotFree(tracked: Tracked, busy: string | undefined): string | undefined {
    if (busy) return `it is running ${busy}`;
    if (!tracked.shell) return 'it has no shell that Termspan knows';
    if (!this.parts.activity.mayHoldTyping(tracked)) return undefined;
    return 'it has been active since its last command, so the user may be typing there';
  }

  private async reuse(owner: Owner): Promise<Tracked | undefined> {
    const own = this.parts.terminals.list().filter(({ terminal }) => this.owners.get(terminal) === owner.id);
    for (const tracked of own) if (!(await this.reserve(tracked))) return tracked;
    return undefined;
  }

  private async create(owner: Owner, cwd = owner.cwd): Promise<Tracked> {
    const { terminals } = this.parts;
    if (
      terminals.host.all().filter((terminal) => this.owners.get(terminal) === owner.id).length >= maxOwned
    ) {
      throw new Error(`You have ${maxOwned} terminals, and none is free. Stop or close some first.`);
    }
    const terminal = terminals.host.create({
      name: tabText(`Run: ${owner.label}`),
      cwd,
    });
    this.owners.set(terminal, owner.id);
    this.reserved.add(terminal);
    const tracked = await shellReady(terminals, terminal)
      .catch((error: unknown) => {
        terminal.dispose();
        throw error;
      })
      .finally(() => this.reserved.delete(terminal));
    const refusal = await this.reserve(tracked);
    if (!refusal) return tracked;
    if (terminal !== terminals.host.active()) terminal.dispose();
    throw new Error(
      `A new terminal is not free: ${refusal}. Check what the default terminal profile starts.`,
    );
  }

  private start(tracked: Tracked, command: string, cwd?: string): Execution {
    const { recorder } = this.parts;
    const { terminal, shell = 'sh' } = tracked;
    const line = lineFor(shell, command, cwd);
    // After a reload the editor claims integration for sh too.
    if (terminal.shellIntegration && shell !== 'sh' && shell !== 'cmd') {
      return recorder.expect(tracked, terminal.shellIntegration.executeCommand(line), command);
    }
    if (shell === 'cmd' || shell === 'powershell') {
      throw new Error(
        `This ${shell} terminal has no shell integration, so a command's end could not be known. Use send_to_terminal.`,
      );
    }
    const execution = recorder.of(tracked).begin(command, true);
    followFiles(tracked, execution, line, this.parts).catch(() =>
      recorder.of(tracked).end(execution, undefined),
    );
    return execution;
  }
}
