import { agentUnder } from '../agents/processes';
import { builtInAgent, type Registry } from '../agents/registry';
import type { Disposable } from '../base/events';
import { takeOutput } from '../roster/intake';
import type { AgentRecord, Pane } from '../roster/record';
import { keyOf, type Roster } from '../roster/roster';
import { foregroundOf } from '../system/processes/foreground';
import type { ProcessInfo } from '../system/processes/table';
import type { Terminals } from '../terminals/terminals';
import type { Values } from '../tmux/records';
import type { Tmux } from '../tmux/tmux';
import { terminalOf } from './identity';
import { socketNamedBy } from './panes';

export interface ScannerParts {
  terminals: Pick<Terminals, 'list' | 'processes' | 'clock' | 'pace'>;
  roster: Roster;
  registry(): Registry;
  tmux(): Tmux | undefined;
}

const paneFields = [
  'socket_path',
  'session_id',
  'pane_id',
  'pane_pid',
  'pane_current_command',
  'pane_title',
] as const;
type PaneValues = Values<(typeof paneFields)[number]>;

interface Server {
  /** For each tmux client that runs in one of this window's terminals, that terminal, by the client's pid. */
  clients: Map<number, string>;
  /** What each pane ran when it was last seen, and since when. */
  panes: Map<string, { command: string; since: number; hasRecord: boolean }>;
}

const restMs = 2_000;
/** The shorter pause between scans, used during a turn of an agent whose state is read from its title. */
const busyMs = 400;
/** How long a pane's new command is searched for an agent, since a wrapper can be slow to start one. */
const searchMs = 15_000;

/**
 * Finds the agents in tmux panes, and reads their titles. tmux (3.2a to 3.7c) passes neither a pane's title nor its
 * command on to the terminal, so this polls the servers that this window's tabs and rows belong to.
 */
export class PaneScanner implements Disposable {
  private readonly servers = new Map<string, Server>();
  private readonly subscription: Disposable;
  private timer?: Disposable;
  private scanning = Promise.resolve();
  private isDisposed = false;

  constructor(private readonly parts: ScannerParts) {
    // In a shell with no integration, an agent's own call is the first sign of tmux.
    this.subscription = parts.roster.onDidChange((terminal) => {
      for (const { pane } of parts.roster.in(terminal)) if (pane && this.add(pane.socket)) this.scanIn(0);
    });
  }

  /** Follows the server of a tmux client that runs in one of this window's terminals. */
  async follow(client: ProcessInfo): Promise<void> {
    const { processes } = this.parts.terminals;
    const sessions = await this.parts
      .tmux()
      ?.at(await socketNamedBy(client, processes))
      .list(['list-sessions'], ['socket_path']);
    const socket = sessions?.[0]?.socket_path;
    if (!socket) throw new Error('The tmux server has not started yet.');
    this.add(socket);
    await this.scan();
  }

  /** Scans every server, after any scan that is under way, and schedules the next scan. It never rejects. */
  scan(): Promise<void> {
    this.scanning = this.scanning.then(async () => {
      for (const [socket, server] of this.servers) {
        const isAttached = await this.scanServer(socket, server).catch(
          () => this.recordsOn(socket).length > 0,
        );
        if (!isAttached) this.servers.delete(socket);
      }
      const isBusy = this.parts.roster.all().some(isFollowedByTitle);
      if (this.servers.size > 0) this.scanIn(isBusy ? busyMs : restMs);
    });
    return this.scanning;
  }

  dispose(): void {
    this.isDisposed = true;
    this.servers.clear();
    this.timer?.dispose();
    this.subscription.dispose();
  }

  private add(socket: string): boolean {
    if (this.isDisposed || this.servers.has(socket)) return false;
    this.servers.set(socket, { clients: new Map(), panes: new Map() });
    return true;
  }

  private scanIn(ms: number): void {
    this.timer?.dispose();
    this.timer = this.parts.terminals.pace.after(ms, () => {
      void this.scan();
    });
  }

  private recordsOn(socket: string): AgentRecord[] {
    return this.parts.roster.all().filter(({ pane }) => pane?.socket === socket);
  }

