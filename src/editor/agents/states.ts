import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { justOpened } from '../../agents/conversation-locks';
import type { AgentDefinition, Signal } from '../../agents/definition';
import { agentOfKind, recognize } from '../../agents/known';
import { isObject, type JsonObject } from '../../base/json';
import { until } from '../../base/until';
import { foregroundOf } from '../../system/processes/foreground';
import type { ProcessTable } from '../../system/processes/table';
import type { ProgramReport } from '../../terminals/program-reports';
import type { Caller, CallerEvent } from '../../tools/ports/caller';
import type { Roster } from '../roster/roster';
import type { Row } from '../roster/row';
import type { Terminals, Tracked } from '../terminals';
import type { Alerts } from './alerts';
import type { Conversation, Conversations } from './conversations';
import { justLogged } from './prompt-log';
import { StatusFiles } from './status-files';
import { transition } from './transition';
import type { Visits } from './visits';

/** An agent's title goes idle for moments between its steps. */
const idleMs = 600;
/** The editor holds output back while it never pauses, as under a spinner. So a blink that stops means work. */
const blinkMs = 1_500;
/** How long an agent may take to start Termspan's server. */
const connectMs = 10_000;

/** Works out each agent's state without the model's help: from hooks, status files, state sequences, titles and calls. */
export class States implements vscode.Disposable {
  private readonly idling = new Map<Row, NodeJS.Timeout>();
  /** What is read from each row's output. Only for those rows will the end of a turn be seen. */
  private readonly sources = new WeakMap<Row, 'title' | 'stateSequence'>();
  /** The rows that have been given time to connect. */
  private readonly expected = new WeakSet<Row>();
  private readonly files: StatusFiles;
  private readonly subscriptions: vscode.Disposable[];

  constructor(
    private readonly parts: {
      terminals: Terminals;
      roster: Roster;
      alerts: Alerts;
      visits: Visits;
      conversations: Conversations;
      processes: ProcessTable;
    },
  ) {
    const { roster, terminals, conversations } = parts;
    const files = (this.files = new StatusFiles(roster, (row, signal) => this.apply(row, signal)));
    this.subscriptions = [
      files,
      roster.onDidChange((terminal) => {
        for (const row of roster.in(terminal)) {
          conversations.remember(row);
          files.follow(row);
          this.expectConnection(row);
        }
      }),
      vscode.window.onDidStartTerminalShellExecution(
        ({ terminal }) => void until(() => this.detect(terminals.of(terminal)), 900, 300),
      ),
    ];
  }

  async seen(caller: Caller, event: CallerEvent): Promise<void> {
    const { roster } = this.parts;
    if (event === 'disconnected') return roster.left(caller);
    if (event === 'listed') return void this.findConversation(roster.find(caller));
    // A script gets a row only when it has something to put there.
    const row = caller.agent && (await roster.enter(caller));
    if (!row || caller.agent?.nested) return;
    if (row.kind) roster.update(row, { connected: true });
    if (event !== 'called') return;
    if (!row.kind && caller.name !== row.name) roster.update(row, { name: caller.name });
    // An agent with no hooks that calls a tool is at work, whatever its last title said.
    if (!agentOfKind(row.kind)?.readHook && this.sources.has(row)) this.apply(row, { state: 'working' });
    if (caller.conversation && !row.conversation)
      await this.recallAndApply(row, { conversation: caller.conversation });
  }

  async hooked(caller: Caller, { agent, event }: JsonObject): Promise<void> {
    if (!isObject(event) || caller.agent?.nested) return;
    const texts = Object.entries(event).flatMap(([key, value]): [string, string][] =>
      typeof value === 'string' ? [[key, value]] : [],
    );
    const signal = agentOfKind(agent)?.readHook?.(Object.fromEntries(texts));
    const row = signal && (await this.parts.roster.enter(caller));
    // One tool can end while another of its batch waits for permission.
    if (row && !(signal.state === 'working' && !signal.prompt && this.files.saysWaiting(row)))
      await this.recallAndApply(row, signal);
  }

  /** Takes the titles and states that a terminal's program has written, which may come many at once. */
  async reported(tracked: Tracked, reports: ProgramReport[]): Promise<void> {
    if (!this.rowOf(tracked)) await this.detect(tracked);
    const row = this.rowOf(tracked);
    const agent = agentOfKind(row?.kind);
    if (!row || !agent) return;
    for (const report of reports) {
      if ('status' in report) this.readStateSequence(row, agent, report.status);
      else if (this.sources.get(row) !== 'stateSequence') this.readTitle(row, agent, report.title);
    }
  }

  private readStateSequence(row: Row, agent: AgentDefinition, fields: Record<string, string>): void {
    const signal = agent.readStateSequence?.(fields);
    if (!signal) return;
    this.sources.set(row, 'stateSequence');
    const idleSince = row.since;
    const startsTurn = signal.state === 'working' && row.state !== 'needs_you';
    this.apply(row, signal);
    if (startsTurn && agent.promptLog)
      void this.findPrompt(row, agent.promptLog(homedir(), process.env), false, idleSince);
  }

