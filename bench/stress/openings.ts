import { openWhileTyping } from '../../test/support/openings';

const sequences = 200;

export async function openings({ window }) {
  const keystrokes = await openWhileTyping(window, sequences);
  return `${sequences} sequences; all ${keystrokes} keystrokes arrived, and each Ctrl+S saved them`;
}
