import * as vscode from 'vscode';
import { asObject, asString } from '../base/json';
import type { TerminalHost } from '../terminals/host';
import { setting, systemName } from './settings/reader';
import { activeTab, allTabs } from './tab-groups';

const { window, commands } = vscode;

const shutdown: number = vscode.TerminalExitReason.Shutdown;

const isTerminalTab = (tab: vscode.Tab): boolean => tab.input instanceof vscode.TabInputTerminal;

/**
 * Whether the terminal was opened with `preserveFocus`. VS Code 1.114 reports such a terminal as active, although
 * its rename command still renames the terminal that was active before.
 */
function openedBehind({ creationOptions: { location } }: vscode.Terminal): boolean {
  return typeof location === 'object' && 'preserveFocus' in location && location.preserveFocus === true;
}

/** Whether a Python extension will type its command for activating an environment into each new terminal. */
function pythonTypesActivation(): boolean {
  return (
    ['ms-python.python', 'ms-python.vscode-python-envs'].some(
      (id) => vscode.extensions.getExtension(id)?.isActive,
    ) &&
    setting('python.terminal.activateEnvironment') !== false &&
    (setting('python-envs.terminal.autoActivationType') ?? 'command') === 'command'
  );
}

/** Adds the default profile's variables, which VS Code 1.139 leaves out when an extension gives any of its own. */
export function withProfileVariables(own: Record<string, string> = {}): vscode.TerminalOptions['env'] {
  if (Object.keys(own).length === 0) return undefined;
  const name = setting(`terminal.integrated.defaultProfile.${systemName()}`) ?? '';
  const { user, workspace } = setting(`terminal.integrated.profiles.${systemName()}`);
  const variables = (vscode.workspace.isTrusted ? [user, workspace] : [user])
    .flatMap((profiles) => Object.entries(asObject(asObject(profiles[name]).env)))
    .map(([key, value]) => [key, asString(value) ?? null] as const);
  return { ...Object.fromEntries(variables), ...own };
}

export const terminalHost: TerminalHost = {
  all: () => window.terminals,
  active: () => window.activeTerminal,
  create: (options) => window.createTerminal({ ...options, env: withProfileVariables(options.env) }),
  defaultShell: () => vscode.env.shell,
  typesIntoNewTerminals: pythonTypesActivation,
  isClosedByShutdown: (terminal) => terminal.exitStatus?.reason === shutdown,
  onDidOpen: (listener) => window.onDidOpenTerminal(listener),
  onDidClose: (listener) => window.onDidCloseTerminal(listener),
  onDidChange: (listener) =>
    vscode.Disposable.from(
      window.onDidChangeTerminalState(listener),
      window.onDidChangeTerminalShellIntegration(({ terminal }) => listener(terminal)),
    ),
  onDidActivate: (listener) => window.onDidChangeActiveTerminal(listener),
  onDidStartCommand: (listener) => window.onDidStartTerminalShellExecution(listener),
  onDidEndCommand: (listener) => window.onDidEndTerminalShellExecution(listener),
  onDidChangeEditorArea: (listener) =>
    window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
      if ([...opened, ...closed].some(isTerminalTab)) listener({ hasClosed: closed.length > 0 });
    }),
  hasEditorAreaTerminals: () => allTabs().some(isTerminalTab),
  isInFrontOfEditorArea(terminal) {
    const tab = activeTab();
    return (
      tab !== undefined &&
      isTerminalTab(tab) &&
      tab.label === terminal.name &&
      !window.terminals.some((open) => open === terminal && openedBehind(open))
    );
  },
  renameActive: (name) => commands.executeCommand('workbench.action.terminal.renameWithArg', { name }),
  roundTrip: () => commands.executeCommand('noop'),
};
