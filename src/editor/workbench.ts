import * as vscode from 'vscode';
import type { AgentDefinition } from '../agents/definition';
import { messageOf } from '../base/errors';
import { Git } from '../git/git';
import { Home } from '../install/home';
import type { ProcessTable } from '../system/processes/table';
import { systemTitleWriter } from '../system/title-writer';
import type { Editor } from '../tools/ports/editor';
import type { TerminalAccess } from '../tools/ports/terminals';
import { Alerts } from './agents/alerts';
import { Conversations } from './agents/conversations';
import { launchCommands, registerProfiles } from './agents/launch-commands';
import { Launcher } from './agents/launcher';
import { States } from './agents/states';
import { AgentsView } from './agents/view';
import { type Panes, Visits } from './agents/visits';
import { offerToChat } from './chat';
import { Dialogs } from './dialogs';
import { runDoctor } from './doctor';
import { workspaceFolders } from './inspection';
import { connectAgents } from './install/connect-agents';
import { terminalAccess } from './recording/access';
import { Occupancy } from './recording/occupancy';
import { Recorder } from './recording/recorder';
import { Roster } from './roster/roster';
import { RowStore } from './roster/store';
import { Settings } from './settings/policy';
import { saveSetting, setting } from './settings/reader';
import { Disclosure } from './showing/disclosure';
import { Stage } from './showing/stage';
import { Status } from './status';
import { Terminals } from './terminals';
import { testDesktopNotification } from './test-notification';
import { Sequences } from './titles/sequences';
import { Titles } from './titles/titles';
import { Toasts } from './toasts';
import { tick } from './walkthrough';
import { windowEditor } from './window-editor';

export interface Workbench {
  home: Home;
  log: vscode.LogOutputChannel;
  status: Status;
  settings: Settings;
  terminals: Terminals;
  states: States;
  titles: Titles;
  sequences: Sequences;
  agents(): AgentDefinition[];
  dialogs: Dialogs;
  editor: Editor;
  terminalAccess: TerminalAccess;
  finishWriting: () => Promise<void>;
  /** By id, without the prefix "termspan.". */
  commands: Record<string, (...args: never[]) => unknown>;
}

/** Builds everything on the editor's side, and ties its life to the extension's. */
export function buildWorkbench(
  context: vscode.ExtensionContext,
  runtime: string,
  processes: ProcessTable,
  panes: () => Panes,
): Workbench {
  const own = <T extends vscode.Disposable>(part: T): T => (context.subscriptions.push(part), part);
  const home = new Home();
  const log = own(vscode.window.createOutputChannel('Termspan', { log: true }));
  const notStored = (error: unknown): void => log.warn(`A title was not stored: ${messageOf(error)}`);
  const status = own(new Status(log));
  const settings = own(new Settings());
  const terminals = own(new Terminals(processes));
  const rows = new RowStore(runtime, notStored);
  const roster = own(new Roster(terminals, rows, processes));
  const sequences = own(
    new Sequences(systemTitleWriter(context.asAbsolutePath('dist')), context.globalState),
  );
  const titles = own(new Titles({ terminals, roster, processes, sequences, log }));
  const git = new Git({ paths: () => setting('git.path') });
  const disclosure = own(new Disclosure(context.workspaceState, workspaceFolders));
  const stage = own(
    new Stage({
      git,
      disclosure,
      media: vscode.Uri.joinPath(context.extensionUri, 'media'),
      memory: context.workspaceState,
      isRunning: (owner) => roster.all().some(({ key, state }) => key === owner && state !== 'exited'),
    }),
  );
  const visits = own(new Visits(terminals, roster, panes));
  const alerts = new Alerts(roster, visits, own(new Toasts()));
  const conversations = new Conversations(home.root, notStored);
  const states = own(new States({ terminals, roster, alerts, visits, conversations, processes }));
  const view = own(new AgentsView({ roster, visits, stage, status, git }));
  const launcher = new Launcher({ terminals, roster, status, home, sequences, git });
  const recorder = own(new Recorder(terminals));
  const occupancy = own(new Occupancy(recorder, processes));
  own(registerProfiles(launcher));
  own(offerToChat(home));
  own(
    recorder.onDidSeeReports(({ tracked, reports }) => {
      const theirs = reports.filter((report) => !('title' in report && titles.wrote(tracked, report.title)));
      if (theirs.length > 0) void states.reported(tracked, theirs);
    }),
  );
  const firstAgent = own(
    roster.onDidChange(() => {
      if (!roster.all().some(({ agent }) => agent)) return;
      tick('agentSeen');
      firstAgent.dispose();
    }),
  );
  const setUpParts = { home, sequences, titles, agents: () => launcher.agents() };
  return {
    ...setUpParts,
    log,
    status,
    settings,
    terminals,
    states,
    dialogs: new Dialogs(roster, terminals),
    editor: windowEditor({ terminals, roster, titles, alerts, visits, stage, disclosure }),
    terminalAccess: terminalAccess({ terminals, roster, recorder, occupancy, launcher, processes }),
    async finishWriting() {
      await Promise.all([rows.sweep(), conversations.flush()]);
    },
    commands: {
      ...view.commands(),
      ...launchCommands(launcher, conversations),
      goToNextWaiting: (from?: unknown) => visits.goToNext(from),
      goBack: () => visits.goBack(),
      connectAgents: () => connectAgents(home),
      setUp: async () => (await import('./install/set-up')).setUp(setUpParts),
      undoSetUp: async () => (await import('./install/set-up')).undoSetUp(setUpParts),
      testNotification: testDesktopNotification,
      enableBackgroundTitles: () => sequences.enable(),
      allowTitleAndNotify: () => saveSetting('termspan.allowTitleAndNotify', true),
      doctor: () => runDoctor(home, status, terminals),
      showLog: () => log.show(),
    },
  };
}
