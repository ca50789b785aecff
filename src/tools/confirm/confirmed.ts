import type { Caller } from '../ports/caller';
import type { Answer, Confirm, Question } from '../ports/confirm';
import type { Destination, Fields, ToolQuestion } from '../tool';

/** What a call needs in order to ask the user. */
export interface Asker {
  confirm: Confirm;
  /** Tells the user that their yes did nothing, and why. */
  voided?: (question: Question, why: string) => void;
  signal: AbortSignal;
}

const refusals: Record<Exclude<Answer, 'yes'>, string> = {
  no: 'The user said no, so nothing was done. Do not try another way; ask the user.',
  unanswered: 'The user did not answer within two minutes, so nothing was done.',
  changed: 'The target changed while the user was being asked, so nothing was done. Look again first.',
};

/**
 * Asks the question that `describe` returns, if there is one, and throws unless the answer is yes. Minutes
 * may have passed by then, so it checks again that the call is still running, that the tool is still enabled
 * and that the target is the same.
 */
export async function confirmed(
  describe: () => Promise<ToolQuestion | undefined>,
  assertEnabled: () => void,
  caller: Caller,
  { confirm, voided, signal }: Asker,
): Promise<ToolQuestion | undefined> {
  const asked = await describe();
  if (!asked) return undefined;
  const question = { ...asked, caller };
  const answer = await confirm(question, signal);
  if (answer !== 'yes') {
    signal.throwIfAborted();
    throw new Error(refusals[answer]);
  }
  const now = await describe().catch(() => undefined);
  const checks: [why: string, check: () => void][] = [
    ['its call had ended', () => signal.throwIfAborted()],
    ['that tool had been turned off', assertEnabled],
    ['the target had changed', () => assertSame(asked, now)],
  ];
  for (const [why, check] of checks) {
    try {
      check();
    } catch (error) {
      voided?.(question, why);
      throw error;
    }
  }
  return asked;
}

function assertSame(asked: ToolQuestion, now: ToolQuestion | undefined): void {
  if (now?.subject !== asked.subject) throw new Error(refusals.changed);
}

/** The question of termspan.confirmExecute. Short arguments come first, so that a cut hides none of them. */
export function executeQuestion(name: string, args: Fields, destination?: Destination): ToolQuestion {
  const detail = Object.entries(args)
    .map(([key, value]) => `${key}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
    .sort((a, b) => a.length - b.length)
    .join('\n');
  return {
    wish: destination ? `use ${name} in ${destination.label}` : `use ${name}`,
    detail,
    no: 'Deny',
    yes: 'Allow Once',
    offerAlways: true,
    subject: JSON.stringify([name, destination?.identity]),
  };
}
