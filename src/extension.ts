import * as vscode from 'vscode';
import { AgentFinder } from './bridge/agent-finder';
import type { Host } from './bridge/host';
import { PaneScanner } from './bridge/pane-scanner';
import { Peers } from './bridge/peers';
import { Service } from './bridge/service';
import { examineWindow } from './editor/doctor';
import { windowName } from './editor/inspection';
import { startUp } from './editor/install/start-up';
import { chooseTools, chooseToolsets } from './editor/pickers';
import { askForServer } from './editor/server-questions';
import { buildWorkbench } from './editor/workbench';
import { agentAwaitingHook, takeConnection, takeHook } from './roster/intake';
import { keyOf } from './roster/roster';
import { systemProcesses } from './system/processes/system';
import { policyProblem } from './tools/ports/policy';
import { runtimeFolder } from './wire/runtime-folder';

/** This is module state because VS Code passes nothing from `activate` to `deactivate`. */
let finishWriting: (() => Promise<void>) | undefined;

/** VS Code waits some seconds for this before it ends the extension host. */
export async function deactivate(): Promise<void> {
  await finishWriting?.();
}

export function activate(context: vscode.ExtensionContext): void {
  const began = performance.now();
  const folder = runtimeFolder();
  const processes = systemProcesses();
  const peers = new Peers(folder);
  const workbench = buildWorkbench(context, folder, processes, () => service.tmux, peers);
  const { editor, terminalAccess, log, status, settings, terminals, roster, registry, dialogs } = workbench;
  const { inbox, requests, recorder, review } = workbench;
  finishWriting = workbench.finishWriting;

  const host: Host = {
    editor,
    terminalAccess,
    processes,
    pace: terminals.pace,
    log,
    registry,
    dist: context.asAbsolutePath('dist'),
    confirm: (question, signal) => dialogs.confirm(question, signal),
    voided: (question, why) => dialogs.voided(question, why),
    name: windowName,
    terminals: () => terminals.list(),
    keeps: (pane) => roster.get(keyOf({ pane })) !== undefined,
    shared: {
      own: () => inbox.own(),
      onDidChangeOwn: inbox.onDidChangeOwn,
      isRecording: () => recorder.on,
      roundTrip: () => terminals.host.roundTrip(),
      perform: workbench.performForPeer,
    },
    policy: () => settings.policy(),
    tmux: () => settings.tmux(),
    seen: (caller, event) => takeConnection(roster, caller, event, Date.now()).catch(() => undefined),
    controls: {
      ask: (request, { caller, signal }) => askForServer(dialogs, caller, request, signal),
      doctor: async (_request, { caller }) => ({ findings: await examineWindow(caller, workbench) }),
      request: ({ agent, id, at, event }, { caller, signal }) =>
        requests.hold(caller, agent, id, { at, input: event }, signal),
      async hook({ agent, at = Date.now(), event }, { caller }) {
        await takeHook(roster, caller, agent, { at, input: event });
        const held = await agentAwaitingHook(roster, caller, agent, event);
        return held ? review.hold(held.key, { at, input: event }) : {};
      },
    },
  };
  const service: Service = new Service(folder, host, (problem) => status.report('service', problem));
  const panes = new PaneScanner({ terminals, roster, registry, tmux: service.tmux.client });

  const checkPolicy = async (): Promise<void> => {
    const policy = settings.policy();
    // Loading the tool catalog also loads the MCP SDK, so it is loaded only if the settings name tools to check.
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
    panes,
    peers,
    service.onDidChangeWindows(() => peers.look()),
    new AgentFinder({ ...workbench, panes }),
    { dispose: () => service.stop() },
    settings.onDidChange(() => service.listsChanged()),
    settings.onDidChange(checkPolicy),
    terminals.afterCommands(() => service.relocate()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => service.publish()),
    ...Object.entries(commands).map(([id, run]) => vscode.commands.registerCommand(`termspan.${id}`, run)),
  );
  log.info(`Activated in ${(performance.now() - began).toFixed(1)} ms by process ${process.pid}.`);
  setImmediate(() => {
    void Promise.all([
      service.start().then(workbench.afterActivation),
      startUp(context, workbench),
      checkPolicy(),
      workbench.sweep(),
      review.loadIfNeeded(),
    ]);
  });
}
