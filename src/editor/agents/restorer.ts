import { basename } from 'node:path';
import * as vscode from 'vscode';
import { withoutLinks } from '../../base/editor-text';
import { messageOf } from '../../base/errors';
import type { Log } from '../../base/log';
import { counted } from '../../base/prose';
import type { OpenAgent, OpenAgents } from '../../roster/open-agents';
import { isStranded } from '../../roster/stranded';
import { hangUp } from '../../system/processes/hang-up';
import type { ProcessTable } from '../../system/processes/table';
import { quoted } from '../../tools/confirm/legible';
import type { AgentStarter } from '../../tools/window/agent-starter';
import { relaunchOf } from '../../tools/window/relaunch';
import type { Dialogs } from '../dialogs';
import { complain, inform, pickerText, warn } from '../notices';

interface Parts {
  openAgents: OpenAgents;
  processes: ProcessTable;
  starter: AgentStarter;
  dialogs: Dialogs;
  log: Log;
  workspace(): string;
}

const labelOf = ({ title, name }: OpenAgent): string => title ?? name;

/** Offers to reopen the agents that ended with the editor. Nothing starts until the user asks. */
export class Restorer implements vscode.Disposable {
  /** How many of this window's agents can be restored. */
  count = 0;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly parts: Parts) {}

  /**
   * Shows a notification that offers to restore this window's agents, unless all have been offered before. It never
   * rejects.
   */
  async offer(): Promise<void> {
    const own = await this.recount();
    if (own.every(({ isOffered }) => isOffered)) return;
    const fresh = await this.parts.openAgents.markOffered(own).catch(() => []);
    if (fresh.length === 0) return;
    const names = own.map((agent) => quoted(labelOf(agent), 40)).join(', ');
    const text = `${counted(own.length, 'agent')} ended with the editor: ${names}.`;
    void vscode.window
      .showInformationMessage(withoutLinks(text), 'Restore All', 'Choose…')
      .then((pressed) => {
        if (pressed) this.restore(pressed === 'Restore All' ? 'all' : undefined).catch(complain);
      });
  }

  /** Asks which agents to reopen. If `which` is "all", this window's agents are reopened without asking. */
  async restore(which?: unknown): Promise<void> {
    const { openAgents } = this.parts;
    const ended = await openAgents.ended();
    const own = ended.filter((agent) => this.isOwn(agent));
    if ((which === 'all' ? own : ended).length === 0)
      inform('No agent ended with the editor. "Resume Agent" lists all past conversations.');
    else {
      const chosen =
        which === 'all' ? own : await this.choose([...own, ...ended.filter((one) => !own.includes(one))]);
      // This window's agents that the user has left unticked are not offered again.
      if (chosen) await openAgents.take(own.filter((one) => !chosen.includes(one)));
      for (const agent of chosen ?? []) await this.reopen(agent);
    }
    await this.recount();
  }

  /** Updates `count`, and returns this window's agents that can be restored. It never rejects. */
  async recount(): Promise<OpenAgent[]> {
    const ended = await this.parts.openAgents.ended().catch((error: unknown) => {
      this.parts.log.warn(`The agents to restore were not read: ${messageOf(error)}`);
      return [];
    });
    const own = ended.filter((agent) => this.isOwn(agent));
    if (own.length === this.count) return own;
    this.count = own.length;
    void vscode.commands.executeCommand('setContext', 'termspan.canRestore', own.length > 0);
    this.changed.fire();
    return own;
  }

  /** Ends any process that is left from this conversation's last run. Rejects if the process does not end. */
  async makeWayFor({ kind, id }: { kind: string; id: string }): Promise<void> {
    for (const agent of await this.parts.openAgents.ended().catch(() => []))
      if (agent.kind === kind && agent.conversation === id) await this.endIfStranded(agent);
  }

  dispose(): void {
    this.changed.dispose();
  }

  /**
   * An agent can outlive a crashed editor. It is ended first, since two processes must not write to one
   * conversation.
   */
  private async endIfStranded(one: OpenAgent): Promise<void> {
    const { processes } = this.parts;
    if (await isStranded(processes, one)) await hangUp(processes, one.agent);
  }

  private isOwn({ workspace }: OpenAgent): boolean {
    return workspace === this.parts.workspace();
  }

  private async choose(agents: OpenAgent[]): Promise<OpenAgent[] | undefined> {
    const items = agents.map((agent) => {
      const { name, cwd, model, conversation, unchecked } = agent;
      const facts = [
        name,
        cwd && basename(cwd),
        model,
        !conversation && 'a new conversation',
        !this.isOwn(agent) && 'from another window',
      ];
      return {
        label: pickerText(labelOf(agent)),
        description: pickerText(facts.filter(Boolean).join(' · ')),
        detail:
          unchecked && pickerText(`It ran with ${unchecked}, which is not carried over unless you agree.`),
        picked: this.isOwn(agent),
        agent,
      };
    });
    const placeHolder = 'Those that you untick are not offered again. Resume Agent still lists them.';
    const picked = await vscode.window.showQuickPick(items, {
      title: 'Restore Agents',
      placeHolder,
      canPickMany: true,
    });
    return picked?.map(({ agent }) => agent);
  }

  private async reopen(agent: OpenAgent): Promise<void> {
    const { openAgents, starter, dialogs } = this.parts;
    const who = quoted(labelOf(agent));
    // Another window may have reopened it meanwhile.
    if ((await openAgents.take([agent])).length === 0) return;
    try {
      const { launch, carried } = relaunchOf(agent, starter);
      const detail = `${launch.agent.title} is set up with ${carried}, which turns its permission checks off.`;
      const pressed = carried
        ? await dialogs.choose(`Restore ${who}?`, detail, ['Not Now', 'Skip It'], ['Restore'])
        : 'Restore';
      if (pressed === 'Skip It') return;
      if (pressed !== 'Restore') return await openAgents.putBack({ ...agent, isOffered: true });
      await this.endIfStranded(agent);
      await starter.open(launch);
      if (agent.unchecked && !carried)
        warn(`${who} ran with ${agent.unchecked}. It is back without that, so it asks for permission.`);
    } catch (error) {
      complain(`${who} was not restored: ${messageOf(error)}`);
      await openAgents.putBack({ ...agent, isOffered: true });
    }
  }
}
