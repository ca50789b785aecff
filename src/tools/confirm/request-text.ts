// A request as the user reads it before they answer.
import type { Question, Replacement, Request } from '../../agents/request';
import { plainLine, spelledOut } from '../../base/text';
import { readText } from '../../system/files';
import { isWholeInDialog, legible } from './legible';

/** What opens in the editor: a text, or with `before` a diff. `name` gives it its language. */
export interface Page {
  name: string;
  text: string;
  before?: string;
}

/** A picker shows this much of a line. */
const pickerChars = 80;
const toastChars = 300;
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

/** A notification joins lines and spaces, so only a short single line is whole in it. */
export function isWholeInToast(text: string): boolean {
  return text.length <= toastChars && !/[\n\t]| {2}/.test(text) && legible(text) === text;
}

/** Nothing for a request that a dialog or a picker shows whole. `heading` says whose it is. */
export async function pageFor(request: Request, heading: string): Promise<Page | undefined> {
  const page = (name: string, text: string): Page => ({
    name,
    text: `${heading}${clearOfPicker}${spelledKeepingTabs(text)}\n`,
  });
  switch (request.kind) {
    case 'call':
      return isWholeInDialog(request.text) ? undefined : page('Request.txt', request.text);
    case 'plan':
      return page('Plan.md', request.text);
    case 'patch':
      return page('Edit.diff', request.text);
    case 'questions':
      return request.questions.every(isWholeInPicker)
        ? undefined
        : page('Question.txt', request.questions.map(inFull).join('\n\n'));
    case 'write':
      return diff(request.path, await currentText(request.path), request.text);
    case 'edit':
      return diff(request.path, ...applied(await currentText(request.path), request.replacements));
  }
}

/** The file before and after. If it does not hold the text to replace, only that text and its replacement. */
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
  const lead =
    top(before) === top(after) ? '' : `The file begins at line ${coveredLines + 1} here.${clearOfPicker}`;
  return { name, before: lead + spelledKeepingTabs(before), text: lead + spelledKeepingTabs(after) };
}

/** A file that is there must not look like a new one. */
async function currentText(path: string): Promise<string> {
  const text = await readText(path).catch(
    () => '[The file exists, but Termspan cannot read it as UTF-8 text.]\n',
  );
  return withLineFeeds(text ?? '').replace(/^\ufeff/, '');
}

/** A question with no options is put in an input box, whose prompt wraps. */
function isWholeInPicker({ text, options }: Question): boolean {
  if (options.length === 0) return !text.includes('\n');
  const lines = [text, ...options.flatMap(({ label, description = '' }) => [label, description])];
  return lines.every((line) => line.length <= pickerChars && !line.includes('\n'));
}

function inFull({ text, options }: Question): string {
  return [
    text,
    ...options.map(({ label, description }) => `- ${label}${description ? `: ${description}` : ''}`),
  ].join('\n');
}
