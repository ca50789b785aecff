// What an agent's row says of its journal.
import { counted } from '../base/prose';
import type { CardChanges } from '../roster/card';
import type { Totals } from './changes';
import type { Basis, Journal } from './store/journal';

export const basisWords: Partial<Record<Basis, string>> = {
  standIn: 'The agent could not be held for a checkpoint, so this counts from the end of its last turn.',
  late: 'The checkpoint came after the turn had begun, so its first changes may be missing.',
};

/** As in "3 files +10 −2". */
export function totalsText({ files, added, removed }: Totals): string {
  return `${counted(files, 'file')} +${added} −${removed}`;
}

export function skippedWords(skipped: number): string | undefined {
  return skipped > 0
    ? `${counted(skipped, 'file')} not kept: past a limit, unreadable, or a new repository`
    : undefined;
}

export function summaryOf({
  turns,
  lastTurn,
  open,
}: Journal): Pick<CardChanges, 'turn' | 'note' | 'canUndo' | 'canRedo'> {
  const turn = turns.at(-1);
  const problem = lastTurn?.problem && `No checkpoint of the last turn. ${lastTurn.problem}`;
  const facts = turn && [
    turn.isUndone ? 'undone' : turn.undone && 'partly undone',
    (lastTurn ?? open) && 'earlier turn',
    turn.totals.doubtful > 0 && `${turn.totals.doubtful} maybe not its own`,
    turn.basis === 'standIn' && 'since its last turn',
    turn.basis === 'late' && 'maybe more',
  ];
  return {
    turn: turn && {
      text: totalsText(turn.totals),
      facts: facts?.filter(Boolean).join(' · ') ?? '',
      stamp: `${turn.endedAt} ${turn.undone?.hash}`,
    },
    note: problem || skippedWords((lastTurn ?? turn)?.skipped ?? 0),
    canUndo: turns.some(({ isUndone }) => !isUndone),
    canRedo: turns.some(({ undone }) => undone),
  };
}
