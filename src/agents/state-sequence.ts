import type { Facts } from './report';
import { reasonIn } from './wording';

/** Reads a state sequence (OSC 7501), whose `msg` is base64. One with an `id` is about a part of the program. */
export function readStateSequence({
  id,
  state,
  kind,
  msg,
}: Record<string, string | undefined>): Facts | undefined {
  if (id) return undefined;
  const text = msg && String(Buffer.from(msg, 'base64'));
  switch (state) {
    case 'working':
      return { turn: 'running' };
    case 'blocked':
      return { turn: 'asking', text: text || (kind === 'question' ? 'Has a question' : 'Asks for approval') };
    case 'done':
      return { turn: 'finished' };
    case 'error':
      return { turn: 'failed', text: reasonIn(text) };
    case 'idle':
      return { activity: 'idle' };
    default:
      return undefined;
  }
}
