import { randomUUID } from 'node:crypto';
import { type Adapter, fill, type Launching } from '../../agents/adapter';
import { builtInAgent, type Registry } from '../../agents/registry';
import { isOwnCommand, uncheckedOption } from '../../agents/unchecked';
import { plainLine } from '../../base/text';
import { until } from '../../base/until';
import { branchAt } from '../../git/branch';
import type { Git } from '../../git/git';
import type { MadeWorktree, WorktreeOrder } from '../../review/worktrees/making';
import type { AgentRecord } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import { firstWords } from '../../roster/take-report';
import { exists } from '../../system/files';
import { isWindows } from '../../system/platform';
import { foregroundOf } from '../../system/processes/foreground';
import { findProgram } from '../../system/programs';
import type { HostTerminal } from '../../terminals/host';
import type { Recorder } from '../../terminals/recording/recorder';
import { launch as launchProgram, type Launched } from '../../terminals/running/launches';
import type { Attendant, Opener } from '../../terminals/running/opener';
import type { Terminals } from '../../terminals/terminals';
import type { Caller } from '../ports/caller';
import type { Sibling, StartedSibling } from '../ports/terminals';

/** How to start an agent. */
export interface Launch {
  agent: Adapter;
  /** The arguments that follow the program and Termspan's own arguments. */
  args?: string[];
  /** Leaves out Termspan's own arguments, because an agent's command for attaching accepts no others. */
  bare?: boolean;
  cwd?: string;
  /** The environment variables that choose the agent's account. */
  env?: Record<string, string>;
  /**
   * Bypasses the user's shell alias for the agent, for example when the alias may have turned its permission
   * checks off.
   */
  ignoresAlias?: boolean;
  /** What is already known for the new agent's record. */
  known?: Partial<Pick<AgentRecord, 'title' | 'titledBy' | 'startedBy' | 'conversation'>>;
}

export type WorktreeRequest = Omit<WorktreeOrder, 'setUp'>;

export interface StarterParts {
  terminals: Terminals;
  recorder: Recorder;
  opener: Opener;
  attendant: Attendant;
  roster: Roster;
  git: Git;
  prepareWorktree(wish: WorktreeRequest): Promise<MadeWorktree>;
  registry(): Registry;
  defaultFolder(): string | undefined;
  titlesReachTabs(): boolean;
  /** The arguments that connect an agent to Termspan for one launch, if it needs any. */
  connectingArguments(agent: Adapter): Promise<string[]>;
}

const maxSiblings = 8;
/** How long an agent may take to start and take up its prompt. */
const startMs = 60_000;
/** An agent that gives no sign of life counts as started once its process has lasted this long. */
const survivalMs = { builtIn: 8_000, custom: 1_000 };
/** The longest command line on Windows. The limit is lower for a batch file, which cmd.exe runs. */
const windowsChars = { program: 32_000, batch: 8_000 };

/**
 * Starts agents in new terminals. The terminals are created without a name, because VS Code would then keep
 * that name and ignore later titles.
 */
export class AgentStarter {
  /**
   * Siblings that are being started and have no record in the roster yet. They count towards `maxSiblings`.
   */
  private starting = 0;

  constructor(private readonly parts: StarterParts) {}

  /** The known agents. Throws if the user's setting that defines agents is invalid. */
  agents(): Adapter[] {
    const { agents, problem } = this.parts.registry();
    if (problem) throw new Error(problem);
    return agents;
  }

  /** Throws if there is no such agent, or if it is not installed. */
  installed(id: string): Adapter {
    const agents = this.agents();
    const agent = agents.find((known) => known.id === id);
    if (!agent)
      throw new Error(
        `There is no agent "${id.slice(0, 40)}". There are: ${agents.map((known) => known.id).join(', ')}.`,
      );
    if (!findProgram(agent.program)) {
      throw new Error(
        `${agent.title} is not installed: "${agent.program}" is not on PATH. Install it, or give its path in termspan.agents.`,
      );
    }
    return agent;
  }

  /** The variables of a terminal that is made for this agent. */
  environmentOf(agent: Adapter): Record<string, string> {
    return { ...this.titlesOff(agent).env, ...agent.launch.env };
  }

  /**
   * Starts an agent for the user, through their shell alias or function if they have one. `terminal` is a
   * terminal that a profile has already opened.
   */
  async open(launch: Launch, terminal?: HostTerminal): Promise<void> {
    const launched = await this.start(launch, {
      signal: new AbortController().signal,
      isUsers: true,
      terminal,
    });
    await launched.letGo();
  }

