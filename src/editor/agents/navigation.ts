import * as vscode from 'vscode';
import { until } from '../../base/until';
import type { ActionResult, Spot } from '../../roster/actions';
import { type Card, troubles } from '../../roster/card';
import type { Inbox } from '../../roster/inbox';
import type { AgentRecord, Pane } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import { nextJump, type Round } from '../../roster/round';
import type { Terminals } from '../../terminals/terminals';
import type { Panes } from '../../tools/ports/panes';
import { flashStatus, inform } from '../notices';
import type { Attention } from './attention';

interface Parts {
  terminals: Terminals;
  roster: Roster;
  inbox: Inbox;
  attention: Attention;
  panes(): Panes;
}

const focusWindow = 'workbench.action.focusWindow';
const raiseMs = 1_000;
const attachMs = 5_000;

/** Takes the user to an agent in any window, and back to where they began. */
export class Navigation {
  private round?: Round;
  private readonly attaching = new Map<string, vscode.Terminal>();

  constructor(private readonly parts: Parts) {}

  /** `origin` is given when this is one jump in a round of the waiting agents. It is where Go Back returns to. */
  async goTo(card: Card, origin?: Spot): Promise<void> {
    const { inbox } = this.parts;
    if (card.place === 'outside') return flashStatus(`"${card.label}" runs outside the editor's terminals.`);
    if (card.place === 'detached' && card.pane)
      return this.jumped(card.key, origin, await this.attach(card.key, card.pane));
    const name = inbox.windowOf(card.key)?.name;
    const { is } = await inbox.act(card, { type: 'show', origin });
    if (is === 'unraised')
      inform(`"${card.label}" is in the window "${name}", which this editor cannot bring to the front.`);
  }

  /** Goes to the agent that has waited longest, and from there to the next. Unread news comes after those. */
  async goToNext(from?: unknown): Promise<void> {
    const { inbox, attention, terminals } = this.parts;
    const isInTerminal = from !== 'editor';
    const here = {
      window: process.pid,
      terminal: isInTerminal ? terminals.active()?.id : undefined,
      key: isInTerminal ? (await attention.rowInFront())?.key : undefined,
    };
    const jump = nextJump(inbox.cards(), here, this.round, Date.now());
    if (!jump) return this.sayNoneWaits();
    // A jump within this window updates the user's position in `show`. After a jump to another window, the user is
    // still here as far as this window knows.
    this.jumped(jump.card.key, jump.origin, here.terminal);
    await this.goTo(jump.card, jump.origin);
  }

  async goBack(): Promise<void> {
    const { inbox } = this.parts;
    if (!this.round) return;
    const { origin } = this.round;
    this.round = { ...this.round, at: 0 };
    const window = inbox.windows().find(({ pid }) => pid === origin.window);
    if (!window) return flashStatus('The window where you began has closed or reloaded.');
    const { is } = await inbox.actIn(window.pid, { type: 'return', spot: origin });
    if (is === 'unraised')
      inform(`You began in the window "${window.name}", which this editor cannot bring to the front.`);
  }

  /** Shows one of this window's agents. If the user has asked from another window, this window is raised too. */
  async show(record: AgentRecord, origin: Spot | undefined, isFromElsewhere: boolean): Promise<ActionResult> {
    const { terminals, attention } = this.parts;
    terminals.get(record.terminal)?.terminal.show();
    this.jumped(record.key, origin, record.terminal);
    if (record.pane) await this.parts.panes().showPane(record.pane);
    if (isFromElsewhere && !(await raiseWindow())) return { is: 'unraised' };
    attention.reached(record);
    return { is: 'done' };
  }

  async returnTo({ terminal, key }: Spot, isFromElsewhere: boolean): Promise<ActionResult> {
    const { terminals, roster } = this.parts;
    if (this.round) this.round = { ...this.round, at: 0 };
    const tracked = terminals.get(terminal);
    const record = tracked && roster.get(key);
    if (record) return this.show(record, undefined, isFromElsewhere);
    if (tracked) tracked.terminal.show();
    else await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
    return { is: isFromElsewhere && !(await raiseWindow()) ? 'unraised' : 'done' };
  }

  private jumped(last: string, origin: Spot | undefined, terminal: string | undefined): void {
    if (origin) this.round = { origin, last, standing: { window: process.pid, terminal }, at: Date.now() };
  }

  private sayNoneWaits(): void {
    const unknown = this.parts.inbox.windows().find(({ trouble }) => trouble);
    if (unknown?.trouble)
      inform(`No listed agent needs you. The window "${unknown.name}" ${troubles[unknown.trouble]}`);
    else flashStatus('No agent needs you.');
  }

  /**
   * Attaches to a detached tmux pane in a new terminal, and returns that terminal's id. The terminal's own process
   * is the tmux client, so no command is typed, and the terminal closes at the next detach.
   */
  private async attach(key: string, pane: Pane): Promise<string | undefined> {
    const { terminals, roster, attention } = this.parts;
    const panes = this.parts.panes();
    // A second click can come before the first tab has attached.
    if (this.attaching.has(key)) return terminals.of(this.attaching.get(key))?.id;
    const { command, args } = panes.attachCommand(pane);
    const terminal = vscode.window.createTerminal({
      shellPath: command,
      shellArgs: args,
      env: { TMUX: null },
    });
    this.attaching.set(key, terminal);
    terminal.show();
    const isHere = (): boolean => roster.in(terminals.of(terminal)?.id).some((record) => record.key === key);
    try {
      await panes.showPane(pane);
      await until(() => terminal.exitStatus ?? isHere(), attachMs, 50);
    } finally {
      this.attaching.delete(key);
    }
    const record = roster.get(key);
    if (record && isHere()) attention.reached(record);
    return terminals.of(terminal)?.id;
  }
}

/** Brings this window to the front, and returns whether that worked. A page in a browser cannot raise itself. */
export async function raiseWindow(): Promise<boolean> {
  const { commands, workspace, window, env } = vscode;
  if (env.uiKind === vscode.UIKind.Web) return false;
  const own = workspace.workspaceFile ?? workspace.workspaceFolders?.[0]?.uri;
  if ((await commands.getCommands(true)).includes(focusWindow)) await commands.executeCommand(focusWindow);
  // Before VS Code 1.128, opening a folder that is open already raises its window.
  else if (own && own.scheme !== 'untitled')
    await commands.executeCommand('vscode.openFolder', own, { forceNewWindow: true });
  return until(() => window.state.focused, raiseMs, 50);
}
