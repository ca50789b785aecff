import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { type AgentDefinition, fill, type Launches } from '../../agents/definition';
import { knownAgents } from '../../agents/known';
import { runAgentCommand } from '../../agents/own-commands';
import { messageOf } from '../../base/errors';
import { isObject, parseObject } from '../../base/json';
import { plainLine } from '../../base/text';
import { findProgram } from '../../system/programs';
import { withoutIcons, withoutLinks } from '../escapes';
import { workspaceFolders } from '../inspection';
import { type Conversations, isConversationId } from './conversations';
import type { Launch, Launcher } from './launcher';

type Choice = vscode.QuickPickItem & { launch: Launch };

const complain = (error: unknown): void =>
  void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
const inert = (text: string): string => withoutIcons(plainLine(text));

/** New, Continue, Resume, Fork and Attach. Each takes an agent's id, as a key binding may give one. */
export function launchCommands(
  launcher: Launcher,
  conversations: Conversations,
): Record<string, (id?: unknown) => Promise<void>> {
  const command =
    (
      title: string,
      needs: keyof Launches,
      choicesOf: (agent: AgentDefinition) => Choice[] | Promise<Choice[]>,
    ) =>
    async (id?: unknown) => {
      try {
        const agents = (typeof id === 'string' ? [launcher.installed(id)] : launcher.agents()).filter(
          ({ launches }) => launches[needs],
        );
        const choices = (await Promise.all(agents.map(async (agent) => choicesOf(agent)))).flat();
        if (choices.length === 0)
          return void vscode.window.showInformationMessage(`${title}: there is nothing to choose from.`);
        const direct = typeof id === 'string' && choices.length === 1;
        const picked = direct
          ? choices[0]
          : await vscode.window.showQuickPick(choices, { title, matchOnDescription: true });
        if (!picked) return;
        launcher.installed(picked.launch.agent.id);
        const cwd = picked.launch.cwd ?? (await pickFolder());
        if (cwd !== false) await launcher.open({ ...picked.launch, cwd }, true);
      } catch (error) {
        complain(error);
      }
    };
  const plain = (agent: AgentDefinition, args?: string[]): Choice[] => [
    {
      label: agent.title,
      description: findProgram(agent.program) ? undefined : 'not installed',
      launch: { agent, args },
    },
  ];
  const recent = async (agent: AgentDefinition, how: 'resume' | 'fork'): Promise<Choice[]> =>
    (await conversations.list())
      .filter(({ kind }) => kind === agent.id)
      .map(({ id, title, titledBy, cwd, at }) => ({
        label: inert(title),
        description: inert(
          [agent.title, cwd && basename(cwd), new Date(at).toLocaleString()].filter(Boolean).join(' · '),
        ),
        launch: {
          agent,
          cwd,
          args: fill(agent.launches[how] ?? [], { id }),
          row:
            how === 'resume'
              ? { title, titledBy, conversation: id }
              : { title: `Fork of ${title}`, titledBy: 'prompt' },
        },
      }));
  return {
    newAgent: command('New Agent', 'prompt', (agent) => plain(agent)),
    continueAgent: command('Continue the Last Conversation', 'continue', (agent) =>
      plain(agent, agent.launches.continue),
    ),
    resumeAgent: command('Resume a Conversation', 'resume', async (agent) => {
      const { browse } = agent.launches;
      const others =
        browse && findProgram(agent.program)
          ? [{ label: `Browse in ${agent.title}…`, launch: { agent, args: browse } }]
          : [];
      return [...(await recent(agent, 'resume')), ...others];
    }),
    forkAgent: command('Fork a Conversation', 'fork', (agent) => recent(agent, 'fork')),
    attachAgent: command('Attach to a Background Agent', 'attach', backgroundJobs),
  };
}

/** False if the user gave up. */
async function pickFolder(): Promise<string | undefined | false> {
  const folders = workspaceFolders();
  return folders.length > 1
    ? ((await vscode.window.showWorkspaceFolderPick())?.uri.fsPath ?? false)
    : folders[0];
}

async function backgroundJobs(agent: AgentDefinition): Promise<Choice[]> {
  if (!agent.listJobs) return [];
  const { stdout } = await runAgentCommand(agent, agent.listJobs);
  const { jobs } = parseObject(`{"jobs":${stdout}}`) ?? {};
  return (Array.isArray(jobs) ? jobs : []).filter(isObject).flatMap(({ id, name, kind, cwd }) => {
    if (kind === 'interactive' || !isConversationId(id)) return [];
    const title = plainLine(typeof name === 'string' ? name : id);
    const launch = {
      agent,
      bare: true,
      args: fill(agent.launches.attach ?? [], { id }),
      cwd: typeof cwd === 'string' ? cwd : undefined,
    };
    return {
      label: inert(title),
      description: agent.title,
      launch: { ...launch, row: { title, titledBy: 'prompt' as const } },
    };
  });
}

/** A profile opens the user's own shell, and the agent is typed into it. A variable tells which terminal that is. */
export function registerProfiles(launcher: Launcher): vscode.Disposable {
  const expected = new Map<unknown, AgentDefinition>();
  return vscode.Disposable.from(
    ...knownAgents.map(({ id }) =>
      vscode.window.registerTerminalProfileProvider(`termspan.${id}`, {
        provideTerminalProfile() {
          const nonce = randomUUID();
          const agent = launcher.installed(id);
          expected.set(nonce, agent);
          return new vscode.TerminalProfile({
            env: { ...launcher.titlesOff(agent).env, TERMSPAN_LAUNCH: nonce },
          });
        },
      }),
    ),
    vscode.window.onDidOpenTerminal((terminal) => {
      const nonce =
        'env' in terminal.creationOptions ? terminal.creationOptions.env?.TERMSPAN_LAUNCH : undefined;
      const agent = expected.get(nonce);
      if (!expected.delete(nonce) || !agent) return;
      terminal.show();
      launcher.startIn(terminal, { agent }).catch(complain);
    }),
  );
}
