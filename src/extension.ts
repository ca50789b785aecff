import * as vscode from 'vscode';
import type { Host } from './bridge/host';
import { Service } from './bridge/service';
import { examineWindow } from './editor/doctor';
import { startUp } from './editor/install/start-up';
import { chooseTools, chooseToolsets } from './editor/pickers';
import { askForServer } from './editor/server-questions';
import { buildWorkbench } from './editor/workbench';
import { systemProcesses } from './system/processes/system';
import { policyProblem } from './tools/ports/policy';
import { runtimeFolder } from './wire/runtime-folder';

/** The editor passes nothing from `activate` to `deactivate`. */
let finishWriting: (() => Promise<void>) | undefined;

/** The editor waits for this, for some seconds, before it ends the process. */
export async function deactivate(): Promise<void> {
  await finishWriting?.();
}

export function activate(context: vscode.ExtensionContext): void {
  const began = performance.now();
  const folder = runtimeFolder();
  const processes = systemProcesses();
  const workbench = buildWorkbench(context, folder, processes, () => service.tmux);
  const { editor, terminalAccess, log, status, settings, terminals, states, dialogs } = workbench;
  finishWriting = workbench.finishWriting;

  const host: Host = {
    ...{ editor, terminalAccess, processes, log },
    dist: context.asAbsolutePath('dist'),
    confirm: (question, signal) => dialogs.confirm(question, signal),
    voided: (question, why) => dialogs.voided(question, why),
    name: () => vscode.workspace.name?.replace(/ \[.*\]$/, '') ?? 'Untitled',
    terminals: () => terminals.list(),
    policy: () => settings.policy(),
    tmux: () => settings.tmux(),
    seen: (caller, event) => states.seen(caller, event),
    async control(request, caller, signal) {
      if (request.type === 'ask') return askForServer(dialogs, caller, request, signal);
      if (request.type === 'hook') await states.hooked(caller, request);
      return request.type === 'doctor' ? { findings: await examineWindow(caller, workbench) } : {};
    },
  };
  const service: Service = new Service(folder, host, (problem) => status.report('service', problem));

  const checkPolicy = async (): Promise<void> => {
    const policy = settings.policy();
    // The catalog comes with the SDK, so it is loaded only if there are tool names to check.
    const named = policy.selections.some(({ include, exclude }) => include.length + exclude.length > 0);
    const problem = policyProblem(policy, named ? (await service.mcp()).tools : []);
    status.report('policy', problem && `All tools are off. ${problem}`, true);
  };
  const commands = {
    ...workbench.commands,
    chooseToolsets: async () => chooseToolsets((await service.mcp()).tools, host.policy),
    chooseTools: async () => chooseTools((await service.mcp()).tools, host.policy),
  };
  context.subscriptions.push(
    { dispose: () => service.stop() },
    settings.onDidChange(() => service.listsChanged()),
    settings.onDidChange(checkPolicy),
    terminals.afterCommands(() => service.relocate()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => service.publish()),
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(`termspan.${id}`, run)),
  );
  log.info(`Activated in ${(performance.now() - began).toFixed(1)} ms by process ${process.pid}.`);
  setImmediate(() => void Promise.all([service.start(), startUp(context, workbench), checkPolicy()]));
}
