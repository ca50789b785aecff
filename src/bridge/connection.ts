import { agentOfKind } from '../agents/known';
import type { Tmux } from '../tmux/tmux';
import type { Caller, PaneRef } from '../tools/ports/caller';
import type { Greeting, Welcome } from '../wire/handshake';
import { frontEndOf } from './front-ends';
import type { Host } from './host';
import { locate } from './identity';
import { agentIn, type Lineage, lineageOf } from './lineage';
import { paneOf } from './panes';

type Located = Welcome & { caller: Caller };

/** How long a tool that works the same in any window may go by the last answer from tmux. */
const recentMs = 2_000;

/** An admitted process. Its ancestors stay the same, but which terminal they are in is asked each time. */
export class Connection {
  private pane?: PaneRef;
  private frontEnd?: number | 'undecidable';
  private last?: Located & { at: number };

  constructor(
    readonly pid: number,
    readonly greeting: Greeting,
    readonly lineage: Lineage,
    private readonly host: Host,
    private readonly tmux: () => Tmux | undefined,
  ) {}

  async locate(name?: string): Promise<Located> {
    const { host } = this;
    const cwd = this.greeting.cwd ?? (await host.processes.cwd(this.pid));
    const lineage = (this.lineage.daemonOf && (await this.throughFrontEnd(cwd))) ?? this.lineage;
    const tmux = lineage.tmuxServer && this.tmux();
    const pane = tmux && (this.pane ??= await paneOf(lineage, host.processes, tmux));
    const { claim, standby, terminal, chain } = await locate(lineage, host, pane && tmux && { pane, tmux });
    const agent = agentIn(chain, this.greeting.purpose === 'mcp');
    const caller = {
      id: agent ? `${agent.process.pid}-${agent.process.start}` : (terminal ?? 'outside'),
      name: name ?? agentOfKind(agent?.kind)?.title ?? (agent ? 'An agent' : 'A script'),
      cwd,
      terminal,
      pane,
      agent,
    };
    return { claim, standby, caller };
  }

  /** Locates the caller of a tool. */
  async identify(name: string, anyWindow = false, conversation?: string): Promise<Located> {
    const { last } = this;
    if (anyWindow && last?.claim && last.caller.pane && Date.now() - last.at < recentMs) return last;
    this.last = { ...(await this.locate(name)), at: Date.now() };
    this.host.seen({ ...this.last.caller, conversation }, 'called');
    return this.last;
  }

  private async throughFrontEnd(cwd: string | undefined): Promise<Lineage | undefined> {
    const pid = await frontEndOf(this.lineage, cwd, this.host.processes);
    // A conversation can outlive its front end in the daemon, and must not pass to the next one.
    if (pid === undefined || (this.frontEnd ??= pid) !== pid || pid === 'undecidable') return undefined;
    return lineageOf(pid, this.host.processes);
  }
}