  /** Starts an agent for the user in a new worktree. Returns the notes that the user should be shown. */
  async openInWorktree(agent: Adapter, wish: WorktreeRequest): Promise<string[]> {
    const { task, signal } = wish;
    const args = task ? fill(agent.launch.args.prompt, { prompt: asPlainPrompt(task) }) : [];
    assertFits(agent, args);
    const tree = await this.parts.prepareWorktree(wish);
    const known = task ? ({ title: firstWords(task), titledBy: 'prompt' } as const) : undefined;
    let launched: Launched | undefined;
    try {
      launched = await this.start({ agent, args, cwd: tree.cwd, known }, { signal, isUsers: true });
      await this.confirmStart(agent, launched, signal);
      return tree.notes;
    } catch (error) {
      launched?.tracked.terminal.dispose();
      await tree.takeBack().catch(() => undefined);
      throw error;
    } finally {
      await launched?.letGo();
    }
  }

  async startSibling(caller: Caller, sibling: Sibling, signal: AbortSignal): Promise<StartedSibling> {
    const { roster, git } = this.parts;
    const { prompt, title, model, worktree } = sibling;
    const agent = this.siblingAgent(caller, sibling);
    const template = [...(model ? (agent.launch.args.model ?? []) : []), ...agent.launch.args.prompt];
    const args = fill(template, { model, prompt: asPlainPrompt(prompt) });
    assertFits(agent, args);
    const known: Launch['known'] = {
      title: title ?? firstWords(prompt),
      titledBy: title ? 'agent' : 'prompt',
      startedBy: roster.find(caller)?.title ?? caller.name,
    };
    const branch = worktree === true ? `agent-${randomUUID().slice(0, 8)}` : worktree;
    if (branch && !sibling.cwd) throw new Error('A worktree needs a cwd in a git repository.');
    this.starting++;
    let tree: MadeWorktree | undefined;
    let launched: Launched | undefined;
    try {
      try {
        if (branch && sibling.cwd)
          tree = await this.parts.prepareWorktree({
            cwd: sibling.cwd,
            branch,
            task: known.title,
            signal,
            isUsers: false,
          });
        launched = await this.start(
          { agent, args, cwd: tree?.cwd ?? sibling.cwd, known },
          { signal, isUsers: false },
        );
      } finally {
        // From here on, the sibling is counted by its record in the roster.
        this.starting--;
      }
      const note = [await this.confirmStart(agent, launched, signal), ...(tree?.notes ?? [])]
        .filter(Boolean)
        .join(' ');
      const cwd = tree?.cwd ?? sibling.cwd;
      return {
        terminal: launched.tracked.id,
        cwd,
        branch: (cwd && (await branchAt(git, cwd))) ?? null,
        ...(note && { note }),
      };
    } catch (error) {
      launched?.tracked.terminal.dispose();
      await tree?.takeBack().catch(() => undefined);
      throw error;
    } finally {
      await launched?.letGo();
    }
  }

  private async start(
    launch: Launch,
    { signal, isUsers, terminal }: { signal: AbortSignal; isUsers: boolean; terminal?: HostTerminal },
  ): Promise<Launched> {
    const { terminals, roster, recorder, opener } = this.parts;
    const { agent, args = [], bare, cwd = this.parts.defaultFolder(), known } = launch;
    if (launch.cwd && !(await exists(launch.cwd)))
      throw new Error(`The folder ${launch.cwd} no longer exists.`);
    const words = [agent.program, ...(bare ? [] : await this.ownArguments(agent)), ...args];
    const started = await opener.inNewTerminal(
      { cwd: launch.cwd, env: { ...this.environmentOf(agent), ...launch.env } },
      {
        work: { words, honoursAliases: isUsers && !launch.ignoresAlias },
        display: { preview: plainLine(agent.program) },
        signal,
        attendant: isUsers ? this.parts.attendant : undefined,
      },
      (made) => {
        if (isUsers) made.show();
      },
      terminal,
    );
    const { id, pid, start } = started.tracked;
    return launchProgram(started, words.join(' '), recorder, () => {
      signal.throwIfAborted();
      const place = { key: id, terminal: id, shell: { pid, start }, cwd };
      roster.add({ ...place, name: agent.title, kind: agent.id, titledAt: terminals.clock.now(), ...known });
      if (!isUsers) roster.dispatch(id, { type: 'prompted', waitMs: startMs });
    }).catch(async (error: unknown) => {
      await started.run.discard();
      started.tracked.terminal.dispose();
      throw error;
    });
  }

