// Reads catalogs, which are the files in which editors and agents list their MCP servers.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse as parseJsonc, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { type ListedServer, serversIn, type CatalogContext, usualFiles } from '../../agents/catalogs';
import { codeOf, messageOf } from '../../base/errors';
import { isObject, type JsonObject } from '../../base/json';
import { decodeText } from '../decode';

/** One server, as its file has it. Nothing in it has been expanded or run. */
export interface Entry extends ListedServer, CatalogContext {
  file: string;
  /** The line on which `text` appears in the entry, or else the line on which the entry starts. */
  lineOf(text?: string): number;
}

/** The entries, and a problem for each file that could not be read, in order of precedence. */
export type Catalog = (Entry | { problem: string })[];

const maxBytes = 64 * 1024 * 1024;

/** Reads the named files, or with none named the usual ones that exist. */
export function readCatalog(named: string[] | undefined, cwd: string, env = process.env): Catalog {
  const files = new Set(named?.map((file) => resolve(cwd, file)) ?? usualFiles(cwd, env));
  const catalog = [...files].flatMap((file): Catalog => {
    try {
      const entries = entriesOf(file, cwd, env);
      if (entries || !named) return entries ?? [];
      return [
        { problem: `${file} has no "mcpServers", "servers", "mcp_servers", "mcp" or "context_servers".` },
      ];
    } catch (error) {
      return isMissing(error) && !named ? [] : [{ problem: readingProblem(file, error) }];
    }
  });
  const entries = catalog.filter((item) => 'name' in item);
  return catalog.map((item) => ('name' in item && item.dialect.mergesEntries ? merged(item, entries) : item));
}

/** Completes an entry with the fields of the entries that have the same name in the same program's later files. */
function merged(entry: Entry, all: Entry[]): Entry {
  const same = all
    .slice(all.indexOf(entry))
    .filter(({ name, dialect }) => name === entry.name && dialect === entry.dialect);
  const decisive = same.find(({ fields }) => 'enabled' in fields || 'disabled' in fields) ?? entry;
  // Variables such as {file:…} are resolved against the file that has the command or the address.
  const defining = same.find(({ fields }) => fields.command ?? fields.url) ?? entry;
  const fields = Object.fromEntries(same.toReversed().flatMap((one) => Object.entries(one.fields)));
  return { ...defining, fields, isDisabled: decisive.isDisabled };
}

const isMissing = (error: unknown): boolean => codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';

export function readingProblem(file: string, error: unknown): string {
  if (isMissing(error)) return `${file} does not exist.`;
  return codeOf(error) ? `${file}: ${messageOf(error)}` : messageOf(error);
}

/**
 * Reads a file, and turns every line ending into a line feed, so that line numbers do not depend on how it was
 * saved.
 */
export function readText(file: string): string {
  if (statSync(file).size > maxBytes) throw new Error(`${file} is larger than 64 MiB.`);
  return decodeText(readFileSync(file), file).replace(/\r\n?/g, '\n');
}

function entriesOf(file: string, cwd: string, env: NodeJS.ProcessEnv): Entry[] | undefined {
  const text = readText(file);
  const lineAt = (offset: number): number => text.slice(0, Math.max(offset, 0)).split('\n').length;
  const document = /\.toml$/i.test(file) ? fromToml(file, text) : fromJson(file, text, lineAt);
  const found = serversIn(document, file, { cwd, env, exists: existsSync });
  return found?.servers.map((server) => {
    const { name } = server;
    const start = (): number =>
      [`"${name}":`, `mcp_servers.${name}`, `"${name}"`, name]
        .map((form) => text.indexOf(form))
        .find((at) => at !== -1) ?? 0;
    const lineOf = (wanted = ''): number => lineAt(Math.max(start(), text.indexOf(wanted, start())));
    return { ...server, ...found.setting, file, lineOf };
  });
}

function fromJson(file: string, text: string, lineAt: (offset: number) => number): JsonObject {
  const errors: ParseError[] = [];
  const value: unknown =
    parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [error] = errors;
  if (error) {
    const words = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase();
    throw new Error(`${file}:${lineAt(error.offset)}: ${words}. Correct the JSON there.`);
  }
  if (!isObject(value)) throw new Error(`${file}:1: an object is expected.`);
  return value;
}

function fromToml(file: string, text: string): JsonObject {
  try {
    return parseToml(text);
  } catch (error) {
    // Only the first line of smol-toml 1.9's message is kept. The rest quotes the file, which may hold secrets.
    const [reason] = messageOf(error).split('\n');
    throw new Error(`${file}:${error instanceof TomlError ? error.line : 1}: ${reason}.`, { cause: error });
  }
}