  /** Scans one server. False once no tab of this window is attached to it, and no row here is for one of its panes. */
  private async scanServer(socket: string, server: Server): Promise<boolean> {
    const { roster } = this.parts;
    const tmux = this.parts.tmux()?.at({ path: socket });
    if (!tmux) return false;
    // A record that is made during the scan may be newer than what tmux answers.
    const before = this.recordsOn(socket);
    const at = this.parts.terminals.clock.now();
    const listed = await tmux.list(['list-clients'], ['client_pid', 'client_activity', 'session_id']);
    const panes = await tmux.list(['list-panes', '-a'], paneFields);
    const clients = listed.toReversed().sort((a, b) => Number(b.client_activity) - Number(a.client_activity));
    await this.placeClients(
      server,
      clients.map(({ client_pid }) => Number(client_pid)),
    );

    const byId = new Map<string, PaneValues[]>();
    for (const pane of panes) byId.set(pane.pane_id, [...(byId.get(pane.pane_id) ?? []), pane]);
    for (const { key, pane } of before) if (!byId.has(pane?.id ?? '')) roster.remove(key);
    for (const id of server.panes.keys()) if (!byId.has(id)) server.panes.delete(id);
    for (const [id, links] of byId) {
      const pane = { socket, id };
      const key = keyOf({ pane });
      // A tmux window can be linked into several sessions, and its panes are then listed once for each.
      const showing = clients.filter((client) =>
        links.some(({ session_id }) => session_id === client.session_id),
      );
      const terminals = showing.map(({ client_pid }) => server.clients.get(Number(client_pid)));
      if (links[0] && terminals.some(Boolean)) await this.scanPane(server, pane, links[0], terminals, at);
      else {
        server.panes.delete(id);
        if (!links[0] || !before.some((record) => record.key === key)) continue;
        roster.detach(key);
        takeOutput(roster, key, [{ title: links[0].pane_title }], at);
      }
    }
    return server.clients.size > 0 || this.recordsOn(socket).length > 0;
  }

  private async placeClients({ clients }: Server, pids: number[]): Promise<void> {
    const { terminals } = this.parts;
    const around = { processes: terminals.processes, terminals: () => terminals.list() };
    for (const pid of clients.keys()) if (!pids.includes(pid)) clients.delete(pid);
    for (const pid of pids) {
      const terminal = clients.get(pid) ?? (await terminalOf(pid, around));
      if (terminal) clients.set(pid, terminal);
    }
  }

  /**
   * `showing` has the terminal of each client that shows the pane, the last used first. It has undefined for a client
   * that is not in this window.
   */
  private async scanPane(
    server: Server,
    pane: Pane,
    values: PaneValues,
    showing: (string | undefined)[],
    at: number,
  ): Promise<void> {
    const { roster, terminals } = this.parts;
    const key = keyOf({ pane });
    const record = roster.get(key);
    const command = `${values.pane_pid} ${values.pane_current_command}`;
    const last = server.panes.get(pane.id);
    const isSame = last?.command === command && (record !== undefined || !last.hasRecord);
    const since = isSame ? last.since : at;
    if (record && !showing.includes(record.terminal))
      await roster.enter({ name: record.name, terminal: showing.find(Boolean), pane });
    if (record && !isSame) await roster.checkProcess(key);
    const terminal = roster.get(key)?.terminal ?? showing[0];
    const isKnown = isSame && builtInAgent(record?.kind) !== undefined;
    if (terminal && !isKnown && at - since < searchMs) {
      const { processes } = terminals;
      const { process: leader } = await foregroundOf(processes, Number(values.pane_pid));
      const { agent } = leader ? await agentUnder(leader, processes, this.parts.registry().agents) : {};
      if (agent)
        await roster.enter({
          name: 'An agent',
          terminal,
          pane,
          agent,
          cwd: await processes.cwd(agent.process.pid),
        });
    }
    // A pane that belongs to another editor window is not remembered, so that it is searched afresh if it moves here.
    if (terminal) server.panes.set(pane.id, { command, since, hasRecord: roster.get(key) !== undefined });
    takeOutput(roster, key, [{ title: values.pane_title }], at);
  }
}

function isFollowedByTitle({ pane, kind, phase, evidence }: AgentRecord): boolean {
  const isInTurn = phase === 'working' || phase === 'needs_you' || evidence.turn?.state === 'calling';
  return pane !== undefined && isInTurn && builtInAgent(kind)?.observe?.title !== undefined;
}
