import * as vscode from 'vscode';
import type { Adapter } from '../agents/adapter';
import { Registry } from '../agents/registry';
import { systemClock as clock } from '../base/clock';
import { messageOf } from '../base/errors';
import { Pace } from '../base/pace';
import { Git } from '../git/git';
import { allowSetting, connectingArguments } from '../install/environment';
import { Home } from '../install/home';
import { Conversations } from '../roster/conversations';
import type { OtherWindows } from '../roster/inbox';
import { MissedHooks } from '../roster/missed-hooks';
import { Roster } from '../roster/roster';
import { RowStore } from '../roster/store';
import { isListedIn } from '../roster/strays';
import type { ProcessTable } from '../system/processes/table';
import { systemTitleWriter } from '../system/title-writer';
import { systemTty } from '../system/tty-state';
import { Recorder } from '../terminals/recording/recorder';
import { TerminalActivity } from '../terminals/running/activity';
import { Commands } from '../terminals/running/commands';
import { passwordAlert } from '../terminals/running/input-watch';
import { Opener } from '../terminals/running/opener';
import { Owners } from '../terminals/running/owners';
import { Runs } from '../terminals/running/runs';
import { Terminals } from '../terminals/terminals';
import { Sequences } from '../terminals/titles/sequences';
import { Titles } from '../terminals/titles/titles';
import type { PaneRef } from '../tools/ports/caller';
import type { Editor } from '../tools/ports/editor';
import type { Panes } from '../tools/ports/panes';
import type { TerminalAccess } from '../tools/ports/terminals';
import { AgentStarter } from '../tools/window/agent-starter';
import { Messages } from '../tools/window/messages';
import { runSetUp } from '../tools/window/set-up-command';
import { occupantsOf } from '../tools/window/tabs';
import { terminalAccess } from '../tools/window/terminal-access';
import { runsFolder } from '../wire/runtime-folder';
import { attendant } from './agents/attendant';
import { isUserHere } from './agents/attention';
import { buildInbox, type InboxParts } from './agents/inbox-parts';
import { launchCommands, registerProfiles } from './agents/launch-commands';
import { offerToChat } from './chat';
import { Dialogs } from './dialogs';
import { DoctorCommand } from './doctor-command';
import { workspaceFolders } from './inspection';
import { circumstancesOf } from './install/circumstances';
import { openManual } from './manual';
import { inform } from './notices';
import { ReviewGateway } from './review/gateway';
import { Settings } from './settings/policy';
import { onDidChangeSettings, saveSetting, setting } from './settings/reader';
import { Disclosure } from './showing/disclosure';
import { Stage } from './showing/stage';
import { Status } from './status';
import { terminalHost } from './terminal-host';
import { testDesktopNotification } from './test-notification';
import { TemplateOffer, titleSettings } from './title-settings';
import { completeStep } from './walkthrough';
import { windowEditor } from './window-editor';
import type { CommandHandlers, Own } from './wiring';

/** The parts of the editor's side that the bridge, start-up and the doctor use. */
export interface Workbench extends Pick<
  InboxParts,
  'inbox' | 'requests' | 'performForPeer' | 'afterActivation'
> {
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
  /** Throws if the setting termspan.agents is not valid. */
  agents(): Adapter[];
  dialogs: Dialogs;
  editor: Editor;
  terminalAccess: TerminalAccess;
  review: ReviewGateway;
  /** Removes what ended agents and commands have left on disk. */
  sweep: () => Promise<void>;
  finishWriting: () => Promise<void>;
  commands: CommandHandlers;
}

