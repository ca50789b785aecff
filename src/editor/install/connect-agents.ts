import * as vscode from 'vscode';
import { type Adapter, serverArgs, withArgs } from '../../agents/adapter';
import { runAgentCommand } from '../../agents/own-commands';
import { builtInAgents } from '../../agents/registry';
import { isConnectedByEnvironment } from '../../install/environment';
import type { Home } from '../../install/home';
import { carryOut, takeBack } from '../../install/set-up/carry-out';
import { describeChanges } from '../../install/set-up/describe';
import { connectByFiles } from '../../install/set-up/plan';
import { setUpRecord } from '../../install/set-up/record';
import { isWindows } from '../../system/platform';
import { findProgram } from '../../system/programs';
import { failureOf } from '../../system/run';
import { commandLine } from '../../system/shells';
import { complain, inform, withProgress } from '../notices';
import { circumstancesOf } from './circumstances';
import { userSettings } from './set-up';

type Item = vscode.QuickPickItem & { run?: () => Promise<void> };
type Verb = 'Connect' | 'Disconnect';

/** How an agent is connected or disconnected. The user is shown `detail` first. `run` returns the problem, if any. */
interface Procedure {
  detail: string;
  run(): Promise<string | undefined>;
}

export async function connectAgents(home: Home): Promise<void> {
  const separator = (label: string): Item => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const noteOn = async (agent: Adapter): Promise<string | undefined> => {
    if (!findProgram(agent.program)) return 'not installed';
    return (await isConnectedByEnvironment(agent, circumstancesOf(home)))
      ? 'not needed: new terminals have it'
      : undefined;
  };
  const item = (agent: Adapter, verb: Verb): Item => ({
    label: `${verb} ${agent.title}`,
    run: () => change(agent, verb, home).catch(complain),
  });
  const connecting = builtInAgents.map(async (agent) => ({
    ...item(agent, 'Connect'),
    description: await noteOn(agent),
  }));
  const items: Item[] = [
    ...(await Promise.all(connecting)),
    separator('other clients'),
    { label: 'Copy MCP Configuration', run: () => copyConfiguration(home) },
    separator('undo'),
    ...builtInAgents.map((agent) => item(agent, 'Disconnect')),
  ];
  await (await vscode.window.showQuickPick(items, { title: 'Connect Agents to Termspan' }))?.run?.();
}

async function change(agent: Adapter, verb: Verb, home: Home): Promise<void> {
  const { title, program } = agent;
  if (!findProgram(program)) return complain(`${title} is not installed: "${program}" is not on PATH.`);
  const procedure = byCommands(agent, verb, home) ?? (await byFiles(agent, verb, home));
  if (!procedure) {
    const text =
      verb === 'Connect' ? `${title} is connected already.` : `Termspan has changed no file of ${title}'s.`;
    inform(text);
    return;
  }
  const options = { modal: true, detail: procedure.detail };
  if (!(await vscode.window.showInformationMessage(`${verb} ${title}?`, options, 'Run'))) return;
  const problem = await withProgress(`${verb}ing ${title}`, () => procedure.run());
  if (problem) return complain(problem);
  inform(`${title} is ${verb.toLowerCase()}ed, from its next start.`);
}

/**
 * Uses the agent's own commands, if it has any. Connecting removes the server first, so that it is never added
 * twice.
 */
function byCommands(agent: Adapter, verb: Verb, home: Home): Procedure | undefined {
  const { commands } = agent.connect ?? {};
  if (!commands) return undefined;
  const steps =
    verb === 'Connect' ? [commands.remove, commands.add(home.installation(agent.id))] : [commands.remove];
  const lines = steps.map((args) => commandLine(isWindows ? 'powershell' : 'bash', [agent.program, ...args]));
  return {
    detail: `Termspan will run:\n\n${lines.join('\n')}`,
    async run() {
      let failure: string | undefined;
      for (const args of steps) failure = failureOf(await runAgentCommand(agent, args));
      return failure && `${agent.program} failed: ${failure}`;
    },
  };
}

/**
 * Edits the configuration files of an agent that has no such commands, and records the change as one of Set Up's.
 * Returns undefined if there is nothing to change.
 */
async function byFiles(agent: Adapter, verb: Verb, home: Home): Promise<Procedure | undefined> {
  const step = await connectByFiles(agent, circumstancesOf(home));
  const done = (await setUpRecord(home).read()).done.filter(
    ({ label, editor }) => label === step.label && !editor,
  );
  const changes = verb === 'Connect' ? step.changes : done.flatMap((one) => one.changes);
  if (changes.length === 0) return undefined;
  const { where, what } = describeChanges(changes, home.user);
  return {
    detail: `Termspan will ${verb === 'Connect' ? 'make' : 'take back'} this change in ${where}:\n\n${what}`,
    async run() {
      const { problems, kept } = await (verb === 'Connect'
        ? carryOut([step], home, userSettings)
        : takeBack(done, home));
      return kept.length > 0 ? `You have changed ${where} since, so it stays as it is.` : problems[0];
    },
  };
}

async function copyConfiguration({ launcher }: Home): Promise<void> {
  const mcpServers = { termspan: withArgs(launcher, ...serverArgs) };
  await vscode.env.clipboard.writeText(JSON.stringify({ mcpServers }, null, 2));
  inform('Copied. For a client outside the terminals, add "--window" to args.');
}
