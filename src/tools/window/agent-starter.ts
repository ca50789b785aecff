import { randomUUID } from 'node:crypto';
import { type Adapter, fill, type Launching } from '../../agents/adapter';
import type { Registry } from '../../agents/registry';
import { uncheckedOption } from '../../agents/unchecked';
import type { Git } from '../../git/git';
import { addWorktree, takeBackWorktree } from '../../git/worktrees';
import type { AgentRecord } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import { firstWords } from '../../roster/take-report';
import { exists } from '../../system/files';
import { findProgram } from '../../system/programs';
import type { HostTerminal } from '../../terminals/host';
import { typeCommand } from '../../terminals/running/typing';
import type { Terminals } from '../../terminals/terminals';
import type { Caller } from '../ports/caller';
import type { Sibling } from '../ports/terminals';

export interface Launch {
  agent: Adapter;
  /** What follows the program and Termspan's own arguments. */
  args?: string[];
  /** Attaching takes no other argument. */
  bare?: boolean;
  cwd?: string;
  known?: Partial<Pick<AgentRecord, 'title' | 'titledBy' | 'startedBy' | 'conversation'>>;
  /** Its arguments hold a prompt. */
  isPrompted?: boolean;
}

export interface StarterParts {
  terminals: Terminals;
  roster: Roster;
  git: Git;
  registry(): Registry;
  defaultFolder(): string | undefined;
  titlesReachTabs(): boolean;
  /** The arguments that give an agent Termspan for one launch, if it needs any. */
  connectingArguments(agent: Adapter): Promise<string[]>;
}

const maxSiblings = 8;
/** How long an agent may take to start and take up its prompt. */
const startMs = 60_000;

/** Starts agents in new terminals. A terminal gets no name, since that would pin it. */
export class AgentStarter {
  private starting = 0;

  constructor(private readonly parts: StarterParts) {}

  /** Throws if the user's setting has a fault. */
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

  async open(launch: Launch, show: boolean): Promise<string> {
    const { cwd } = launch;
    if (cwd && !(await exists(cwd))) throw new Error(`The folder ${cwd} no longer exists.`);
    const terminal = this.parts.terminals.host.create({ cwd, env: this.environmentOf(launch.agent) });
    if (show) terminal.show();
    return this.startIn(terminal, launch);
  }

  async startIn(terminal: HostTerminal, launch: Launch): Promise<string> {
    const { terminals, roster } = this.parts;
    const { agent, args = [], bare, cwd = this.parts.defaultFolder(), known } = launch;
    try {
      const own = bare ? [] : await this.ownArguments(agent);
      const { id, pid, start } = await typeCommand(terminals, terminal, [agent.program, ...own, ...args]);
      const place = { key: id, terminal: id, shell: { pid, start }, cwd };
      roster.add({ ...place, name: agent.title, kind: agent.id, titledAt: terminals.clock.now(), ...known });
      if (launch.isPrompted) roster.dispatch(id, { type: 'prompted', waitMs: startMs });
      return id;
    } catch (error) {
      terminal.dispose();
      throw error;
    }
  }

  async startSibling(caller: Caller, sibling: Sibling): Promise<{ terminal: string; cwd?: string }> {
    const { roster, git } = this.parts;
    const { prompt, title, model, worktree } = sibling;
    const agent = this.siblingAgent(caller, sibling);
    // Even after "--", an agent can take a lone word such as "update" for its subcommand.
    const values = { model, prompt: /^[\w-]+$/.test(prompt) ? `${prompt} ` : prompt.replace(/\r\n?/g, '\n') };
    const args = fill(
      [...(model ? (agent.launch.args.model ?? []) : []), ...agent.launch.args.prompt],
      values,
    );
    const known: Launch['known'] = {
      title: title ?? firstWords(prompt),
      titledBy: title ? 'agent' : 'prompt',
      startedBy: roster.find(caller)?.title ?? caller.name,
    };
    const branch = worktree === true ? `agent-${randomUUID().slice(0, 8)}` : worktree;
    if (branch && !sibling.cwd) throw new Error('A worktree needs a cwd in a git repository.');
    this.starting++;
    try {
      const tree = branch && sibling.cwd ? await addWorktree(git, sibling.cwd, branch) : undefined;
      const cwd = tree?.cwd ?? sibling.cwd;
      try {
        return { terminal: await this.open({ agent, args, cwd, known, isPrompted: true }, false), cwd };
      } catch (error) {
        if (tree) await takeBackWorktree(git, tree).catch(() => undefined);
        throw error;
      }
    } finally {
      this.starting--;
    }
  }

  /** Throws if the caller may not start it. */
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

  /** An agent's own titles would overwrite ours. They stay on where ours may not reach the tab. */
  private titlesOff({ launch }: Adapter): NonNullable<Launching['titlesOff']> {
    return (this.parts.titlesReachTabs() && launch.titlesOff) || {};
  }
}