/** Builds everything on the editor's side, and ties its life to the extension's. */
export function buildWorkbench(
  context: vscode.ExtensionContext,
  runtime: string,
  processes: ProcessTable,
  panes: () => Panes,
  others: OtherWindows,
): Workbench {
  const own: Own = (part) => {
    context.subscriptions.push(part);
    return part;
  };
  const home = new Home();
  const log = own(vscode.window.createOutputChannel('Termspan', { log: true }));
  const notStored = (error: unknown): void =>
    log.warn(`An agent's details were not stored: ${messageOf(error)}`);
  const status = own(new Status(log));
  const settings = own(new Settings());
  const git = new Git({ paths: () => setting('git.path') });
  let agents: Registry | undefined;
  const registry = (): Registry => {
    agents ??= new Registry(setting('termspan.agents'));
    return agents;
  };

  const pace: Pace = new Pace(
    clock,
    () => isUserHere() || roster.all().some(({ phase }) => phase === 'working'),
  );
  const terminals = own(new Terminals(terminalHost, processes, clock, systemTty, pace));
  const recorder = own(new Recorder(terminals, setting('termspan.recordTerminals')));
  const activity = own(new TerminalActivity(terminals, recorder));
  const conversations = new Conversations(home.root, notStored);
  const roster = own(
    new Roster({
      processes,
      clock,
      pace,
      log,
      registry,
      conversations,
      store: new RowStore(runtime, notStored),
      missed: new MissedHooks(runtime),
      account: home.account,
      folderOf: (kind) => home.installation(kind).folder,
      shellOf: (id) => terminals.get(id),
      isElsewhere: (key) => isListedIn(others, key),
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
      isLeftToUser: (tracked) => commands.isLeftToUser(tracked),
    }),
  );
  const disclosure = own(new Disclosure(context.workspaceState, workspaceFolders));
  const review: ReviewGateway = new ReviewGateway(() => ({
    own,
    git,
    log,
    clock,
    processes,
    roster,
    dialogs,
    disclosure,
    starter,
    root: home.root,
    inbox: inboxParts.inbox,
    sender: inboxParts.sender,
    runSetUp: (job) => runSetUp({ terminals, recorder, opener, attendant }, job),
    memory: context.workspaceState,
    globalMemory: context.globalState,
  }));
  const stage = own(
    new Stage({
      git,
      disclosure,
      media: vscode.Uri.joinPath(context.extensionUri, 'media'),
      memory: context.workspaceState,
      isRunning: (owner) => (roster.get(owner)?.phase ?? 'exited') !== 'exited',
      showMany: async (owner, diff) =>
        (await review.load()).showAsked(inboxParts.inbox.card(owner)?.label ?? 'Changes', diff),
    }),
  );
  const dialogs = new Dialogs(roster, terminals);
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
  const receiving = { ...running, roster, registry, isShown: (pane: PaneRef) => panes().isShown(pane) };
  const messages = own(
    new Messages({
      ...receiving,
      commands,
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
    prepareWorktree: async (wish) => (await review.load()).prepareWorktree(wish),
    registry,
    defaultFolder: () => workspaceFolders()[0],
    titlesReachTabs: () => sequences.reachTabs(),
    connectingArguments: async (agent) =>
      status.has('service') || status.has('launcher')
        ? []
        : connectingArguments(agent, circumstancesOf(home)),
  });
  const {
    commands: inboxCommands,
    openAgents,
    ...inboxParts
  } = buildInbox({
    ...receiving,
    own,
    others,
    panes,
    messages,
    conversations,
    starter,
    dialogs,
    stage,
    review,
    status,
    git,
    log,
    notStored,
    root: home.root,
    account: () => ({ home: home.user, env: circumstancesOf(home).env }),
  });
  review.listen();
  const editor = windowEditor({
    ...inboxParts,
    terminals,
    roster,
    titles,
    stage,
    disclosure,
    review: review.tools,
  });
  // Each of these events ends the slow polling of an idle window.
  const activityEvents = [
    roster.onDidChange,
    recorder.onDidSeeReports,
    terminalHost.onDidStartCommand,
    terminalHost.onDidEndCommand,
  ];
  const firstAgent = roster.onDidChange(() => {
    if (!roster.all().some(({ agent }) => agent)) return;
    completeStep('agentSeen');
    firstAgent.dispose();
  });
  context.subscriptions.push(
    ...activityEvents.map((event) => event(pace.wake)),
    vscode.window.onDidChangeWindowState(() => {
      if (isUserHere()) pace.wake();
    }),
    registerProfiles(starter),
    offerToChat(home),
    roster.onDidChange((terminal) => titles.refresh(terminal)),
    commands.onDidChange((tracked) => titles.commandChanged(tracked)),
    commands.onDidAskPassword(({ tracked: { id }, command }) =>
      editor
        .notify({ id, terminal: id, name: 'A command' }, passwordAlert(command), 'warning')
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
  const doctor = new DoctorCommand({ home, status, opener, recorder });
  return {
    ...setUpParts,
    ...inboxParts,
    log,
    status,
    settings,
    terminals,
    recorder,
    roster,
    registry,
    dialogs,
    editor,
    review,
    terminalAccess: terminalAccess({ terminals, roster, recorder, activity, starter, runs, messages, git }),
    async sweep() {
      await Promise.all([roster.sweepStored(), commands.sweep()]);
    },
    async finishWriting() {
      const handOver = commands.handOver((tracked) => messages.hasUndelivered(tracked));
      await Promise.all([
        handOver,
        roster.sweepStored(),
        conversations.flush(),
        openAgents.flush(),
        review.finishWriting(),
      ]);
    },
    commands: {
      ...inboxCommands,
      ...review.commands,
      ...launchCommands(starter),
      connectAgents: async () => (await import('./install/connect-agents')).connectAgents(home),
      setUp: async () => (await import('./install/set-up')).setUp(setUpParts),
      undoSetUp: async () => (await import('./install/set-up')).undoSetUp(setUpParts),
      testNotification: testDesktopNotification,
      enableBackgroundTitles: () => templateOffer.accept(),
      async allowTitleAndNotify() {
        await saveSetting(allowSetting, true);
        inform('Agents that you start in new terminals now title their tabs and notify you without asking.');
      },
      doctor: () => doctor.run(),
      showLog: () => log.show(),
      openManual: () => openManual(context),
    },
  };
}
