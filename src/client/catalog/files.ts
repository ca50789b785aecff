import { readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import { parse as parseJsonc, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, TomlError } from 'smol-toml';
import { usualFiles } from '../../agents/server-files';
import { codeOf, messageOf } from '../../base/errors';
import { isObject, type JsonObject } from '../../base/json';
import { decodeText } from '../decode';

/** One server, as its file has it. Nothing in it has been expanded or run. */
export interface Entry {
  name: string;
  file: string;
  fields: JsonObject;
  /** What ${workspaceFolder} means in that file. */
  workspace: string;
  /** The line on which this text stands in the entry, or else the entry's own. */
  lineOf(text?: string): number;
}

/** Entries and the problems of files that could not be read, in the order in which they count. */
export type Catalog = (Entry | { problem: string })[];

const mostBytes = 64 * 1024 * 1024;

/** Reads the named files, or with none named the usual ones that exist. */
export function readCatalog(named: string[] | undefined, cwd: string, env = process.env): Catalog {
  return [...new Set(named?.map((file) => resolve(cwd, file)) ?? usualFiles(cwd, env))].flatMap(
    (file): Catalog => {
      try {
        return entriesOf(file, readText(file), cwd, named !== undefined);
      } catch (error) {
        const missing = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
        return missing && !named
          ? []
          : [
              {
                problem: missing
                  ? `${file} does not exist.`
                  : codeOf(error)
                    ? `${file}: ${messageOf(error)}`
                    : messageOf(error),
              },
            ];
      }
    },
  );
}

/** Every line ends in a line feed, so that lines are counted alike however the file was saved. */
export function readText(file: string): string {
  if (statSync(file).size > mostBytes) throw new Error(`${file} is larger than 64 MiB.`);
  return decodeText(readFileSync(file), file).replace(/\r\n?/g, '\n');
}

function entriesOf(file: string, text: string, cwd: string, isNamed: boolean): Entry[] {
  const lineAt = (offset: number): number => text.slice(0, Math.max(offset, 0)).split('\n').length;
  const document = /\.toml$/i.test(file) ? fromToml(file, text) : fromJson(file, text, lineAt);
  const within = (holder: unknown, key: string): unknown => (isObject(holder) ? holder[key] : undefined);
  const tables = [
    within(within(document.projects, cwd), 'mcpServers'),
    ...[document.mcpServers, document.servers, within(document.mcp, 'servers'), document.mcp_servers],
  ].filter(isObject);
  if (tables.length === 0 && isNamed)
    throw new Error(`${file} has no "mcpServers", "servers" or "mcp_servers".`);
  const folder = dirname(file);
  const project = basename(folder).startsWith('.') ? dirname(folder) : folder;
  const workspace = project === homedir() || !(isNamed || project === cwd) ? cwd : project;
  return tables.flatMap(Object.entries).map(([name, fields]: [string, unknown]) => {
    const start = (): number =>
      [`"${name}":`, `mcp_servers.${name}`, `"${name}"`, name]
        .map((form) => text.indexOf(form))
        .find((at) => at !== -1) ?? 0;
    const lineOf = (wanted = ''): number => lineAt(Math.max(start(), text.indexOf(wanted, start())));
    return { name, file, fields: isObject(fields) ? fields : {}, workspace, lineOf };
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
    // The rest of the message quotes the file, secrets and all.
    const [reason] = messageOf(error).split('\n');
    throw new Error(`${file}:${error instanceof TomlError ? error.line : 1}: ${reason}.`, { cause: error });
  }
}
