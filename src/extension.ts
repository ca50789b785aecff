import * as vscode from 'vscode';
import type { Host } from './bridge/host';
import { systemProcesses } from './bridge/processes/system';
import { Service } from './bridge/service';
import { Dialogs } from './editor/dialogs';
import { examineWindow, runDoctor } from './editor/doctor';
import { Images } from './editor/images';
import { connectAgents } from './editor/install/connect-agents';
import { Home } from './editor/install/home';
import { setUp } from './editor/install/setup';
import { chooseTools, chooseToolsets } from './editor/pickers';
import { Roster } from './editor/roster/roster';
import { RowStore } from './editor/roster/store';
import { Settings } from './editor/settings';
import { Status } from './editor/status';
import { Terminals } from './editor/terminals';
import { enableSequences } from './editor/titles/sequences';
import { Titles } from './editor/titles/titles';
import { Toasts } from './editor/toasts';
import { windowEditor } from './editor/window-editor';
import { policyProblem } from './tools/ports/policy';
import { messageOf } from './wire/errors';
import { runtimeFolder } from './wire/runtime-folder';

export function activate(context: vscode.ExtensionContext): void {
  const own = <T extends vscode.Disposable>(part: T): T => (context.subscriptions.push(part), part);
  const folder = runtimeFolder();
  const home = new Home();
  const processes = systemProcesses();
  const log = own(vscode.window.createOutputChannel('Termspan', { log: true }));
  const status = own(new Status(log));
  const settings = own(new Settings());
  const terminals = own(new Terminals(processes));
  const store = new RowStore(folder, (error) => log.warn(`A row was not stored: ${messageOf(error)}`));
  const roster = own(new Roster(terminals, store, processes));
  const titles = own(new Titles(terminals, roster, processes));
  const toasts = own(new Toasts());
  const images = own(new Images(vscode.Uri.joinPath(context.extensionUri, 'media')));
  const dialogs = new Dialogs(roster);

  const host: Host = {
    editor: windowEditor({ terminals, roster, titles, toasts, images }),
    dist: context.asAbsolutePath('dist'),
    processes,
    log,
    confirm: (question, signal) => dialogs.confirm(question, signal),
    name: () => vscode.workspace.name?.replace(/ \[.*\]$/, '') ?? 'Untitled',
    terminals: () => terminals.list(),
    policy: () => settings.policy(),
    tmux: () => settings.tmux(),
    seen: (caller, event) => (event === 'disconnected' ? roster.left(caller) : void roster.enter(caller)),
    control: async (_request, caller) => ({ findings: examineWindow(caller, status, terminals) }),
  };
  const service = new Service(folder, host, (problem) => status.report('service', problem));
  own({ dispose: () => service.stop() });

  const checkPolicy = async (): Promise<void> => {
    const policy = settings.policy();
    // The catalog comes with the SDK, so it is loaded only if there are tool names to check.
    const named = policy.selections.some(({ include, exclude }) => include.length + exclude.length > 0);
    const problem = policyProblem(policy, named ? (await service.mcp()).tools : []);
    status.report('policy', problem && `All tools are off. ${problem}`, true);
  };
  own(settings.onDidChange(() => service.listsChanged()));
  own(settings.onDidChange(checkPolicy));
  own(terminals.afterCommands(() => service.relocate()));
  own(vscode.workspace.onDidChangeWorkspaceFolders(() => service.publish()));

  const commands = {
    chooseToolsets: async () => chooseToolsets((await service.mcp()).tools, host.policy),
    chooseTools: async () => chooseTools((await service.mcp()).tools, host.policy),
    connectAgents: () => connectAgents(home),
    enableBackgroundTitles: enableSequences,
    doctor: () => runDoctor(home, status, terminals),
    showLog: () => log.show(),
  };
  for (const [id, run] of Object.entries(commands))
    own(vscode.commands.registerCommand(`termspan.${id}`, run));

  setImmediate(() => void Promise.all([service.start(), setUp(context, home, status), checkPolicy()]));
}
