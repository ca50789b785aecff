// How an agent is drawn in the Agents view.
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { counted, wrapped } from '../../base/prose';
import { plainLine, shorten } from '../../base/text';
import { can, type Card, troubles, type WindowCards } from '../../roster/card';
import { factsOf, sayingsOf, stateOf } from '../../roster/card-text';
import type { Phase } from '../../roster/record';
import { looks, markedPhase } from '../../roster/summary';
import { countWaiting } from './cards';

/**
 * A line under a row. A request or a message is wrapped over several lines, and each of those holds the `whole`
 * text too.
 */
export interface Line {
  is: 'notConnected' | 'request' | 'saying' | 'queued' | 'showing' | 'changes' | 'comments' | 'notKept';
  text: string;
  whole?: string;
}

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

// No API gives the view's width, and the editor cuts off the end of a long row. These limits fit the default width of
// 300 pixels.
const labelChars = 18;
const lineChars = 32;
const maxLines = { request: 4, saying: 2 };
const spokenChars = 500;

export function linesOf(card: Card): Line[] {
  const spread = (is: 'request' | 'saying', whole: string | undefined): Line[] =>
    wrapped(whole ?? '', lineChars, maxLines[is]).map((text) => ({ is, text, whole }));
  return [
    ...(card.request ? spread('request', card.request.text) : spread('saying', card.result)),
    ...spread('saying', card.message),
    ...card.queued.map((text): Line => ({ is: 'queued', text })),
    ...card.showings.map((text): Line => ({ is: 'showing', text })),
    ...reviewLines(card),
    ...(card.isUnconnected ? [{ is: 'notConnected', text: 'Not connected: Set Up…' } as const] : []),
  ];
}

function reviewLines({ changes }: Card): Line[] {
  const { turn, comments, note } = changes ?? {};
  const lines: (Line | undefined)[] = [
    turn && { is: 'changes', text: turn.text },
    comments ? { is: 'comments', text: counted(comments, 'comment') } : undefined,
    note ? { is: 'notKept', text: note } : undefined,
  ];
  return lines.filter((line) => line !== undefined);
}

/** The words for `contextValue` that the `when` clauses of the menus in package.json test. */
function abilitiesOf(card: Card): string[] {
  return Object.entries(can).flatMap(([name, holds]) => (holds(card) ? `can-${name}` : []));
}

export function lineItem(card: Card, { is, text, whole }: Line): vscode.TreeItem {
  const icon = (id: string): vscode.ThemeIcon => new vscode.ThemeIcon(id);
  switch (is) {
    case 'request':
      return {
        label: text,
        tooltip: whole,
        accessibilityInformation: { label: text },
        contextValue: 'line asks',
      };
    case 'saying':
      return { label: '', description: text, tooltip: whole, accessibilityInformation: { label: text } };
    case 'queued':
      return {
        label: '',
        description: `${card.isHolding ? 'Held' : 'Queued'}: ${plainLine(text)}`,
        tooltip: `It gets this ${card.isHolding ? 'once you agree' : 'at its next input prompt'}:\n${text}`,
        contextValue: card.isHolding ? 'line queued held' : 'line queued',
      };
    case 'showing':
      return {
        label: basename(text),
        description: 'waits to be opened',
        tooltip: text,
        iconPath: icon('eye'),
      };
    case 'changes':
      return {
        id: `${card.key} changes`,
        label: text,
        description: card.changes?.turn?.facts,
        tooltip: 'What its last turn with any changes has changed. Click to see them.',
        iconPath: icon('diff-multiple'),
        collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
        contextValue: [
          'changes',
          ...abilitiesOf(card).filter((name) => /-(review|undo|redo)$/.test(name)),
        ].join(' '),
      };
    case 'comments':
      return {
        id: `${card.key} comments`,
        label: text,
        description: card.changes?.unsent ? `${card.changes.unsent} not sent` : undefined,
        iconPath: icon('comment'),
        collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
        contextValue: can.comment(card) ? 'comments can-comment' : 'comments',
      };
    case 'notKept':
      return { label: '', description: text, tooltip: text, accessibilityInformation: { label: text } };
    case 'notConnected':
      return {
        label: text,
        tooltip:
          `${card.name} has not connected to Termspan from this tab, so it cannot title it. Look at the tab, since it ` +
          'may still be starting or be waiting for a key. Otherwise run Set Up and restart it. If Set Up has nothing to do, use "Termspan: Connect Agents".',
        iconPath: icon('plug'),
        command: { command: 'termspan.setUp', title: 'Set Up' },
      };
  }
}

export function rowItem(card: Card, branch: string | undefined, now: number): vscode.TreeItem {
  const { phase, label, conversationName } = card;
  const [icon, colour] = icons[markedPhase(phase, card.waitingSince !== undefined)];
  const description = [stateOf(card, now), ...factsOf(card, branch)].join(' · ');
  const hover = [
    label,
    description,
    `Since ${new Date(card.since).toLocaleTimeString()}`,
    card.cwd,
    conversationName && conversationName !== card.title && `Conversation: ${conversationName}`,
    ...sayingsOf(card),
  ];
  const spoken = sayingsOf(card).map((text) => shorten(plainLine(text), spokenChars));
  const hasLines = linesOf(card).length > 0;
  const short = shortLabel(card);
  return {
    // VS Code 1.114 remembers by its id that a row is collapsed. So the id changes when lines appear, to show them.
    id: `${card.key} ${hasLines}`,
    label: { label: short, highlights: card.unread ? [[0, short.length]] : [] },
    description,
    tooltip: hover.filter(Boolean).join('\n'),
    accessibilityInformation: { label: [`${label}, ${description}`, ...spoken].join('. ') },
    iconPath: new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined),
    collapsibleState: vscode.TreeItemCollapsibleState[hasLines ? 'Expanded' : 'None'],
    contextValue: ['agent', card.muted ? 'muted' : 'audible', looks[phase].state, ...abilitiesOf(card)].join(
      ' ',
    ),
  };
}

/**
 * Shortens the title, which would otherwise push the state out of view. The suffix that tells apart two agents of
 * the same name is kept.
 */
function shortLabel({ label, title, name }: Card): string {
  const own = title ?? name;
  const place = label.slice(own.length);
  return shorten(own, Math.max(labelChars - place.length, 12)) + place;
}

export function windowItem({ pid, name, cards, trouble }: WindowCards, isOwn: boolean): vscode.TreeItem {
  const waiting = countWaiting(cards);
  const facts = [
    isOwn && 'this window',
    trouble && (trouble === 'old' ? 'older Termspan' : 'does not answer'),
    waiting > 0 && `${waiting} waiting`,
  ];
  const description = facts.filter(Boolean).join(' · ');
  const sentence = `The window ${name} ${trouble ? troubles[trouble] : `has ${counted(cards.length, 'agent')}.`}`;
  return {
    id: `window ${pid} ${cards.length > 0}`,
    label: name,
    description,
    tooltip: sentence,
    accessibilityInformation: { label: `${sentence} ${description}` },
    iconPath: new vscode.ThemeIcon(trouble ? 'warning' : 'window'),
    collapsibleState: vscode.TreeItemCollapsibleState[cards.length > 0 ? 'Expanded' : 'None'],
  };
}

export function restoreItem(count: number): vscode.TreeItem {
  return {
    label: `Restore ${counted(count, 'agent')}…`,
    tooltip: 'They were open when the editor last ended.',
    iconPath: new vscode.ThemeIcon('history'),
    command: { command: 'termspan.restoreAgents', title: 'Restore Agents' },
  };
}
