import { counted, listed } from '../base/prose';
import { plainLine, shorten } from '../base/text';
import { basisWords, skippedWords } from './summary';
import type { Item, Plan } from './undo-plan';

const maxListed = 12;
const maxLeftListed = 8;
const leads: Record<Item['action'], string> = {
  restore: 'Restore',
  remove: 'Remove',
  'rename back': 'Rename back',
};

/**
 * The dialog before an undo or a redo of these items. `isTold` means that the agent will be told through a hook, and
 * `isUnknown` that its state is not known.
 */
export function undoQuestion(
  { direction, turn, isWhole, isEarlier, problem, items: all }: Plan,
  items: Item[],
  { agent, isTold, isUnknown }: { agent: string; isTold: boolean; isUnknown?: boolean },
): { message: string; detail: string } {
  const verb = direction === 'undo' ? 'Undo' : 'Redo';
  const left = all.filter((item) => item.state !== 'already' && !items.includes(item));
  const changes = Object.entries(leads).flatMap(([action, lead]) => {
    const paths = items
      .filter((item) => item.action === action)
      .map(({ path, why }) => (why ? `${path} (${why})` : path));
    return paths.length > 0 ? `${lead}: ${listed(paths, maxListed)}` : [];
  });
  const leftLines = left
    .slice(0, maxLeftListed)
    .map(({ path, why }) => `${plainLine(path)}: ${why ?? 'not chosen'}`);
  const more = left.length > maxLeftListed ? [`and ${left.length - maxLeftListed} more`] : [];
  const notKept = skippedWords(turn.skipped);
  const promises = [
    (direction === 'undo' || items.some(({ why }) => why)) && 'Redo Turn brings back what this replaces.',
    direction === 'undo' && 'What is staged or committed stays so.',
    isTold
      ? 'The agent is told with its next prompt.'
      : 'This agent is told only with Send Comments, so mention it in your next prompt.',
  ];
  const uncovered =
    turn.repositories?.length &&
    `Submodules and nested repositories are not covered: ${listed(turn.repositories, 3)}.`;
  const cautions = [basisWords[turn.basis], notKept && `${notKept}.`, uncovered];
  const prompt = turn.prompt ? ` Its prompt: ${shorten(turn.prompt, 80)}` : '';
  const paragraphs = [
    isUnknown && 'The state of this agent is not known. Make sure that it is not at work.',
    problem && `There is no checkpoint of its last turn. ${problem}`,
    `The turn ended at ${new Date(turn.endedAt).toLocaleString()}.${prompt}`,
    direction === 'undo' && cautions.filter(Boolean).join(' '),
    changes.join('\n'),
    left.length > 0 && ['Left as they are:', ...leftLines, ...more].join('\n'),
    items.length > 0 && promises.filter(Boolean).join(' '),
  ];
  const which = isEarlier ? 'an earlier' : 'the last';
  const what = isWhole ? `${which} turn of ${agent}` : `the last change of ${agent}`;
  return {
    message:
      items.length > 0
        ? `${verb} ${what} in ${counted(items.length, 'file')}?`
        : `${verb} would leave every file of ${what}.`,
    detail: paragraphs.filter(Boolean).join('\n\n'),
  };
}
