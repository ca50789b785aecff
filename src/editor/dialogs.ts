import * as vscode from 'vscode';
import type { Roster } from '../roster/roster';
import type { Terminals } from '../terminals/terminals';
import { always, buttonsFor } from '../tools/confirm/buttons';
import { legible, tabLabel, withShortWords } from '../tools/confirm/legible';
import { type Button, type Presenter, QuestionQueue } from '../tools/confirm/queue';
import type { Answer, Question } from '../tools/ports/confirm';
import { tabOf } from '../tools/window/tabs';
import { withoutLinks } from '../base/editor-text';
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

  async present(question: Question, again: boolean): Promise<Button> {
    const { caller, wish, detail, yes } = question;
    const tracked = this.terminals.get(caller.terminal);
    const where = tracked
      ? `in the tab ${tabLabel(tabOf(tracked, this.terminals, this.roster))}`
      : "outside this window's terminals";
    const details = [again && tooSoon, detail && legible(detail)].filter(Boolean).join('\n\n');
    const system = desktop();
    const shown = (text: string): string => withoutLinks(system === 'windows' ? withShortWords(text) : text);
    const pressed = await vscode.window.showWarningMessage(
      shown(`${caller.name}, ${where}, wants to ${wish}.`),
      { modal: true, detail: shown(details) },
      ...buttonsFor(question, system),
    );
    if (pressed === always) return 'always';
    return pressed === yes ? 'yes' : 'no';
  }

  voided({ caller, wish }: Question, why: string): void {
    const text = `Nothing was done: ${caller.name} wanted to ${wish}, but ${why}.`;
    void vscode.window.showWarningMessage(withoutLinks(text));
  }
}
