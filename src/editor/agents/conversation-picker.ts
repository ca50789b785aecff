import { basename } from 'node:path';
import * as vscode from 'vscode';
import { nearTo } from '../../git/nearness';
import {
  findConversations,
  idOf,
  maxConversations,
  type PastConversation,
  type Search,
} from '../../roster/history';
import { durationOf } from '../../roster/summary';
import { pickerText } from '../notices';

export interface Listing<T> {
  title: string;
  search: Omit<Search, 'signal'>;
  /** Returns undefined for a conversation that should not be listed. */
  choiceFor: (conversation: PastConversation) => { value: T; agent: string; isLive: boolean } | undefined;
  /** Further items, which are listed after the conversations. */
  others: { label: string; value: T }[];
}

type Item<T> = vscode.QuickPickItem & { value?: T };

/**
 * The first entries are drawn almost at once. The delay then doubles with each redraw, since a redraw sends the
 * whole list to the editor.
 */
const firstRedrawMs = 50;
const maxRedrawMs = 1_000;

/**
 * Lists past conversations while they are still being read. This repository's come first, and in each group the
 * newest.
 */
export function pickConversation<T>({
  title,
  search,
  choiceFor,
  others,
}: Listing<T>): Promise<T | undefined> {
  const picker = vscode.window.createQuickPick<Item<T>>();
  const placeholder = 'Search by title, branch, folder or agent';
  Object.assign(picker, {
    title,
    placeholder,
    busy: true,
    matchOnDescription: true,
    keepScrollPosition: true,
  });
  const closed = new AbortController();
  const isNear = nearTo(search.folders);
  const entries = new Map<string, { item: Item<T>; at: number; isNear: boolean }>();
  let redrawMs = firstRedrawMs;
  let redrawing: NodeJS.Timeout | undefined;

  const draw = (): void => {
    redrawing = undefined;
    if (closed.signal.aborted) return;
    const newest = [...entries.values()].sort((a, b) => b.at - a.at).slice(0, maxConversations);
    const part = (label: string, items: Item<T>[]): Item<T>[] =>
      items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
    const where = (near: boolean): Item<T>[] =>
      newest.filter((entry) => entry.isNear === near).map(({ item }) => item);
    // If the user has moved to an entry, it stays the active one, so that a redraw does not change what Enter picks.
    const [active] = picker.activeItems;
    const hasMoved = active && active !== picker.items.find(({ value }) => value);
    picker.items = [
      ...part('This repository', where(true)),
      ...part('Elsewhere', where(false)),
      ...part('', others),
    ];
    if (hasMoved) picker.activeItems = [active];
  };
  const add = async (conversation: PastConversation): Promise<void> => {
    const choice = choiceFor(conversation);
    if (!choice) return;
    const { cwd, branch, at } = conversation;
    const age = durationOf(Date.now() - at);
    const when = age ? `${age} ago` : 'just now';
    const facts = [choice.isLive ? 'open now' : when, branch, cwd && basename(cwd), choice.agent];
    const fields = {
      label: pickerText(conversation.title),
      description: pickerText(facts.filter(Boolean).join(' · ')),
      value: choice.value,
    };
    const near = await isNear(cwd);
    const item = Object.assign(entries.get(idOf(conversation))?.item ?? {}, fields);
    entries.set(idOf(conversation), { item, at, isNear: near });
    if (redrawing) return;
    redrawing = setTimeout(draw, redrawMs);
    redrawMs = Math.min(2 * redrawMs, maxRedrawMs);
  };
  const fill = async (): Promise<void> => {
    const adding: Promise<void>[] = [];
    await findConversations({ ...search, signal: closed.signal }, (more) => adding.push(...more.map(add)));
    await Promise.all(adding);
    clearTimeout(redrawing);
    draw();
    if (closed.signal.aborted) return;
    picker.busy = false;
    if (entries.size === 0) picker.placeholder = 'No past conversation was found.';
  };

  return new Promise((resolve, reject) => {
    picker.onDidAccept(() => {
      const value = picker.selectedItems[0]?.value;
      if (!value) return;
      resolve(value);
      picker.hide();
    });
    picker.onDidHide(() => {
      closed.abort();
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
    fill().catch(reject);
  });
}
