import * as vscode from 'vscode';
import { agentOfKind } from '../../agents/known';
import { until } from '../../base/until';
import { isRunning } from '../../system/processes/running';
import { livenessOf, type ProcessRef, type ProcessTable } from '../../system/processes/table';
import type { Caller } from '../../tools/ports/caller';
import type { Tab } from '../../tools/ports/terminals';
import { tabText } from '../escapes';
import type { Terminals, Tracked } from '../terminals';
import type { Row } from './row';
import type { RowStore } from './store';

/** How long an agent may take to end after it has closed its connection. */
const exitMs = 3_000;
/** In tmux, in sh and after a reload no event tells that an agent has ended, and one query can fail. */
const sweepMs = 2_000;

/** The agents of this window. Tabs, notifications and views all read from here. */
export class Roster implements vscode.Disposable {
  private readonly rows = new Map<string, Row>();
  private readonly changed = new vscode.EventEmitter<string>();
  /** Fires with the id of the terminal whose rows changed. */
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable[];
  private restoring = Promise.resolve();

  constructor(
    private readonly terminals: Terminals,
    private readonly store: RowStore,
    private readonly processes: ProcessTable,
  ) {
    setImmediate(() => void store.sweep());
    const sweeping = setInterval(() => {
      for (const row of this.all()) if (row.agent && !isRunning(row.agent.pid)) void this.checkExit(row, 0);
    }, sweepMs).unref();
    this.subscriptions = [
      { dispose: () => clearInterval(sweeping) },
      this.changed,
      terminals.onDidAdd(
        (tracked) => (this.restoring = this.restoring.then(() => this.restore(tracked)).catch(console.error)),
      ),
      terminals.onDidRemove((tracked) => this.release(tracked)),
      vscode.window.onDidEndTerminalShellExecution(({ terminal }) => {
        for (const row of this.in(terminals.of(terminal)?.id)) {
          if (row.kind && !row.agent) this.update(row, { state: 'exited' });
          else void this.checkExit(row, 0);
        }
      }),
    ];
  }

  all(): Row[] {
    return [...this.rows.values()];
  }

  in(terminal: string | undefined): Row[] {
    return this.all().filter((row) => row.terminal === terminal);
  }

  find(caller: Caller): Row | undefined {
    return this.rows.get(keyOf(caller));
  }

  /** The caller's row, begun afresh if another agent had its place. A caller with no terminal has none. */
  async enter(caller: Caller): Promise<Row | undefined> {
    const key = keyOf(caller);
    await this.restoring;
    // A pane may have been attached in another window until now.
    const stored = caller.pane && !this.rows.has(key) ? await this.store.get(key) : undefined;
    const tracked = this.terminals.get(caller.terminal);
    if (!tracked) {
      // Its session has been detached, so its last tab is no longer its own.
      this.detach(this.rows.get(key) ?? this.all().find((row) => same(row.agent, caller.agent?.process)));
      return undefined;
    }
    const { name, cwd, pane, agent } = caller;
    const place = { terminal: tracked.id, shell: { pid: tracked.pid, start: tracked.start } };
    const known = this.rows.get(key) ?? stored;
    // Of two programs that are alive in one terminal, the newer has the row.
    const older =
      known?.agent &&
      agent &&
      Number(agent.process.start) <= Number(known.agent.start) &&
      isRunning(known.agent.pid);
    const guest = !agent || agent.nested || older;
    // A row that a launch made is taken up by the first agent to appear.
    const awaited = known && !known.agent && known.kind !== undefined && !guest;
    if (known && known.state !== 'exited' && (guest || awaited || same(known.agent, agent.process))) {
      this.rows.set(key, known);
      this.update(known, awaited ? { ...place, agent: agent?.process } : place);
      return known;
    }
    const identity = {
      name: agentOfKind(agent?.kind)?.title ?? name,
      cwd,
      pane,
      kind: agent?.kind,
      agent: agent?.process,
    };
    return this.add({ key, ...place, ...identity, titledAt: 0, state: 'unknown', since: Date.now() });
  }

