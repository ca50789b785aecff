import { agentIn } from '../agents/processes';
import { isRunning } from '../system/processes/running';
import type { Tmux } from '../tmux/tmux';
import type { Caller, PaneRef } from '../tools/ports/caller';
import type { Greeting, Welcome } from '../wire/handshake';
import { frontEndOf } from './front-ends';
import type { Host } from './host';
import { locate } from './identity';
import { crossesTty, type Lineage, lineageOf } from './lineage';
import { paneOf } from './panes';

type Located = Welcome & { caller: Caller };

/** For this long, a tool that works the same in any window may reuse the last location of a caller in tmux. */
const recentMs = 2_000;

/**
 * A process that has been admitted to the window's socket. Its ancestors are mostly read only once, but the terminal
 * that they are in is looked up at each call.
 */
export class Connection {
  private pane?: PaneRef;
  private frontEnd?: number | 'undecidable';
  /** The process has been found behind a program such as GNU screen. */
  private wasRelayed = false;
  /** The caller as it was last located. */
  lastCaller?: Caller;
  private last?: Located & { at: number };

  constructor(
    readonly pid: number,
    readonly greeting: Greeting,
    private lineage: Lineage,
    private readonly host: Host,
    private readonly tmux: () => Tmux | undefined,
  ) {}

  get isInTmux(): boolean {
    return this.lineage.tmuxServer !== undefined;
  }

  /** Whether the process is in a session that can be detached, and then attached in another terminal. */
  get canMove(): boolean {
    return this.wasRelayed || this.isInTmux;
  }

  async locate(name?: string): Promise<Located> {
    const { host } = this;
    if (this.isLineageStale()) this.lineage = await lineageOf(this.pid, host.processes);
    const cwd = this.greeting.cwd ?? (await host.processes.cwd(this.pid));
    const lineage = (this.lineage.daemonOf && (await this.throughFrontEnd(cwd))) ?? this.lineage;
    const tmux = lineage.tmuxServer && this.tmux();
    if (tmux) this.pane ??= await paneOf(lineage, host.processes, tmux);
    const pane = tmux && this.pane;
    const { claim, standby, terminal, isDetached, chain } = await locate(
      lineage,
      host,
      pane && tmux && { pane, tmux },
    );
    this.wasRelayed ||= terminal !== undefined && crossesTty(chain);
    const registry = host.registry();
    const agent = agentIn(chain, this.greeting.purpose === 'mcp', registry.agents);
    const caller = {
      id: agent ? `${agent.process.pid}-${agent.process.start}` : (terminal ?? 'outside'),
      name: name ?? registry.get(agent?.kind)?.title ?? (agent ? 'An agent' : 'A script'),
      cwd,
      terminal,
      pane,
      isDetached,
      agent,
    };
    this.lastCaller = caller;
    return { claim, standby, caller };
  }

  /** Locates the caller of a tool. */
  async identify(name: string, anyWindow = false, conversation?: string): Promise<Located> {
    const { last } = this;
    if (anyWindow && last?.claim && last.caller.pane && Date.now() - last.at < recentMs) return last;
    const located = { ...(await this.locate(name)), at: Date.now() };
    this.last = located;
    await this.host.seen({ ...located.caller, conversation }, 'called');
    return located;
  }

  /** True if the process table did not answer last time, or if the client of the caller's session has detached. */
  private isLineageStale(): boolean {
    const { chain } = this.lineage;
    return chain.length === 0 || (this.wasRelayed && chain.some(({ pid }) => !isRunning(pid)));
  }

  /** For a caller under an agent's shared daemon, the lineage of the front end that it belongs to. */
  private async throughFrontEnd(cwd: string | undefined): Promise<Lineage | undefined> {
    const pid = await frontEndOf(this.lineage, cwd, this.host.processes).catch(() => undefined);
    if (pid === undefined) return undefined;
    this.frontEnd ??= pid;
    // A conversation can live on in the daemon after its front end has exited. It must not pass to the next front end.
    if (this.frontEnd !== pid || pid === 'undecidable') return undefined;
    return lineageOf(pid, this.host.processes);
  }
}