  private readTitle(row: Row, agent: AgentDefinition, title: string): void {
    const signal = agent.readTitle?.(title);
    if (!signal) return;
    this.sources.set(row, 'title');
    const before = row.state;
    const idle = before === 'done' || (before === 'working' && this.idling.has(row));
    // With no prompt known, what has ended is its start-up.
    if (signal.state === 'done' && before === 'unknown' && !row.expectUntil) this.apply(row, signal);
    else if (signal.state === 'done')
      this.later(row, idleMs, () => ({ ...signal, quiet: !row.title && !row.conversation }));
    else this.apply(row, signal);
    if (signal.state === 'needs_you' && before === 'needs_you' && agent.blinks)
      this.later(row, blinkMs, () => ({ state: 'working' }));
    // From an unknown state a spinner may be its start-up, and the log's last prompt another agent's.
    if (signal.state === 'working' && idle && agent.promptLog)
      void this.findPrompt(row, agent.promptLog(homedir(), process.env), before === 'working');
  }

  private expectConnection(row: Row): void {
    if (!agentOfKind(row.kind) || !row.agent || this.expected.has(row)) return;
    this.expected.add(row);
    setTimeout(() => this.parts.roster.update(row, { connected: row.connected ?? false }), connectMs).unref();
  }

  dispose(): void {
    for (const timer of this.idling.values()) clearTimeout(timer);
    vscode.Disposable.from(...this.subscriptions).dispose();
  }

  /** Applies a signal unless another comes first. */
  private later(row: Row, ms: number, signal: () => Signal): void {
    clearTimeout(this.idling.get(row));
    this.idling.set(
      row,
      setTimeout(() => this.apply(row, signal()), ms),
    );
  }

  private rowOf({ id }: Tracked): Row | undefined {
    return this.parts.roster.in(id).find(({ pane, state }) => !pane && state !== 'exited');
  }

  /** Gives a row to a known agent in the foreground, whether or not it ever connects. */
  private async detect(tracked: Tracked | undefined): Promise<boolean> {
    const { processes, roster } = this.parts;
    const { process: info } = tracked ? await foregroundOf(processes, tracked.pid) : {};
    const definition = info && recognize(info.argv);
    if (!info || !definition) return !tracked;
    const agent = { kind: definition.id, process: { pid: info.pid, start: info.start }, nested: false };
    await roster.enter({
      id: '',
      name: definition.title,
      terminal: tracked?.id,
      cwd: await processes.cwd(info.pid),
      agent,
    });
    return true;
  }

  /** A conversation that opens during a turn is a subagent's, and the first is learnt from its prompt. */
  private async findConversation(row: Row | undefined): Promise<void> {
    const folder = agentOfKind(row?.kind)?.conversationLocks?.(homedir(), process.env);
    if (!folder || row?.state !== 'done' || !row.conversation) return;
    const conversation = await justOpened(folder);
    if (conversation && !this.isAnothers(conversation, row)) await this.recallAndApply(row, { conversation });
  }

  private isAnothers(conversation: string | undefined, row: Row): boolean {
    return this.parts.roster
      .all()
      .some((other) => other !== row && other.state !== 'exited' && other.conversation === conversation);
  }

  /** `midTurn` says that the row may only have paused, and then keeps its conversation. */
  private async findPrompt(row: Row, log: string, midTurn: boolean, idleSince?: number): Promise<void> {
    const found = async (): Promise<boolean> => {
      const signal = await justLogged(log, idleSince);
      const busy = this.parts.roster
        .all()
        .filter(
          (other) => other.kind === row.kind && Date.now() - other.since < 3_000 && other.state === 'working',
        );
      if (!signal || this.isAnothers(signal.conversation, row) || busy.some((other) => other !== row))
        return false;
      if (midTurn && (row.conversation ?? signal.conversation) !== signal.conversation) return false;
      await this.recallAndApply(row, signal);
      return true;
    };
    await until(found, 1_000, 250);
  }

  /** For a signal that may name a conversation, whose stored title the row then takes. */
  private async recallAndApply(row: Row, signal: Signal): Promise<void> {
    const { conversation } = signal;
    const isNew = conversation !== undefined && conversation !== row.conversation;
    this.apply(row, signal, isNew ? await this.parts.conversations.find(row.kind, conversation) : undefined);
  }

  private apply(row: Row, signal: Signal, known?: Conversation): void {
    const { roster, alerts, visits } = this.parts;
    const { state, quiet, message, prompt } = signal;
    if (state) {
      clearTimeout(this.idling.get(row));
      this.idling.delete(row);
    }
    const { change, alert, repeatAt } = transition(row, signal, known, Date.now());
    if (repeatAt) this.later(row, repeatAt - Date.now() + 1, () => ({ state, quiet, message }));
    if (prompt && row.state !== 'exited') visits.prompted(row);
    roster.update(row, change);
    if (alert && row.state === alert) void alerts.stopped(row, alert);
  }
}
