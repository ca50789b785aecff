import * as vscode from 'vscode';
import { defaultToolsets, type Policy, type Selection, toolsets } from '../tools/ports/policy';

export const configuration = (): vscode.WorkspaceConfiguration =>
  vscode.workspace.getConfiguration('termspan');

/** Whatever is not a list of names becomes a name, so a mistake is reported rather than passed over. */
function names(value: unknown): string[] | undefined {
  return value == null
    ? undefined
    : [value].flat().map((name) => (typeof name === 'string' ? name : JSON.stringify(name)));
}

export function userSelection(): Selection {
  const read = (key: string): string[] | undefined => names(configuration().inspect(key)?.globalValue);
  return {
    toolsets: read('toolsets') ?? defaultToolsets,
    include: read('includeTools') ?? [],
    exclude: read('excludeTools') ?? [],
    source: "the user's settings",
    fixToolset: 'The user can enable it with "Termspan: Choose Toolsets".',
    fixTool: 'The user can enable it with "Termspan: Choose Tools".',
  };
}

/** A repository or an agent can write a workspace's settings, so they are a further selection. */
function workspaceSelection(): Selection {
  const read = (key: string): string[] | undefined => names(configuration().inspect(key)?.workspaceValue);
  return {
    toolsets: read('toolsets') ?? [...toolsets],
    include: read('includeTools') ?? [],
    exclude: read('excludeTools') ?? [],
    source: "the workspace's settings",
    fixToolset: 'The user can add it to termspan.toolsets there.',
    fixTool: 'The user can take it out of termspan.excludeTools there.',
  };
}

const fixTrust = 'The user can trust it with "Workspaces: Manage Workspace Trust".';
const untrusted: Selection = {
  toolsets: ['inspect', 'manage'],
  include: [],
  exclude: [],
  source: 'an untrusted workspace',
  fixToolset: fixTrust,
  fixTool: fixTrust,
};

/** A switch that a workspace can move to `safe`, but never away from it. */
export function guarded(key: string, safe: boolean): boolean {
  const { defaultValue, globalValue, workspaceValue } = configuration().inspect(key) ?? {};
  return workspaceValue === safe || (globalValue ?? defaultValue) !== !safe ? safe : !safe;
}

/** The policy in force. Reading settings is slow for something that every call needs, so it is kept. */
export class Settings implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private current?: Policy;
  private currentTmux?: { enabled: boolean; path: string };
  private readonly subscriptions = [
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('termspan') && this.reset(),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.reset()),
  ];

  policy(): Policy {
    return (this.current ??= {
      selections: [userSelection(), workspaceSelection(), ...(vscode.workspace.isTrusted ? [] : [untrusted])],
      confirmExecute: guarded('confirmExecute', true),
    });
  }

  tmux(): { enabled: boolean; path: string } {
    return (this.currentTmux ??= {
      enabled: guarded('tmux.enabled', false),
      path: configuration().get<string>('tmux.path') || 'tmux',
    });
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, this.changed).dispose();
  }

  private reset(): void {
    this.current = undefined;
    this.currentTmux = undefined;
    this.changed.fire();
  }
}
