import * as z from 'zod';
import { printable } from '../../base/text';
import { inertTitle } from '../../tmux/escapes';
import { isPlaced } from '../ports/caller';
import { defineEditorTool, visibleText } from './define';

const overwritten =
  'Recorded. Your own terminal titles overwrite it, so the tab shows it only when they pause; do not call again. ' +
  'The user may be able to turn those off with "Termspan: Set Up".';

export const setSessionTitle = defineEditorTool({
  name: 'set_session_title',
  toolset: 'manage',
  description:
    'Name your own terminal tab, so the user can tell you from other agents. Call it when you start or change a task.',
  input: { title: visibleText(200).describe('2 to 5 words on the task, such as "Fix login redirect"') },
  hints: { destructiveHint: true, idempotentHint: true },
  alwaysLoad: true,
  needsTerminal: true,
  async run({ title }, { editor, caller, tmux }) {
    if (!isPlaced(caller)) throw new Error('The caller has no terminal.');
    const { why, ...result } = await editor.setTitle(caller, title);
    const { pane } = caller;
    // The pane gets the title too. If tmux fails to set it, the tab still has its title, so the result is
    // ignored.
    if (pane)
      await tmux
        .client?.()
        ?.at({ path: pane.socket })
        .attempt([['select-pane', '-t', pane.id, '-T', inertTitle(result.title)]]);
    if (result.title !== title || why === 'renamed')
      return { ...result, note: 'The user named this tab, and that name stays.' };
    if (result.state === 'shown') return result;
    if (why === 'contested') return { ...result, note: overwritten };
    return { ...result, note: 'Recorded. The tab changes when the user next visits it; do not call again.' };
  },
});

export const notifyUser = defineEditorTool({
  name: 'notify_user',
  toolset: 'manage',
  description:
    'Call the user to your tab, when you need them or have finished long work. Returns at once; ask_user gets an answer.',
  input: {
    message: visibleText(500).describe('What you need, or what happened'),
    level: z.enum(['info', 'warning', 'error']).default('info').describe('How serious it is'),
  },
  alwaysLoad: true,
  async run({ message, level }, { editor, caller }) {
    if (await editor.notify(caller, message, level)) return { delivered: true };
    return {
      delivered: false,
      note: 'The user has muted this. The message is on your row in the Agents view.',
    };
  },
});

export const askUser = defineEditorTool({
  name: 'ask_user',
  toolset: 'manage',
  description:
    'Ask the user a question that blocks your work, and wait for the answer. After a timeout, call again with its id alone.',
  input: {
    question: z
      .string()
      .max(1_000)
      .transform((text) => printable(text).trim())
      .refine((text) => text !== '', 'needs a visible character')
      .optional()
      .describe('One question'),
    options: z
      .array(visibleText(200))
      .min(2)
      .max(6)
      .refine((all) => new Set(all).size === all.length, 'must all differ')
      .optional()
      .describe('Answers to pick from'),
    timeout: z.number().positive().max(600).default(50).describe('Seconds to wait'),
    id: z.string().optional().describe('An open question to wait for again'),
  },
  run({ timeout, ...asking }, { editor, caller, signal, waitsUpTo }) {
    waitsUpTo(timeout);
    return editor.ask(caller, asking, { ms: timeout * 1000, signal });
  },
});
