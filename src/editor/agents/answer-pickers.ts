// The pickers in which the user answers a request. Each returns undefined if the user dismisses it.
import * as vscode from 'vscode';
import type { Question } from '../../agents/request';
import { withoutLinks } from '../../base/editor-text';
import { plainLine } from '../../base/text';
import { readingMs } from '../../tools/confirm/queue';
import { pickerText } from '../notices';

export interface Item<T> extends vscode.QuickPickItem {
  value: T;
  /**
   * A harmless item can be chosen at once. Any other counts only after a second, since an earlier Enter may have
   * been meant for whatever the user was typing in.
   */
  isHarmless?: boolean;
}

const tooSoon = 'That came too soon to count. Read it, and choose again.';

export function pick<T>(
  title: string,
  placeholder: string,
  items: Item<T>[],
  canSelectMany = false,
): Promise<T[] | undefined> {
  const picker = vscode.window.createQuickPick<Item<T>>();
  Object.assign(picker, { title, placeholder, items, canSelectMany, ignoreFocusOut: true });
  const openedAt = Date.now();
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      const chosen = picker.selectedItems;
      if (chosen.length === 0) return;
      if (Date.now() - openedAt < readingMs && !chosen.every(({ isHarmless }) => isHarmless)) {
        picker.title = `${tooSoon} ${title}`;
        return;
      }
      resolve(chosen.map(({ value }) => value));
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

export async function askForText(
  title: string,
  prompt: string,
  isRequired: boolean,
): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title,
    prompt: withoutLinks(pickerText(prompt)),
    ignoreFocusOut: true,
  });
  return typed === undefined || (isRequired && !typed.trim()) ? undefined : typed.trim();
}

/** Returns the chosen labels and the user's own words, or `decline`. */
export async function answerTo(title: string, question: Question): Promise<string[] | 'decline' | undefined> {
  const { text, options, isMultiple, takesText } = question;
  const ownWords = async (): Promise<string[] | undefined> => {
    const words = await askForText(title, text, true);
    return words === undefined ? undefined : [words];
  };
  const items: Item<{ label: string } | 'words' | 'decline'>[] = options.map(({ label, description }) => ({
    label: pickerText(label),
    detail: description && pickerText(description),
    value: { label },
  }));
  if (takesText)
    items.push({
      label: options.length > 0 ? '$(edit) Other…' : '$(edit) Type an Answer…',
      value: 'words',
      isHarmless: true,
    });
  items.push({ label: '$(circle-slash) Decline to Answer', value: 'decline' });
  // The question is given twice: the title stays visible while the user types, and a screen reader speaks the
  // placeholder.
  const chosen = await pick(`${title} ${plainLine(text)}`, plainLine(text), items, isMultiple);
  if (!chosen) return undefined;
  if (chosen.includes('decline')) return 'decline';
  const labels = chosen.flatMap((one) => (typeof one === 'object' ? one.label : []));
  const words = chosen.includes('words') ? await ownWords() : [];
  return words && [...labels, ...words];
}
