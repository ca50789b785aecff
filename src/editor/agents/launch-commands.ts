import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { type Adapter, fill, type LaunchArguments } from '../../agents/adapter';
import { runAgentCommand } from '../../agents/own-commands';
import { builtInAgents } from '../../agents/registry';
import { plainLine } from '../../base/text';
import { findProgram } from '../../system/programs';
import type { AgentStarter, Launch } from '../../tools/window/agent-starter';
import { workspaceFolders } from '../inspection';
import { complain, inform, pickerText } from '../notices';
import { withProfileVariables } from '../terminal-host';

type Choice = vscode.QuickPickItem & { launch: Launch };

/** The commands New Agent, Continue and Attach. Each accepts an agent's id, which a key binding may pass. */
export function launchCommands(starter: AgentStarter): Record<string, (id?: unknown) => Promise<void>> {
  const command =
    (
      title: string,
      needs: (keyof LaunchArguments)[],
      choicesOf: (agent: Adapter) => Choice[] | Promise<Choice[]>,
    ) =>
    async (id?: unknown) => {
      try {
        const agents = (typeof id === 'string' ? [starter.installed(id)] : starter.agents()).filter(
          ({ launch }) => needs.some((kind) => launch.args[kind]),
        );
        const choices = (await Promise.all(agents.map(async (agent) => choicesOf(agent)))).flat();
        if (choices.length === 0) {
          inform(`${title}: there is nothing to choose from.`);
          return;
        }
        const direct = typeof id === 'string' && choices.length === 1;
        const picked = direct
          ? choices[0]
          : await vscode.window.showQuickPick(choices, { title, matchOnDescription: true });
        if (picked) await openChosen(starter, picked.launch);
      } catch (error) {
        complain(error);
      }
    };
  const plain = (agent: Adapter, args?: string[]): Choice[] => [
    {
      label: agent.title,
      description: findProgram(agent.program) ? undefined : 'not installed',
      launch: { agent, args },
    },
  ];
  return {
    newAgent: command('New Agent', ['prompt'], (agent) => plain(agent)),
    continueAgent: command('Continue the Last Conversation', ['continue'], (agent) =>
      plain(agent, agent.launch.args.continue),
    ),
    attachAgent: command('Attach to a Background Agent', ['attach'], backgroundJobs),
  };
}

/**
 * Starts an agent, and throws if it is not installed. If the launch names no folder and the workspace has several,
 * the user is asked which.
 */
export async function openChosen(starter: AgentStarter, launch: Launch): Promise<void> {
  starter.installed(launch.agent.id);
  const cwd = launch.cwd ?? (await pickFolder());
  if (cwd !== false) await starter.open({ ...launch, cwd });
}

/** Returns undefined if the workspace has no folder, and false if the user cancels. */
export async function pickFolder(): Promise<string | undefined | false> {
  const folders = workspaceFolders();
  return folders.length > 1
    ? ((await vscode.window.showWorkspaceFolderPick())?.uri.fsPath ?? false)
    : folders[0];
}

async function backgroundJobs(agent: Adapter): Promise<Choice[]> {
  const { jobs, args } = agent.launch;
  if (!jobs) return [];
  return jobs.parse((await runAgentCommand(agent, jobs.args)).stdout).map(({ id, name, cwd }) => ({
    label: pickerText(name),
    description: agent.title,
    launch: {
      agent,
      bare: true,
      args: fill(args.attach ?? [], { id }),
      cwd,
      known: { title: plainLine(name), titledBy: 'prompt' },
    },
  }));
}

/**
 * Registers a terminal profile for each built-in agent. A profile opens the user's own shell, into which the
 * agent's command is typed. The variable TERMSPAN_LAUNCH identifies that terminal when it opens.
 */
export function registerProfiles(starter: AgentStarter): vscode.Disposable {
  const expected = new Map<unknown, Adapter>();
  return vscode.Disposable.from(
    ...builtInAgents.map(({ id }) =>
      vscode.window.registerTerminalProfileProvider(`termspan.${id}`, {
        provideTerminalProfile() {
          const nonce = randomUUID();
          const agent = starter.installed(id);
          expected.set(nonce, agent);
          return new vscode.TerminalProfile({
            env: withProfileVariables({ ...starter.environmentOf(agent), TERMSPAN_LAUNCH: nonce }),
          });
        },
      }),
    ),
    vscode.window.onDidOpenTerminal((terminal) => {
      const nonce =
        'env' in terminal.creationOptions ? terminal.creationOptions.env?.TERMSPAN_LAUNCH : undefined;
      const agent = expected.get(nonce);
      if (!agent) return;
      expected.delete(nonce);
      terminal.show();
      starter.open({ agent }, terminal).catch(complain);
    }),
  );
}