  /**
   * Waits for the agent to start. Throws unless it is running or has exited with code 0. Returns a note for
   * the result, if there is one.
   */
  private async confirmStart(
    agent: Adapter,
    launched: Launched,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const { terminals, roster } = this.parts;
    const { processes, clock } = terminals;
    const { id, pid } = launched.tracked;
    const mustLastMs = builtInAgent(agent.id) ? survivalMs.builtIn : survivalMs.custom;
    let seenAt = Infinity;
    const isDecided = async (): Promise<boolean> => {
      if (launched.exit || signal.aborted) return true;
      const { program } = await foregroundOf(processes, pid);
      seenAt = program === undefined ? Infinity : Math.min(seenAt, clock.now());
      const record = roster.get(id);
      const isAtWork = record?.agent && !['unknown', 'ready', 'exited'].includes(record.phase);
      return program !== undefined && (Boolean(isAtWork) || clock.now() - seenAt >= mustLastMs);
    };
    if (!(await until(isDecided, startMs, 50, clock)))
      throw new Error(`${agent.title} did not start within a minute.`);
    signal.throwIfAborted();
    if (!launched.exit) return launched.note;
    const { code, message } = launched.exit;
    const ended = `${agent.title} exited at once${code === undefined ? '' : `, with code ${code}`}.`;
    const told = message ? `${ended} It printed:\n${message}` : `${ended} It printed nothing.`;
    if (code !== 0) throw new Error(told);
    return [launched.note, told].filter(Boolean).join(' ');
  }

  /** Chooses the agent to start as a sibling. Throws if the caller may not start it. */
  private siblingAgent(caller: Caller, { agent: wanted, model }: Sibling): Adapter {
    const { roster } = this.parts;
    const agents = this.agents();
    const fallback = agents.find(({ program }) => findProgram(program)) ?? agents[0];
    const own = roster.find(caller)?.launchedAs ?? caller.agent?.kind;
    const agent = this.installed(wanted ?? own ?? fallback?.id ?? '');
    const unchecked = uncheckedOption(agent);
    if (unchecked)
      throw new Error(
        `${agent.title} is set up with ${unchecked}, and no agent may start one with its permission checks off.`,
      );
    if (model && !agent.launch.args.model) throw new Error(`${agent.title} takes no model. Leave it out.`);
    const open = roster.all().filter(({ startedBy, phase }) => startedBy && phase !== 'exited');
    if (this.starting + open.length >= maxSiblings)
      throw new Error(
        `${maxSiblings} agents that agents started are still open in this window. Have some closed first.`,
      );
    return agent;
  }

  private async ownArguments(agent: Adapter): Promise<string[]> {
    const connecting = await this.parts.connectingArguments(agent);
    return [...(agent.launch.args.always ?? []), ...connecting, ...(this.titlesOff(agent).args ?? [])];
  }

  /**
   * The arguments and variables that turn off an agent's own titles, which would overwrite Termspan's. Its
   * titles stay on where Termspan's may not reach the tab.
   */
  private titlesOff({ launch }: Adapter): NonNullable<Launching['titlesOff']> {
    if (!this.parts.titlesReachTabs()) return {};
    return launch.titlesOff ?? {};
  }
}

/**
 * Keeps a prompt from being read as a command. An agent takes some prompts for its own commands, and takes a
 * single word such as "update" for a subcommand, even after "--".
 */
function asPlainPrompt(prompt: string): string {
  if (isOwnCommand(prompt)) return `Task: ${prompt}`;
  return /^[\w-]+$/.test(prompt) ? `${prompt} ` : prompt;
}

function assertFits({ program, title }: Adapter, args: string[]): void {
  if (!isWindows) return;
  const path = findProgram(program) ?? '';
  // npm installs a .ps1 file beside each .cmd file, and PowerShell prefers that.
  const isBatch = /\.(cmd|bat)$/i.test(path) && !findProgram(path.replace(/\w+$/, 'ps1'));
  if (isBatch && args.some((arg) => /[\r\n"%&|<>^!]/.test(arg)))
    throw new Error(
      `${title} is a batch file, which cannot be given a line break or any of "%&|<>^!. Put the prompt in a file, and name that.`,
    );
  const maxChars = isBatch ? windowsChars.batch : windowsChars.program;
  if (args.join(' ').length > maxChars)
    throw new Error(
      `On Windows, ${title} takes a prompt of at most ${maxChars} characters. Put it in a file, and name that.`,
    );
}
