import { join } from 'node:path';
import { fenced } from '../base/prose';
import { pathFrom } from '../system/paths';
import { type Comment, type Thread } from './comments';

const lead = 'I have reviewed your changes. Please deal with these comments.';
const closing =
  "If you have Termspan's annotate_diff, answer each with reply_to and its id, and resolve those that are done.";
const sideWords = { before: 'as it was before your change', after: 'as that turn left it' };

/**
 * The message that takes the user's unsent comments to the agent, as many as fit in `maxChars`. With `again`, it has
 * the open comments that were already sent too. `cwd` is the agent's folder.
 */
export function messageFor(
  threads: Thread[],
  { top, cwd, maxChars, again }: { top: string; cwd?: string; maxChars: number; again?: boolean },
): { text: string; sent: Comment[] } {
  const parts: string[] = [];
  const sent: Comment[] = [];
  let room = maxChars - lead.length - closing.length - 2;
  for (const thread of threads.filter(({ isResolved }) => !isResolved)) {
    const fresh = thread.comments.filter(({ author, isSent }) => author === 'user' && (again || !isSent));
    if (fresh.length === 0) continue;
    const part = [
      headingOf(thread, pathFrom(cwd, join(top, thread.path))),
      fenced(thread.quote),
      ...fresh.map(({ text }) => text),
    ].join('\n');
    if (part.length + 2 > room) continue;
    room -= part.length + 2;
    parts.push(part);
    sent.push(...fresh);
  }
  return { text: [lead, ...parts, closing].join('\n\n'), sent };
}

function headingOf({ id, line, endLine, on, isOutdated, comments }: Thread, path: string): string {
  const remarks = [
    'side' in on && sideWords[on.side],
    isOutdated && 'these lines have changed since',
    comments.some(({ author }) => author === 'agent') && 'in answer to your note',
  ];
  return [`Comment ${id} on ${path}:${line}${endLine > line ? `-${endLine}` : ''}`, ...remarks]
    .filter(Boolean)
    .join(', ');
}
