// Decides when one agent may type into another's terminal, and when the user has to be asked. One agent must
// never approve a request for another.
import { isOwnCommand } from '../../agents/unchecked';
import type { Keystrokes } from '../ports/terminals';

/** The state of the agent that would receive the keys. */
export type ReceiverState =
  /** The agent is at its input prompt. */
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
  state: ReceiverState;
  /** The agent's input box may hold text that the user typed, or that keys have changed. */
  mayHoldDraft: boolean;
}

export type Verdict =
  | { is: 'send' | 'queue' | 'refuse' }
  /** `why` completes "where the agent …". */
  | { is: 'ask'; why: string };

export const isStoppingKey = (key: string | undefined): boolean => key === 'Escape' || key === 'C-c';

/**
 * These keys only move the cursor or change the input's text. Others may change a mode: C-y turns off the
 * permission checks of Gemini CLI 0.72.0.
 */
const editingKeys = /^(Enter|Space|Backspace|BSpace|Delete|DC|Left|Right|Home|End|C-[aeukw])$/;

const reasonsToAsk: Partial<Record<ReceiverState, string>> = {
  working: 'is working, and may ask for permission at any moment',
  suspended: 'is suspended, so that its shell would get this',
  asking: 'may be asking for permission',
  unknown: 'may be asking for permission',
  hidden: 'is in a tmux pane that is not shown, so that another program would get this',
};

/** Whether the input is text followed by Enter, and not single keys. */
export const isMessage = ({ text, key }: Keystrokes): boolean => text !== undefined && key === 'Enter';

export function verdictOn({ state, mayHoldDraft }: Receiver, input: Keystrokes, canQueue: boolean): Verdict {
  const { text, key } = input;
  if (state === 'exited') return { is: text === undefined ? 'send' : 'refuse' };
  const isStop = text === undefined && isStoppingKey(key);
  // At the input prompt, a stopping key would clear a draft, so it is sent freely only if there can be none.
  if (isStop && (state === 'working' || (state === 'idle' && !mayHoldDraft))) return { is: 'send' };
  if (canQueue && isMessage(input) && (state === 'working' || state === 'suspended')) return { is: 'queue' };
  const why = reasonsToAsk[state];
  if (why) return { is: 'ask', why };
  if (mayHoldDraft) return { is: 'ask', why: 'may hold a draft of yours, which this would change or submit' };
  if (text !== undefined && isOwnCommand(text))
    return { is: 'ask', why: 'would take this for a command of its own' };
  // Only the tmux tools cannot queue, and their text can hold the bytes of any key.
  const hasKeysInText = text !== undefined && !canQueue && /[\0-\x1f\x7f]/.test(text);
  if (hasKeysInText || (key !== undefined && !editingKeys.test(key)))
    return { is: 'ask', why: 'may change its permission mode at this key' };
  return { is: 'send' };
}
