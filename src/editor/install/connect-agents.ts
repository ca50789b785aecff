import * as vscode from 'vscode';
import { type AgentDefinition, withArgs } from '../../agents/definition';
import { knownAgents } from '../../agents/known';
import { runAgentCommand } from '../../agents/own-commands';
import type { Home } from '../../install/home';
import { isWindows } from '../../system/platform';
import { findProgram } from '../../system/programs';
import { failureOf } from '../../system/run';
import { commandLine } from '../../system/shells';
import { withoutLinks } from '../escapes';
import { setting } from '../settings/reader';

type Item = vscode.QuickPickItem & { run?: () => Promise<void> };

export async function connectAgents(home: Home): Promise<void> {
  const separator = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const remark = ({ id, program }: AgentDefinition): string | undefined => {
    if (!findProgram(program)) return 'not installed';
    return id === 'claude' && setting('termspan.claude.autoConnect')
      ? 'not needed: new terminals have it'
      : undefined;
  };
  const items: Item[] = [
    ...knownAgents.map((agent) => ({
      label: `Connect ${agent.title}`,
      description: remark(agent),
      run: () => change(agent, agent.connect?.(home.installation(agent.id))),
    })),
    separator('other clients'),
    { label: 'Copy MCP Configuration', run: () => copyConfiguration(home) },
    separator('undo'),
    ...knownAgents.map((agent) => ({ label: `Disconnect ${agent.title}`, run: () => change(agent) })),
  ];
  await (await vscode.window.showQuickPick(items, { title: 'Connect Agents to Termspan' }))?.run?.();
}

/** Connects with these arguments, or disconnects. Connecting removes first, so it never adds a second server. */
async function change(agent: AgentDefinition, connect?: string[]): Promise<void> {
  const { title, program, disconnect = [] } = agent;
  const { window } = vscode;
  if (!findProgram(program))
    return void window.showErrorMessage(`${title} is not installed: "${program}" is not on PATH.`);
  const steps = connect ? [disconnect, connect] : [disconnect];
  const shell = isWindows ? 'powershell' : 'bash';
  const detail = `Termspan will run:\n\n${steps.map((args) => commandLine(shell, [program, ...args])).join('\n')}`;
  const question = `${connect ? 'Connect' : 'Disconnect'} ${title}?`;
  if (!(await window.showInformationMessage(question, { modal: true, detail }, 'Run'))) return;
  const failure = await window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: `Running ${program}` },
    async () => {
      const removal = await runAgentCommand(agent, disconnect);
      return failureOf(connect ? await runAgentCommand(agent, connect) : removal);
    },
  );
  if (failure) return void window.showErrorMessage(withoutLinks(`${program} failed: ${failure}`));
  void window.showInformationMessage(
    `${title} is ${connect ? 'connected' : 'disconnected'}, from its next start.`,
  );
}

async function copyConfiguration({ launcher }: Home): Promise<void> {
  const mcpServers = { termspan: withArgs(launcher, 'mcp') };
  await vscode.env.clipboard.writeText(JSON.stringify({ mcpServers }, null, 2));
  void vscode.window.showInformationMessage(
    'Copied. For a client outside the terminals, add "--window" to args.',
  );
}
