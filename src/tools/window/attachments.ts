// Formats the files, problems and commands that Send to Agent adds below the user's message.
import { fenced } from '../../base/prose';
import { headAndTail } from '../../base/text';
import { pathFrom } from '../../system/paths';

export type Attachment =
  /** `lines` count from 1. `text` is what they hold in the editor, where it may be unsaved. */
  | { is: 'file'; path: string; lines?: [first: number, last: number]; text?: string; isUnsaved?: boolean }
  | { is: 'problem'; path: string; line: number; column: number; severity: string; message: string }
  | { is: 'command'; command: string; exitCode: number | null; output: string; cwd?: string };

const maxQuoteBytes = 32 * 1024;

/**
 * Joins the user's line and the attachments into one message. An attachment never comes first, because an
 * agent would take a leading path for a slash command. `cwd` is the agent's folder.
 */
export function compose(line: string, attachments: Attachment[], cwd: string | undefined): string {
  const named = (path: string): string => pathFrom(cwd, path);
  return [line.trim() || 'Look at this.', ...attachments.map((one) => describe(one, named))].join('\n\n');
}

/** Describes the attachments in a few words, for the title of the input box. */
export function summaryOf(attachments: Attachment[], named: (path: string) => string): string {
  const [first, second] = attachments;
  if (!first) return 'a message';
  if (second) return `${attachments.length} ${first.is}s`;
  if (first.is === 'command') return `the command "${first.command}" with its output`;
  return first.is === 'file' ? placeOf(first, named) : `the problem at ${named(first.path)}:${first.line}`;
}

function describe(one: Attachment, named: (path: string) => string): string {
  switch (one.is) {
    case 'file': {
      const place = `${placeOf(one, named)}${one.isUnsaved ? ' (the editor has unsaved changes to it)' : ''}`;
      return one.text ? `${place}\n${quote(one.text)}` : place;
    }
    case 'problem':
      return `${named(one.path)}:${one.line}:${one.column}: ${one.severity}: ${headAndTail(one.message, maxQuoteBytes / 8)}`;
    case 'command': {
      const ending = one.exitCode === null ? '' : `, and it ended with code ${one.exitCode}`;
      const lead = `I ran this command${one.cwd ? ` in ${one.cwd}` : ''}${ending}:\n${quote(one.command)}`;
      return `${lead}\n${one.output ? `Its output:\n${quote(one.output)}` : 'No output of it was captured.'}`;
    }
  }
}

function placeOf(
  { path, lines }: Extract<Attachment, { is: 'file' }>,
  named: (path: string) => string,
): string {
  if (!lines) return named(path);
  return `${named(path)}:${lines[0]}${lines[1] > lines[0] ? `-${lines[1]}` : ''}`;
}

function quote(text: string): string {
  return fenced(headAndTail(text, maxQuoteBytes));
}
