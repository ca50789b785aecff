import * as vscode from 'vscode';
import type { Adapter } from '../agents/adapter';
import { Registry } from '../agents/registry';
import { systemClock as clock } from '../base/clock';
import { messageOf } from '../base/errors';
import { Git } from '../git/git';
import { allowSetting, connectingArguments } from '../install/environment';
import { Home } from '../install/home';
import { Alerts } from '../roster/alerts';
import { Conversations } from '../roster/conversations';
import { MissedHooks } from '../roster/missed-hooks';
import { Roster } from '../roster/roster';
import { RowStore } from '../roster/store';
import type { ProcessTable } from '../system/processes/table';
import { systemTitleWriter } from '../system/title-writer';
import { Recorder } from '../terminals/recording/recorder';
import { TerminalActivity } from '../terminals/running/activity';
import { Commands } from '../terminals/running/commands';
import { passwordCall } from '../terminals/running/input-watch';
import { Opener } from '../terminals/running/opener';
import { Owners } from '../terminals/running/owners';
import { Runs } from '../terminals/running/runs';
import { Terminals } from '../terminals/terminals';
import { Sequences } from '../terminals/titles/sequences';
import { Titles } from '../terminals/titles/titles';
import type { Editor } from '../tools/ports/editor';
import type { TerminalAccess } from '../tools/ports/terminals';
import { AgentStarter } from '../tools/window/agent-starter';
import { Messages } from '../tools/window/messages';
import { occupantsOf } from '../tools/window/tabs';
import { terminalAccess } from '../tools/window/terminal-access';
import { runsFolder } from '../wire/runtime-folder';
import { audienceOf } from './agents/audience';
import { attendant } from './agents/attendant';
import { launchCommands, registerProfiles } from './agents/launch-commands';
import { rowCommands } from './agents/row-commands';
import { AgentsView } from './agents/view';
import { type Panes, Visits } from './agents/visits';
import { offerToChat } from './chat';
import { Dialogs } from './dialogs';
import { runDoctor } from './doctor';
import { workspaceFolders } from './inspection';
import { circumstancesOf } from './install/circumstances';
import { Settings } from './settings/policy';
import { onDidChangeSettings, saveSetting, setting } from './settings/reader';
import { Disclosure } from './showing/disclosure';
import { Stage } from './showing/stage';
import { Status } from './status';
import { terminalHost } from './terminal-host';
import { testDesktopNotification } from './test-notification';
import { TemplateOffer, titleSettings } from './title-settings';
import { Toasts } from './toasts';
import { tick } from './walkthrough';
import { windowEditor } from './window-editor';

export interface Workbench {
  home: Home;
  log: vscode.LogOutputChannel;
  status: Status;
  settings: Settings;
  terminals: Terminals;
  recorder: Recorder;
  roster: Roster;
  titles: Titles;
  sequences: Sequences;
  templateOffer: TemplateOffer;
  registry: () => Registry;
  /** Throws if the user's setting has a fault. */
  agents(): Adapter[];
  dialogs: Dialogs;
  editor: Editor;
  terminalAccess: TerminalAccess;
  /** Removes what ended agents and commands have left on disk. */
  sweep: () => Promise<void>;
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
  const own = <T extends vscode.Disposable>(part: T): T => {
    context.subscriptions.push(part);
    return part;
  };
  const home = new Home();
  const log = own(vscode.window.createOutputChannel('Termspan', { log: true }));
  const notStored = (error: unknown): void => log.warn(`A title was not stored: ${messageOf(error)}`);
  const status = own(new Status(log));
  const settings = own(new Settings());
  const git = new Git({ paths: () => setting('git.path') });
  let agents: Registry | undefined;
  const registry = (): Registry => (agents ??= new Registry(setting('termspan.agents')));

