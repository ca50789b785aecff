// Formats an agent's request, such as for permission, so that the user can read it before they answer.
import type { Question, Replacement, Request } from '../../agents/request';
import { plainLine, spelledOut } from '../../base/text';
import { readText } from '../../system/files';
import { isWholeInDialog, legible, spelledInFull } from './legible';

/**
 * A document to open in the editor: a text, or a diff if `before` is set. The extension of `name` chooses its
 * language.
 */
export interface Page {
  name: string;
  text: string;
  before?: string;
  /** How many empty lines have been put before both sides of a diff, so that the picker does not cover the change. */
  leadLines?: number;
  /** A warning to show with the page. */
  caution?: string;
}

/** A picker shows this much of a line. */
const pickerChars = 80;
const toastChars = 300;
const pageChars = 80;
/** The picker covers this many lines at the top of the editor. */
const coveredLines = 8;
const clearOfPicker = '\n'.repeat(coveredLines);

/** Completes "The agent …". */
export function wishOf(request: Request): string {
  switch (request.kind) {
    case 'call':
      return `asks to use ${plainLine(request.tool)}`;
    case 'plan':
      return 'asks you to approve its plan';
    case 'questions':
      return 'asks';
    default:
      return `asks to ${request.kind === 'write' ? 'write' : 'edit'} ${legible(request.path)}`;
  }
}

/**
 * Whether a notification shows the text exactly. VS Code collapses line breaks and spaces there, so only a
 * short single line qualifies.
 */
export function isWholeInToast(text: string): boolean {
  return text.length <= toastChars && !/[\n\t]| {2}/.test(text) && legible(text) === text;
}

/**
 * The page that shows a request in full, or undefined if a dialog or a picker already shows all of it.
 * `heading` says whose request it is.
 */
export async function pageFor(request: Request, heading: string): Promise<Page | undefined> {
  const page = (name: string, text: string): Page => ({
    name,
    text: `${heading}${clearOfPicker}${spelledKeepingTabs(text)}\n`,
  });
  switch (request.kind) {
    case 'call':
      return isWholeInDialog(request.text) ? undefined : page('Request.txt', folded(request.text));
    case 'plan':
      return page('Plan.md', request.text);
    case 'patch':
      return page('Edit.diff', request.text);
    case 'questions':
      return request.questions.every(isWholeInPicker)
        ? undefined
        : page('Question.txt', folded(request.questions.map(inFull).join('\n\n')));
    case 'write':
      return diff(request.path, await currentText(request.path), request.text);
    case 'edit':
      return diff(request.path, ...applied(await currentText(request.path), request.replacements));
  }
}

/**
 * The file's text before and after the replacements. If the file lacks a text that is to be replaced, the
 * result is just the old texts and the new ones.
 */
export function applied(file: string, replacements: Replacement[]): [before: string, after: string] {
  let after = file;
  for (const { from, to, isEverywhere } of replacements) {
    const old = withLineFeeds(from);
    if (!old || !after.includes(old))
      return [replacements.map((one) => one.from).join('\n'), replacements.map((one) => one.to).join('\n')];
    after = isEverywhere ? after.replaceAll(old, () => to) : after.replace(old, () => to);
  }
  return [file, after];
}

const withLineFeeds = (text: string): string => text.replaceAll('\r\n', '\n');
const spelledKeepingTabs = (text: string): string =>
  withLineFeeds(text).split('\t').map(spelledOut).join('\t');

function diff(path: string, before: string, after: string): Page {
  const name = plainLine(path.split(/[/\\]/).at(-1) ?? '');
  const top = (text: string): string => text.split('\n', coveredLines).join('\n');
  // The lead has no words, since the file's language server would report them as errors.
  const lead = top(before) === top(after) ? '' : clearOfPicker;
  return {
    name,
    leadLines: lead.length,
    before: lead + spelledKeepingTabs(before),
    text: lead + spelledKeepingTabs(after),
    caution: cautionFor(before, after),
  };
}

/**
 * With its default settings, the diff editor of VS Code 1.139 does not mark changed spaces at the start or
 * end of a line.
 */
function cautionFor(before: string, after: string): string | undefined {
  const old = new Set(before.split('\n'));
  const now = new Set(after.split('\n'));
  const gone = new Set([...old].filter((line) => !now.has(line)).map((line) => line.trim()));
  const isIndented = [...now].some((line) => !old.has(line) && gone.has(line.trim()));
  return isIndented ? 'It changes indentation too, which the diff may not mark.' : undefined;
}

/**
 * Breaks long lines. The editor does not wrap plain text, so the end of a long line would be off the screen.
 */
function folded(text: string): string {
  return `${spelledInFull(text).replace(new RegExp(`.{${pageChars}}(?=.)`, 'gu'), '$&↩\n')}\n⟦end⟧`;
}

/**
 * A file's text, or '' if it is missing. An unreadable file gives a notice, so that it does not look like a
 * new file.
 */
async function currentText(path: string): Promise<string> {
  const text = await readText(path).catch(
    () => '[The file exists, but Termspan cannot read it as UTF-8 text.]\n',
  );
  return withLineFeeds(text ?? '').replace(/^\ufeff/, '');
}

/** The question's text may be longer than an option's, because it becomes the picker's title, which wraps. */
function isWholeInPicker({ text, options }: Question): boolean {
  const fits = (line: string, maxChars: number): boolean => line.length <= maxChars && !line.includes('\n');
  return (
    fits(text, 3 * pickerChars) &&
    options.every(({ label, description = '' }) => fits(label, pickerChars) && fits(description, pickerChars))
  );
}

function inFull({ text, options }: Question): string {
  return [
    text,
    ...options.map(({ label, description }) => `- ${label}${description ? `: ${description}` : ''}`),
  ].join('\n');
}