  add(row: Row): Row {
    const previous = this.rows.get(row.key);
    this.rows.set(row.key, row);
    this.store.save(row);
    if (previous && previous.terminal !== row.terminal) this.changed.fire(previous.terminal);
    this.changed.fire(row.terminal);
    return row;
  }

  update(row: Row, change: Partial<Row>): void {
    const before = { ...row };
    if (
      this.rows.get(row.key) !== row ||
      JSON.stringify(Object.assign(row, change)) === JSON.stringify(before)
    )
      return;
    if (row.state !== before.state) row.since = Date.now();
    this.store.save(row);
    if (before.terminal !== row.terminal) this.changed.fire(before.terminal);
    this.changed.fire(row.terminal);
  }

  remove(row: Row): void {
    this.detach(row);
    this.store.remove(row);
  }

  tabOf(tracked: Tracked): Tab {
    const nameOf = ({ id, terminal }: Tracked): string => {
      const title = this.in(id).find((row) => row.title && terminal.name.includes(tabText(row.title)))?.title;
      return title ?? terminal.name.replace(/^[\p{So}·*]+\s+/u, '');
    };
    const name = nameOf(tracked);
    const namesakes = vscode.window.terminals
      .flatMap((terminal) => this.terminals.of(terminal) ?? [])
      .filter((other) => nameOf(other) === name);
    const rows = this.in(tracked.id);
    const steadyName = rows.length > 0 ? rows.map((row) => row.title ?? row.name).join() : name;
    return {
      name,
      steadyName,
      pid: tracked.pid,
      namesakes: namesakes.length,
      rank: namesakes.indexOf(tracked) + 1,
    };
  }

  /** How a notification names a caller's tab. */
  labelOf(caller: Caller): string | undefined {
    return this.find(caller)?.title ?? this.terminals.get(caller.terminal)?.terminal.name;
  }

  /** A closed connection alone proves nothing: agents restart their servers. */
  left(caller: Caller): void {
    for (const row of this.all())
      if (same(row.agent, caller.agent?.process)) void this.checkExit(row, exitMs);
  }

  /** Settles once the rows as they are now would outlast a crash. */
  stored(): Promise<void> {
    return this.store.flush();
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  private async checkExit(row: Row, waitMs: number): Promise<void> {
    const { agent } = row;
    if (!agent || row.state === 'exited') return;
    const gone = await until(async () => (await livenessOf(this.processes, agent)) === 'gone', waitMs, 200);
    if (gone) this.update(row, { state: 'exited' });
  }

  /** Its pane is shown in no tab here now. The stored row waits for the next attach. */
  private detach(row: Row | undefined): void {
    if (row && this.rows.delete(row.key)) this.changed.fire(row.terminal);
  }

  private async restore(tracked: Tracked): Promise<void> {
    const stored = await this.store.all();
    if (this.terminals.get(tracked.id) !== tracked) return;
    for (const row of stored) {
      if (!same(row.shell, tracked) || this.rows.has(row.key)) continue;
      // A state that came from the terminal's output is stale now, since that stream does not resume.
      if (row.state !== 'exited' && !agentOfKind(row.kind)?.readHook) row.state = 'unknown';
      this.rows.set(row.key, row);
      void this.checkExit(row, 0).then(() => this.changed.fire(row.terminal));
    }
  }

  private release({ id, terminal }: Tracked): void {
    const reloading = terminal.exitStatus?.reason === vscode.TerminalExitReason.Shutdown;
    for (const row of this.in(id)) {
      this.rows.delete(row.key);
      if (!reloading && !row.pane) this.store.remove(row);
    }
    this.changed.fire(id);
  }
}

function keyOf({ pane, terminal }: Caller): string {
  return pane ? `${pane.socket}:${pane.id}` : (terminal ?? '');
}

function same(a: ProcessRef | undefined, b: ProcessRef | undefined): boolean {
  return a !== undefined && a.pid === b?.pid && a.start === b.start;
}
