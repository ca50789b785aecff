import { type Clock, systemClock } from '../../base/clock';
import { SerialQueue } from '../../base/serial-queue';
import { type Answer, answerMs, type Question } from '../ports/confirm';

export type Button = 'yes' | 'always' | 'no';

/** Where questions are put to the user. */
export interface Presenter {
  /** `again` says that the last yes came too soon to count. */
  present(question: Question, again: boolean): Promise<Button>;
  /** Tells the user that their yes did nothing, and why. */
  voided(question: Question, why: string): void;
}

/**
 * A yes that comes sooner than this after the dialog opens is taken for typing, or for the second half of a
 * double click.
 */
export const readingMs = 1_000;

/**
 * Asks questions one at a time. VS Code 1.139 has no API that closes a dialog, so questions wait here, where
 * one whose call has ended can still be dropped.
 */
export class QuestionQueue {
  private readonly queue = new SerialQueue();
  /** The callers for which the user has chosen "Allow for This Agent". */
  private readonly allowed = new Set<string>();

  constructor(
    private readonly presenter: Presenter,
    private readonly clock: Pick<Clock, 'now'> = systemClock,
    private readonly waitMs = answerMs,
  ) {}

  confirm(question: Question, signal: AbortSignal): Promise<Answer> {
    if (this.isAllowed(question)) return Promise.resolve('yes');
    return new Promise((resolve) => {
      /** Why a yes would come too late. */
      let ended: string | undefined;
      const settle = (answer: Answer, why = 'its call had ended'): void => {
        ended ??= why;
        clearTimeout(timer);
        resolve(answer);
      };
      const timer = setTimeout(() => settle('unanswered', 'two minutes had passed'), this.waitMs);
      signal.addEventListener('abort', () => settle('no'), { once: true });
      if (signal.aborted) settle('no');
      void this.queue.run(() => this.ask(question, () => ended).then(settle, () => settle('no')));
    });
  }

  /**
   * Queues a dialog that the user has opened. `present` shows it and returns the chosen button. It is shown
   * again if a `harmful` button is pressed too soon.
   */
  choose(
    present: (again: boolean) => Promise<string | undefined>,
    harmful: string[],
  ): Promise<string | undefined> {
    return this.queue.run(async () => {
      for (let again = false; ; again = true) {
        const openedAt = this.clock.now();
        const button = await present(again);
        if (!button || !harmful.includes(button) || this.clock.now() - openedAt >= readingMs) return button;
      }
    });
  }

  private async ask(question: Question, ended: () => string | undefined): Promise<Answer> {
    for (let again = false; !ended(); again = true) {
      if (this.isAllowed(question)) return 'yes';
      const openedAt = this.clock.now();
      const button = await this.presenter.present(question, again);
      if (button === 'no') return 'no';
      const why = ended();
      if (why) this.presenter.voided(question, why);
      if (why || this.clock.now() - openedAt < readingMs) continue;
      if (button === 'always') this.allowed.add(question.caller.id);
      return 'yes';
    }
    return 'no';
  }

  private isAllowed({ offerAlways, caller }: Question): boolean {
    return offerAlways === true && this.allowed.has(caller.id);
  }
}
