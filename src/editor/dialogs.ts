import * as vscode from 'vscode';
import { withoutLinks } from '../base/editor-text';
import type { Roster } from '../roster/roster';
import type { Terminals } from '../terminals/terminals';
import { always, buttonsFor, inSafeOrder } from '../tools/confirm/buttons';
import { legible, tabLabel, withShortWords } from '../tools/confirm/legible';
import { type Button, type Presenter, QuestionQueue } from '../tools/confirm/queue';
import type { Answer, Question } from '../tools/ports/confirm';
import { tabOf } from '../tools/window/tabs';
import { warn } from './notices';
import { desktop } from './settings/reader';

const tooSoon = 'That answer came too soon to count. Read this, and answer again.';

/** Asks the user in modal dialogs. */
export class Dialogs implements Presenter {
  private readonly queue = new QuestionQueue(this);

  constructor(
    private readonly roster: Roster,
    private readonly terminals: Terminals,
  ) {}

  confirm(question: Question, signal: AbortSignal): Promise<Answer> {
    return this.queue.confirm(question, signal);
  }

  /**
   * Returns the label of the button that the user presses, if any. A `harmful` button that is pressed too soon does
   * not count, and the dialog is shown again.
   */
  choose(
    message: string,
    detail: string,
    harmless: string[],
    harmful: string[],
  ): Promise<string | undefined> {
    return this.queue.choose(
      (again) => showModal(message, detail, inSafeOrder(harmless, harmful, desktop()), again),
      harmful,
    );
  }

  async present(question: Question, again: boolean): Promise<Button> {
    const { caller, wish, detail, yes } = question;
    const tracked = this.terminals.get(caller.terminal);
    const where = tracked
      ? `in the tab ${tabLabel(tabOf(tracked, this.terminals, this.roster))}`
      : "outside this window's terminals";
    const message = `${caller.name}, ${where}, wants to ${wish}.`;
    const pressed = await showModal(
      message,
      detail && legible(detail),
      buttonsFor(question, desktop()),
      again,
    );
    if (pressed === always) return 'always';
    return pressed === yes ? 'yes' : 'no';
  }

  voided({ caller, wish }: Question, why: string): void {
    warn(`Nothing was done: ${caller.name} wanted to ${wish}, but ${why}.`);
  }
}

async function showModal(
  message: string,
  detail: string | undefined,
  buttons: string[],
  again: boolean,
): Promise<string | undefined> {
  const shown = (text: string): string => withoutLinks(desktop() === 'windows' ? withShortWords(text) : text);
  const details = [again && tooSoon, detail].filter(Boolean).join('\n\n');
  return vscode.window.showWarningMessage(
    shown(message),
    { modal: true, detail: shown(details) },
    ...buttons,
  );
}
