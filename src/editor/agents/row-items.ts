// How a record is drawn in the Agents view.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Showing } from '../../base/showing';
import { plainLine, shorten } from '../../base/text';
import type { AgentRecord, Phase } from '../../roster/record';
import { answerOf, durationOf, looks, reasonOf, requestOf } from '../../roster/summary';
import { pathOf } from '../showing/stage';

/** A line under a row: an offer to connect it, what it says, or something that it waits to show. */
export type Line = { notConnected: true } | { text: string } | { showing: Showing };

const icons: Record<Phase, [icon: string, colour?: string]> = {
  needs_you: ['bell-dot', 'list.warningForeground'],
  failed: ['error', 'list.errorForeground'],
  working: ['loading~spin'],
  finished: ['check', 'testing.iconPassed'],
  interrupted: ['debug-stop', 'descriptionForeground'],
  stopped: ['primitive-square'],
  ready: ['circle-large-outline'],
  suspended: ['debug-pause', 'descriptionForeground'],
  unknown: ['question', 'descriptionForeground'],
  exited: ['circle-slash', 'disabledForeground'],
};

const maxLineChars = 200;
const maxHoverChars = 2_000;

/** What it asks, why it failed or what it answered, and then what it said with notify_user. */
function sayingsOf(record: AgentRecord): string[] {
  const texts = [requestOf(record) ?? reasonOf(record) ?? answerOf(record), record.message];
  return texts.flatMap((text) => text?.trim() || []);
}

export function linesOf(record: AgentRecord): Line[] {
  const isUnconnected = record.connected === false && record.phase !== 'exited';
  return [
    ...(isUnconnected ? [{ notConnected: true } as const] : []),
    ...sayingsOf(record).map((text) => ({ text: shorten(text, maxHoverChars) })),
    ...(record.waiting ?? []).map((showing) => ({ showing })),
  ];
}

export function lineItem(record: AgentRecord, line: Line): vscode.TreeItem {
  if ('text' in line)
    return { label: '', description: shorten(plainLine(line.text), maxLineChars), tooltip: line.text };
  if ('showing' in line)
    return {
      label: basename(pathOf(line.showing)),
      description: 'waits to be opened',
      iconPath: new vscode.ThemeIcon('eye'),
    };
  return {
    label: 'Not connected: Set Up…',
    tooltip:
      `${record.name} has not connected to Termspan from this tab, so it cannot title it. Unless it is still starting, ` +
      'run Set Up and restart it. If Set Up has nothing to do, use "Termspan: Connect Agents".',
    iconPath: new vscode.ThemeIcon('plug'),
    command: { command: 'termspan.setUp', title: 'Set Up' },
  };
}

export function rowItem(record: AgentRecord, branch: string | undefined, now: number): vscode.TreeItem {
  const { phase, title, name, cwd, contextTokens, conversationName } = record;
  const [icon, colour] = icons[record.calledAt === undefined || phase === 'failed' ? phase : 'needs_you'];
  const label = title ?? name;
  const facts = [
    [looks[phase].words, durationOf(now - record.since)].filter(Boolean).join(' '),
    record.unread && 'unread',
    record.muted && 'muted',
    title && name,
    cwd && [basename(cwd), branch].filter(Boolean).join(' @ '),
    record.pane?.id,
    record.startedBy && `started by ${record.startedBy}`,
    contextTokens && `${Math.max(1, Math.round(contextTokens / 1000))}k context`,
  ];
  const description = facts.filter(Boolean).join(' · ');
  const hover = [
    label,
    description,
    `Since ${new Date(record.since).toLocaleTimeString()}`,
    cwd,
    conversationName && conversationName !== label && `Conversation: ${conversationName}`,
    ...sayingsOf(record).map((text) => shorten(text, maxHoverChars)),
  ];
  const hasLines = linesOf(record).length > 0;
  return {
    // The editor remembers a row as collapsed by its id, so it gets another when lines appear.
    id: `${record.key} ${hasLines}`,
    label: { label, highlights: record.unread ? [[0, label.length]] : [] },
    description,
    tooltip: hover.filter(Boolean).join('\n'),
    accessibilityInformation: { label: `${label}, ${description}` },
    iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    collapsibleState: vscode.TreeItemCollapsibleState[hasLines ? 'Expanded' : 'None'],
    contextValue: `agent ${record.muted ? 'muted' : 'audible'} ${looks[phase].state}`,
  };
}
