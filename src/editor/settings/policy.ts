import * as vscode from 'vscode';
import { type Policy, type Selection, toolsets, type TmuxSettings } from '../../tools/ports/policy';
import { onDidChangeSettings, setting } from './reader';

export function userSelection(): Selection {
  return {
    toolsets: setting('termspan.toolsets').user,
    include: setting('termspan.includeTools').user,
    exclude: setting('termspan.excludeTools').user,
    source: "the user's settings",
    fixToolset: 'The user can enable it with "Termspan: Choose Toolsets".',
    fixTool: 'The user can enable it with "Termspan: Choose Tools".',
  };
}

/**
 * A repository or an agent can write a workspace's settings, so they form a further selection, which can only
 * narrow.
 */
function workspaceSelection(): Selection {
  return {
    toolsets: setting('termspan.toolsets').workspace ?? [...toolsets],
    include: setting('termspan.includeTools').workspace ?? [],
    exclude: setting('termspan.excludeTools').workspace ?? [],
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

/**
 * The tool policy and the tmux settings in force. Every call needs them and reading settings is slow, so they are
 * cached.
 */
export class Settings implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private current?: Policy;
  private currentTmux?: TmuxSettings;
  private readonly subscriptions = [
    onDidChangeSettings('termspan', () => this.reset()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.reset()),
  ];

  policy(): Policy {
    this.current ??= {
      selections: [userSelection(), workspaceSelection(), ...(vscode.workspace.isTrusted ? [] : [untrusted])],
      confirmExecute: setting('termspan.confirmExecute'),
    };
    return this.current;
  }

  tmux(): TmuxSettings {
    this.currentTmux ??= {
      enabled: setting('termspan.tmux.enabled'),
      path: setting('termspan.tmux.path'),
      list: setting('termspan.tmux.list'),
    };
    return this.currentTmux;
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
