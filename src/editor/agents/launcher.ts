import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { uncheckedArgument, withCustomAgents } from '../../agents/custom';
import { type AgentDefinition, fill } from '../../agents/definition';
import { isRegistered } from '../../agents/own-commands';
import type { Git } from '../../git/git';
import { addWorktree } from '../../git/worktrees';
import type { Home } from '../../install/home';
import { exists } from '../../system/files';
import { findProgram } from '../../system/programs';
import type { Caller } from '../../tools/ports/caller';
import type { Sibling } from '../../tools/ports/terminals';
import { workspaceFolders } from '../inspection';
import type { Roster } from '../roster/roster';
import type { Row } from '../roster/row';
import { setting } from '../settings/reader';
import type { Status } from '../status';
import type { Terminals } from '../terminals';
import type { Sequences } from '../titles/sequences';
import { typeCommand } from '../typing';
import { firstWords } from './transition';

export interface Launch {
  agent: AgentDefinition;
  /** What follows the program and Termspan's own arguments. */
  args?: string[];
  /** Attaching takes no other argument. */
  bare?: boolean;
  cwd?: string;
  row?: Partial<Row>;
}

const mostSiblings = 8;
/** How long an agent may take to start and take up its prompt. */
const startMs = 60_000;

/** Starts agents in new terminals. A terminal gets no name, since that would pin it. */
export class Launcher {
  private starting = 0;

  constructor(
    private readonly parts: {
      terminals: Terminals;
      roster: Roster;
      status: Status;
      home: Home;
      sequences: Sequences;
      git: Git;
    },
  ) {}

  agents(): AgentDefinition[] {
    return withCustomAgents(setting('termspan.agents'));
  }

  /** Throws if there is no such agent, or if it is not installed. */
  installed(id: string): AgentDefinition {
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

  /** An agent's own titles would overwrite ours. They stay on where ours may not reach the tab. */
  titlesOff({ titlesOff }: AgentDefinition): NonNullable<AgentDefinition['titlesOff']> {
    return (this.parts.sequences.reachTabs() && titlesOff) || {};
  }

  async open(launch: Launch, show: boolean): Promise<string> {
    const { cwd } = launch;
    if (cwd && !(await exists(cwd))) throw new Error(`The folder ${cwd} no longer exists.`);
    const terminal = vscode.window.createTerminal({ cwd, env: this.titlesOff(launch.agent).env });
    if (show) terminal.show();
    return this.startIn(terminal, launch);
  }

  async startIn(terminal: vscode.Terminal, launch: Launch): Promise<string> {
    const { terminals, roster } = this.parts;
    const { agent, args = [], bare, cwd = workspaceFolders()[0], row } = launch;
    try {
      const own = bare
        ? []
        : [
            ...(agent.launches.always ?? []),
            ...(await this.ownArguments(agent)),
            ...(this.titlesOff(agent).args ?? []),
          ];
      const { id, pid, start } = await typeCommand(terminals, terminal, [agent.program, ...own, ...args]);
      const place = { key: id, terminal: id, shell: { pid, start }, cwd };
      roster.add({
        ...place,
        name: agent.title,
        kind: agent.id,
        titledAt: Date.now(),
        state: 'unknown',
        since: Date.now(),
        ...row,
      });
      return id;
    } catch (error) {
      terminal.dispose();
      throw error;
    }
  }

  async startSibling(
    caller: Caller,
    { prompt, title, model, worktree, ...wanted }: Sibling,
  ): Promise<{ terminal: string; cwd?: string }> {
    const { roster } = this.parts;
    const fallback = this.agents().find(({ program }) => findProgram(program))?.id ?? 'claude';
    const agent = this.installed(wanted.agent ?? caller.agent?.kind ?? fallback);
    const unchecked = uncheckedArgument(agent);
    if (unchecked)
      throw new Error(
        `${agent.title} is set up with ${unchecked}, and no agent may start one with its permission checks off.`,
      );
    if (model && !agent.launches.model) throw new Error(`${agent.title} takes no model. Leave it out.`);
    if (
      this.starting + roster.all().filter(({ startedBy, state }) => startedBy && state !== 'exited').length >=
      mostSiblings
    ) {
      throw new Error(
        `${mostSiblings} agents that agents started are still open in this window. Have some closed first.`,
      );
    }
    this.starting++;
    try {
      if (worktree && !wanted.cwd) throw new Error('A worktree needs a cwd in a git repository.');
      const branch = worktree === true ? `agent-${randomUUID().slice(0, 8)}` : worktree;
      const cwd = branch && wanted.cwd ? await addWorktree(this.parts.git, wanted.cwd, branch) : wanted.cwd;
      // Even after "--", Claude Code takes a lone word such as "update" for its subcommand.
      const values = {
        model,
        prompt: /^[\w-]+$/.test(prompt) ? `${prompt} ` : prompt.replace(/\r\n?/g, '\n'),
      };
      const args = fill([...(model ? (agent.launches.model ?? []) : []), ...agent.launches.prompt], values);
      const row: Partial<Row> = {
        title: title ?? firstWords(prompt),
        titledBy: title ? 'agent' : 'prompt',
        startedBy: roster.find(caller)?.title ?? caller.name,
        expectUntil: Date.now() + startMs,
      };
      return { terminal: await this.open({ agent, args, cwd, row }, false), cwd };
    } finally {
      this.starting--;
    }
  }

  /** Termspan's configuration, if the service is up and the agent does not get it another way. */
  private async ownArguments(agent: AgentDefinition): Promise<string[]> {
    const { home, status } = this.parts;
    if (status.has('service') || status.has('launcher')) return [];
    if (agent.id === 'claude' && setting('termspan.claude.autoConnect')) return [];
    const registered = await isRegistered(agent, home.user);
    const carried = registered ? [] : (agent.carry?.(home.installation(agent.id)) ?? []);
    const allowed = (registered || carried.length > 0) && setting('termspan.allowTitleAndNotify');
    return [...carried, ...(allowed ? (agent.preAllow ?? []) : [])];
  }
}
