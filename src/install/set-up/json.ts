import { isDeepStrictEqual } from 'node:util';
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  parse,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type { JsonEdit } from '../../agents/adapter';
import { asObject, isObject } from '../../base/json';

// Edits an agent's JSON file. Each edit replaces a range of the text, so comments, order and line ends stay as the user
// has them.

type Addition = Pick<JsonEdit, 'path' | 'value' | 'inList'>;

const byteOrderMark = /^\ufeff/;

/** The value at a path. Throws if the text is not a JSON object, which may have comments. */
function valueAt(text: string, path: string[]): unknown {
  const errors: ParseError[] = [];
  const body = text.replace(byteOrderMark, '');
  const data: unknown = parse(body, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (first) {
    const lineNumber = body.slice(0, first.offset).split('\n').length;
    throw Object.assign(new Error(`It is not JSON (${printParseErrorCode(first.error)})`), { lineNumber });
  }
  if (data !== undefined && !isObject(data)) throw new Error('It is not a JSON object');
  return path.reduce<unknown>((object, name) => asObject(object)[name], data);
}

function edited(text: string, path: JSONPath, value: unknown): string {
  const mark = byteOrderMark.exec(text)?.[0] ?? '';
  const body = text.slice(mark.length);
  const indent = /^[ \t]+(?=")/m.exec(body)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: !indent.startsWith('\t'),
    tabSize: indent.length,
    eol: body.includes('\r\n') ? '\r\n' : '\n',
  };
  return mark + applyEdits(body, modify(body, path, value, { formattingOptions }));
}

/** Takes out a value and its comma. jsonc-parser 3.3's own removal takes the comments around them too. */
function removed(text: string, path: JSONPath): string {
  const body = text.replace(byteOrderMark, ' ');
  const tree = parseTree(body, [], { allowTrailingComma: true });
  const value = tree && findNodeAtLocation(tree, path);
  const node = value?.parent?.type === 'property' ? value.parent : value;
  if (!node) return text;
  const siblings = node.parent?.children ?? [];
  const beforeComma = siblings[siblings.indexOf(node) - 1] ?? node;
  const scanner = createScanner(body, true);
  scanner.setPosition(beforeComma.offset + beforeComma.length);
  scanner.scan();
  const comma = { offset: scanner.getTokenOffset(), length: 1, content: '' };
  const end = node.offset + node.length;
  const before = body.slice(0, node.offset).trimEnd();
  // The line break before the value may be what ends a comment.
  const keepsBreak = before.includes('//', before.lastIndexOf('\n')) && !/^,?\r?\n/.test(body.slice(end));
  const offset = keepsBreak ? node.offset : before.length;
  const edit = { offset, length: end - offset, content: '' };
  return applyEdits(text, body[comma.offset] === ',' ? [edit, comma] : [edit]);
}

function indexIn(text: string, { path, value }: Addition): number {
  const list = valueAt(text, path);
  return Array.isArray(list) ? list.findIndex((item) => isDeepStrictEqual(item, value)) : -1;
}

/** A key of that name counts whatever its value, since it is then the user's own set-up. */
export function hasAddition(text: string, addition: Addition): boolean {
  return addition.inList ? indexIn(text, addition) !== -1 : valueAt(text, addition.path) !== undefined;
}

/**
 * Adds the value. `existing` is how many names at the start of the path were there before, so that undoing leaves
 * those.
 */
export function withAddition(
  text: string,
  { path, value, inList }: Addition,
): { text: string; existing: number } {
  const missing = path.findIndex((_, at) => valueAt(text, path.slice(0, at + 1)) === undefined);
  return {
    text: edited(text, inList ? [...path, -1] : path, value),
    existing: missing === -1 ? path.length : missing,
  };
}

/** Removes the value again. Gives nothing if the user has changed it since. */
export function withoutAddition(text: string, addition: Addition, existing: number): string | undefined {
  const { path, value, inList } = addition;
  if (!hasAddition(text, addition)) return text;
  if (!inList && !isDeepStrictEqual(valueAt(text, path), value)) return undefined;
  let rest = removed(text, inList ? [...path, indexIn(text, addition)] : path);
  for (let length = path.length; length > existing; length--) {
    const holder = valueAt(rest, path.slice(0, length));
    if (holder && Object.keys(holder).length === 0) rest = removed(rest, path.slice(0, length));
  }
  // This throws if the result is not JSON, so that a file of the user's is never left broken.
  valueAt(rest, []);
  return rest;
}
