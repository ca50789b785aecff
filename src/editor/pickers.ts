import * as vscode from 'vscode';
import {
  exceptionsFor,
  type Policy,
  selects,
  type Toolset,
  toolsets,
  type ToolSummary,
} from '../tools/ports/policy';
import { flashStatus, warn } from './notices';
import { userSelection } from './settings/policy';
import { saveSetting } from './settings/reader';

const purposes: Record<Toolset, string> = {
  inspect: 'Read terminals, tmux panes and the editor',
  manage: 'Title tabs, notify, open files and images, arrange tmux',
  execute: 'Run commands, type into terminals, start agents',
  teardown: 'Close terminals and kill tmux objects; you are asked each time',
};

export async function chooseToolsets(tools: ToolSummary[], policy: () => Policy): Promise<void> {
  const chosen = userSelection().toolsets;
  const items = toolsets.map((label) => ({
    label,
    description: purposes[label],
    picked: chosen.includes(label),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Toolsets that agents get',
    canPickMany: true,
  });
  if (!picked) return;
  await saveSetting(
    'termspan.toolsets',
    picked.map(({ label }) => label),
  );
  reportChoice(tools, policy());
}

export async function chooseTools(tools: ToolSummary[], policy: () => Policy): Promise<void> {
  const selection = userSelection();
  const items = toolsets.flatMap((toolset): vscode.QuickPickItem[] => [
    { label: toolset, kind: vscode.QuickPickItemKind.Separator },
    ...tools
      .filter((tool) => tool.toolset === toolset)
      .map((tool) => ({ label: tool.name, description: tool.description, picked: selects(selection, tool) })),
  ]);
  const picked = await vscode.window.showQuickPick(items, {
    title: 'Tools that agents get',
    canPickMany: true,
  });
  if (!picked) return;
  const { include, exclude } = exceptionsFor(
    picked.map(({ label }) => label),
    selection,
    tools,
  );
  await saveSetting('termspan.excludeTools', exclude.length > 0 ? exclude : undefined);
  await saveSetting('termspan.includeTools', include.length > 0 ? include : undefined);
  reportChoice(tools, policy());
}

/** Says how many tools are on, and warns if a selection after the user's own, which is the first, keeps some off. */
function reportChoice(tools: ToolSummary[], { selections }: Policy): void {
  const wanted = tools.filter((tool) => selects(userSelection(), tool));
  flashStatus(`Termspan: ${wanted.length} of ${tools.length} tools are chosen`);
  for (const selection of selections.slice(1)) {
    const off = wanted.filter((tool) => !selects(selection, tool)).length;
    if (off) warn(`${off} of the chosen tools stay off in ${selection.source}.`);
  }
}
