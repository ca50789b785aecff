import { type AST, getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { asObject } from '../../base/json';

// Edits an agent's TOML file. Each edit replaces a range of the text, so comments, order and line ends stay as the user
// has them.

type Path = string[];

interface Entry {
  node: AST.TOMLKeyValue;
  path: Path;
  /** The path of the table in whose braces, or under whose header, the entry is written. */
  base: Path;
}

/** Marks the headers that we add, so that undoing removes those and none of the user's. */
const signature = '# added by Termspan';

const startsWith = (path: Path, start: Path): boolean => start.every((name, at) => path[at] === name);
const equals = (a: Path, b: Path): boolean => a.length === b.length && startsWith(a, b);
const spell = (path: Path): string => path.join('.');
const lineBreakOf = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');
const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to);

function endOfLine(text: string, position: number): number {
  return position + text.slice(position).search(/\r?\n|$/);
}

function parse(text: string): AST.TOMLProgram {
  // A space in place of a byte order mark keeps every position as it is.
  return parseTOML(text.replace(/^\ufeff/, ' '), { tomlVersion: '1.1' });
}

function outline(text: string): { tables: AST.TOMLTable[]; entries: Entry[] } {
  const { body } = parse(text).body[0];
  const entriesOf = (node: AST.TOMLKeyValue, base: Path): Entry[] => {
    const path = [...base, ...getStaticTOMLValue(node.key)];
    const inner = node.value.type === 'TOMLInlineTable' ? node.value.body : [];
    return [{ node, path, base }, ...inner.flatMap((one) => entriesOf(one, path))];
  };
  return {
    tables: body.filter((node) => node.type === 'TOMLTable'),
    entries: body.flatMap((node) =>
      node.type === 'TOMLTable'
        ? node.body.flatMap((one) => entriesOf(one, pathOf(node)))
        : entriesOf(node, []),
    ),
  };
}

function pathOf(table: AST.TOMLTable): Path {
  return table.resolvedKey.map(String);
}

/** The value at a path. Throws if the text is not TOML. */
export function valueAt(text: string, path: Path): unknown {
  return path.reduce<unknown>((table, name) => asObject(table)[name], getStaticTOMLValue(parse(text)));
}

/** A value as the user has written it. */
export function sourceAt(text: string, path: Path): string | undefined {
  const entry = outline(text).entries.find((one) => equals(one.path, path));
  return entry && text.slice(...entry.node.value.range);
}

/** Sets a key, whose names must need no quotes, to `source`, which is a value in TOML's own syntax. */
export function withValue(text: string, path: Path, source: string): string {
  const edited = insert(text, path, source);
  // This throws if the file uses the table's name for something else, so that the file is never left broken.
  parse(edited);
  return edited;
}

function insert(text: string, path: Path, source: string): string {
  const { tables, entries } = outline(text);
  const table = path.slice(0, -1);
  const eol = lineBreakOf(text);
  const line = (base: Path): string => `${spell(path.slice(base.length))} = ${source}`;
  const addLine = (after: number, base: Path): string =>
    splice(text, endOfLine(text, after), endOfLine(text, after), eol + line(base));

  const existing = entries.find((entry) => equals(entry.path, path));
  if (existing) return splice(text, ...existing.node.value.range, source);

  const header = tables.find((node) => equals(pathOf(node), table));
  if (header) return addLine(header.range[1], table);

  const inline = entries.findLast((entry) => startsWith(table, entry.path));
  if (inline?.node.value.type === 'TOMLInlineTable') {
    const last = inline.node.value.body.at(-1);
    const at = last?.range[1] ?? inline.node.value.range[0] + 1;
    return splice(text, at, at, `${last ? ', ' : ''}${line(inline.path)}`);
  }

  // A table that dotted keys have defined, as in "tui.animations = false", cannot get a header.
  const dotted = entries.find((entry) => startsWith(entry.path, table) && entry.base.length < table.length);
  if (dotted) return addLine(dotted.node.range[1], dotted.base);

  const block = `[${spell(table)}] ${signature}${eol}${line(table)}`;
  if (text === '') return block + eol;
  const end = text.search(/(\r?\n)?$/);
  return splice(text, end, end, eol + eol + block);
}

/** Removes a key, or a table with all that is in it, and then any header of ours that is left empty. */
export function without(text: string, path: Path): string {
  const { tables, entries } = outline(text);
  const entry = entries.find((one) => startsWith(one.path, path));
  if (entry) return without(withoutEntry(text, entry.node), path);
  const isOursAndEmpty = (node: AST.TOMLTable): boolean =>
    node.body.length === 0 && text.slice(node.range[1], endOfLine(text, node.range[1])).trim() === signature;
  const header = tables.find((node) => startsWith(pathOf(node), path) || isOursAndEmpty(node));
  return header ? without(withoutLines(text, header, /(\r?\n){0,2}[ \t]*$/), path) : text;
}

function withoutEntry(text: string, node: AST.TOMLKeyValue): string {
  if (node.parent.type !== 'TOMLInlineTable') return withoutLines(text, node, /(\r?\n)?[ \t]*$/);
  const siblings = node.parent.body;
  const previous = siblings[siblings.indexOf(node) - 1];
  if (previous) return splice(text, previous.range[1], node.range[1]);
  return splice(text, node.range[0], siblings[1]?.range[0] ?? node.range[1]);
}

/** `before` matches the line breaks that were added in front of such a node. */
function withoutLines(text: string, { range }: AST.TOMLNode, before: RegExp): string {
  return splice(text, text.slice(0, range[0]).search(before), endOfLine(text, range[1]));
}