  const terminals = own(new Terminals(terminalHost, processes, clock));
  const recorder = own(new Recorder(terminals, setting('termspan.recordTerminals')));
  const activity = own(new TerminalActivity(terminals, recorder));
  const conversations = new Conversations(home.root, notStored);
  const roster = own(
    new Roster({
      processes,
      clock,
      log,
      registry,
      conversations,
      store: new RowStore(runtime, notStored),
      missed: new MissedHooks(runtime),
      account: home.account,
      folderOf: (kind) => home.installation(kind).folder,
      shellOf: (id) => terminals.get(id),
    }),
  );
  const sequences = new Sequences(
    systemTitleWriter(context.asAbsolutePath('dist')),
    titleSettings(context.globalState),
  );
  const templateOffer = new TemplateOffer(sequences, context.globalState);
  const titles = own(
    new Titles({
      terminals,
      sequences,
      log,
      occupants: (id) => occupantsOf(roster.in(id)),
      commandTitle: (tracked) => commands.titleOf(tracked),
    }),
  );
  const disclosure = own(new Disclosure(context.workspaceState, workspaceFolders));
  const stage = own(
    new Stage({
      git,
      disclosure,
      media: vscode.Uri.joinPath(context.extensionUri, 'media'),
      memory: context.workspaceState,
      isRunning: (owner) => (roster.get(owner)?.phase ?? 'exited') !== 'exited',
    }),
  );
  const visits = own(new Visits(terminals, roster, panes));
  const alerts = own(new Alerts(roster, audienceOf(roster, visits, own(new Toasts())), clock));
  const dialogs = new Dialogs(roster, terminals);
  const editor = windowEditor({ terminals, roster, titles, alerts, visits, stage, disclosure });
  const running = { terminals, recorder, activity, runsFolder: runsFolder(runtime) };
  const opener = own(new Opener(running));
  const owners = own(new Owners(terminals, activity));
  const commands = own(new Commands(running, owners));
  const runs = new Runs({
    ...running,
    opener,
    owners,
    commands,
    titlesReachTabs: () => sequences.reachTabs(),
  });
  const messages = own(
    new Messages({
      ...running,
      commands,
      roster,
      registry,
      isShown: (pane) => panes().isShown(pane),
      confirm: (question, signal) => dialogs.confirm(question, signal),
    }),
  );
  const starter = new AgentStarter({
    terminals,
    recorder,
    opener,
    attendant,
    roster,
    git,
    registry,
    defaultFolder: () => workspaceFolders()[0],
    titlesReachTabs: () => sequences.reachTabs(),
    connectingArguments: async (agent) =>
      status.has('service') || status.has('launcher')
        ? []
        : connectingArguments(agent, circumstancesOf(home)),
  });
  const firstAgent = roster.onDidChange(() => {
    if (!roster.all().some(({ agent }) => agent)) return;
    tick('agentSeen');
    firstAgent.dispose();
  });
  context.subscriptions.push(
    new AgentsView({ roster, status, git }),
    registerProfiles(starter),
    offerToChat(home),
    roster.onDidChange((terminal) => titles.refresh(terminal)),
    commands.onDidChange(({ id }) => roster.in(id).length > 0 && titles.refresh(id)),
    commands.onDidAskPassword(({ tracked: { id }, command }) =>
      editor
        .notify({ id, terminal: id, name: 'A command' }, passwordCall(command), 'warning')
        .catch(() => undefined),
    ),
    titles.onDidFail(() => templateOffer.makeOnce()),
    onDidChangeSettings('terminal', () => sequences.settingsChanged()),
    onDidChangeSettings('termspan', () => {
      agents = undefined;
      recorder.turn(setting('termspan.recordTerminals'));
    }),
  );
  const setUpParts = { home, sequences, templateOffer, titles, agents: () => starter.agents() };
  return {
    ...setUpParts,
    log,
    status,
    settings,
    terminals,
    recorder,
    roster,
    registry,
    dialogs,
    editor,
    terminalAccess: terminalAccess({ terminals, roster, recorder, activity, starter, runs, messages, git }),
    async sweep() {
      await Promise.all([roster.sweepStored(), commands.sweep()]);
    },
    async finishWriting() {
      const handOver = commands.handOver((tracked) => messages.hasUndelivered(tracked));
      await Promise.all([handOver, roster.sweepStored(), conversations.flush()]);
    },
    commands: {
      ...rowCommands(roster, visits, stage),
      ...launchCommands(starter, conversations),
      goToNextWaiting: (from?: unknown) => visits.goToNext(from),
      goBack: () => visits.goBack(),
      connectAgents: async () => (await import('./install/connect-agents')).connectAgents(home),
      setUp: async () => (await import('./install/set-up')).setUp(setUpParts),
      undoSetUp: async () => (await import('./install/set-up')).undoSetUp(setUpParts),
      testNotification: testDesktopNotification,
      enableBackgroundTitles: () => templateOffer.accept(),
      allowTitleAndNotify: () => saveSetting(allowSetting, true),
      doctor: () => runDoctor(home, status, opener, recorder),
      showLog: () => log.show(),
    },
  };
}
