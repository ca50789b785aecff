// When one agent may type for another, and when the user has to be asked. One agent never approves for another.
import { isOwnCommand } from '../../agents/unchecked';
import type { Keystrokes } from '../ports/terminals';

/** Where keys would land. */
export type Standing =
  /** An agent at its input prompt. */
  | 'idle'
  | 'working'
  | 'suspended'
  | 'asking'
  | 'unknown'
  /** The agent is in a tmux pane that its terminal does not show, so another program would get them. */
  | 'hidden'
  /** The agent has exited, and left a shell. */
  | 'exited';

export interface Receiver {
  standing: Standing;
  /** Its input may hold text that the user typed, or that keys have changed. */
  mayHoldDraft: boolean;
}

export type Verdict =
  | { is: 'send' | 'queue' | 'refuse' }
  /** `why` completes "where the agent …". */
  | { is: 'ask'; why: string };

const stoppingKeys = new Set(['Escape', 'C-c']);
/** These only move in the input or change its text. Others may change a mode, as C-y turns Gemini's checks off. */
const editingKeys = /^(Enter|Space|Backspace|BSpace|Delete|DC|Left|Right|Home|End|C-[aeukw])$/;

const doubts: Partial<Record<Standing, string>> = {
  working: 'is working, and may ask for permission at any moment',
  suspended: 'is suspended, so that its shell would get this',
  asking: 'may be asking for permission',
  unknown: 'may be asking for permission',
  hidden: 'is in a tmux pane that is not shown, so that another program would get this',
};

/** Text that is submitted, as opposed to keys. */
export const isMessage = ({ text, key }: Keystrokes): boolean => text !== undefined && key === 'Enter';

export function verdictOn(
  { standing, mayHoldDraft }: Receiver,
  input: Keystrokes,
  canQueue: boolean,
): Verdict {
  const { text, key } = input;
  if (standing === 'exited') return { is: text === undefined ? 'send' : 'refuse' };
  const isStop = text === undefined && stoppingKeys.has(key ?? '');
  // At its input prompt, these keys would clear a draft.
  if (isStop && (standing === 'working' || (standing === 'idle' && !mayHoldDraft))) return { is: 'send' };
  if (canQueue && isMessage(input) && (standing === 'working' || standing === 'suspended'))
    return { is: 'queue' };
  const doubt = doubts[standing];
  if (doubt) return { is: 'ask', why: doubt };
  if (mayHoldDraft) return { is: 'ask', why: 'may hold a draft of yours, which this would change or submit' };
  if (text !== undefined && isOwnCommand(text))
    return { is: 'ask', why: 'would take this for a command of its own' };
  // Through tmux, text can hold any key's bytes.
  const hasKeysInText = text !== undefined && !canQueue && /[\0-\x1f\x7f]/.test(text);
  if (hasKeysInText || (key !== undefined && !editingKeys.test(key)))
    return { is: 'ask', why: 'may change its permission mode at this key' };
  return { is: 'send' };
}
