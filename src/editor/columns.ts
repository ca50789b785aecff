import * as vscode from 'vscode';

/**
 * Where to open something without covering what the user may be typing in. The editor does not say
 * whether the keyboard is in the active group or in the panel, so that group is used only while empty.
 */
export function freeColumn(takingFocus = false): vscode.ViewColumn {
  const { all, activeTabGroup } = vscode.window.tabGroups;
  const free = [activeTabGroup, ...all].find(
    ({ activeTab, isActive }) =>
      !activeTab || (!(activeTab.input instanceof vscode.TabInputTerminal) && (takingFocus || !isActive)),
  );
  return free?.viewColumn ?? Math.min(all.length + 1, vscode.ViewColumn.Nine);
}
