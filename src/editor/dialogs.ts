import * as vscode from 'vscode';
import { type Answer, answerMs, type Question } from '../tools/ports/confirm';
import { withoutLinks } from './escapes';
import type { Roster } from './roster/roster';

const always = 'Allow for This Agent';

/** Asks the user in modal dialogs. No API closes one, so they queue here, where a stale one can be dropped. */
export class Dialogs {
  private queue: Promise<unknown> = Promise.resolve();
  private readonly allowed = new Set<string>();

  constructor(private readonly roster: Roster) {}

  confirm(question: Question, signal: AbortSignal): Promise<Answer> {
    const isAllowed = (): boolean => question.offerAlways === true && this.allowed.has(question.caller.id);
    if (isAllowed()) return Promise.resolve('yes');
    return new Promise((resolve) => {
      let open = !signal.aborted;
      const settle = (answer: Answer): void => {
        open = false;
        clearTimeout(timer);
        resolve(answer);
      };
      const timer = setTimeout(() => settle('unanswered'), answerMs);
      signal.addEventListener('abort', () => settle('no'), { once: true });
      const ask = async (): Promise<void> => {
        if (!open) return settle('no');
        const button = isAllowed() ? question.yes : await this.present(question);
        if (open && button === always) this.allowed.add(question.caller.id);
        settle(button === question.yes || button === always ? 'yes' : 'no');
      };
      this.queue = this.queue.then(ask).catch(() => settle('no'));
    });
  }

  private present({ caller, wish, detail, no, yes, offerAlways }: Question): Thenable<string | undefined> {
    const tab = this.roster.labelOf(caller);
    const who = tab
      ? `${caller.name}, in the tab "${tab}",`
      : `${caller.name}, outside this window's terminals,`;
    // Enter and Space press the first button, and the user may be typing when this appears.
    const buttons = [no, yes, ...(offerAlways && caller.agent ? [always] : [])];
    const options = { modal: true, detail: detail && withoutLinks(detail) };
    return vscode.window.showWarningMessage(withoutLinks(`${who} wants to ${wish}.`), options, ...buttons);
  }
}
