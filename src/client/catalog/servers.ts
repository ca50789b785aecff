import { homedir } from 'node:os';
import { basename } from 'node:path';
import { withCommonNames } from '../../agents/catalogs';
import { usage } from '../../base/failure';
import { asString, type JsonObject } from '../../base/json';
import { workingDirectory } from '../../system/environment';
import { webAddress } from '../../wire/forms';
import type { TransportConfig, ServerSpec } from '../requests';
import { ignoredFields, kindOf, transportConfigOf, withVariables } from './entries';
import { type Entry, readCatalog } from './files';
import { maskFields, maskText, maskWords } from './masking';
import type { ConnectContext } from './variables';

const editor = { name: 'editor', transport: 'editor', target: "this terminal's VS Code window", file: null };
const here = (): string => workingDirectory() ?? homedir();

function summary(entry: Entry): JsonObject & { target: string } {
  const { name, file, isDisabled } = entry;
  const { url, command = '', args = [] } = withCommonNames(entry.fields);
  const target =
    url === undefined ? maskWords([command, args].flat()).join(' ') : maskText(asString(url) ?? '');
  return {
    name,
    transport: kindOf(entry).replace('auto', 'http'),
    target,
    file,
    ...(isDisabled && { disabled: true }),
  };
}

export function listServers(files: string[] | undefined): { servers: JsonObject[]; problems: string[] } {
  const catalog = readCatalog(files, here());
  const entries = catalog.filter((item) => 'name' in item);
  const first = entries.filter(
    (entry) => entry.name !== editor.name && entries.find(({ name }) => name === entry.name) === entry,
  );
  return {
    servers: [editor, ...first.map(summary)],
    problems: catalog.flatMap((item) => ('problem' in item ? [item.problem] : [])),
  };
}

function find(name: string, files: string[] | undefined): Entry {
  const catalog = readCatalog(files, here());
  // A broken file may define this very name, so an entry from a later file must not be used in its place.
  const found = catalog.find((item) => 'problem' in item || item.name === name);
  if (found && 'problem' in found) throw usage(found.problem);
  if (!found)
    throw usage(
      `No catalog has a server "${name}". See "termspan servers/list", or give a URL, or a command after --.`,
    );
  return found;
}

export function showServer(name: string, files: string[] | undefined): JsonObject {
  if (name === editor.name) return editor;
  const entry = find(name, files);
  const ignored = ignoredFields(entry);
  return {
    ...summary(entry),
    line: entry.lineOf(),
    definition: maskFields(entry.fields),
    ...(ignored.length > 0 && { ignored }),
  };
}

/** How a command line names a server. */
export interface ServerSelector {
  /** A name in a catalog, or a URL. With a command, the session's name. */
  target?: string;
  command: string[];
  catalogs?: string[];
  transport?: 'http' | 'sse' | 'auto';
  /** Each is "Name: value". */
  headers?: string[];
  window?: string;
}

type Located = Pick<ServerSpec, 'name' | 'reach' | 'shown'>;

export async function locateServer(selector: ServerSelector, context: ConnectContext): Promise<Located> {
  const located = await locate(selector, context);
  for (const header of selector.headers ?? []) addHeader(located.reach, header, context.env);
  return located;
}

async function locate(selector: ServerSelector, context: ConnectContext): Promise<Located> {
  const { target, transport = 'auto', window } = selector;
  const [command, ...args] = selector.command;
  if (command) {
    return {
      name: target ?? basename(command),
      shown: maskWords(selector.command).join(' '),
      reach: { kind: 'stdio', command, args, env: withVariables(context.env), cwd: here() },
    };
  }
  const url = webAddress(target);
  if (url)
    return {
      name: new URL(url).hostname,
      shown: maskText(url),
      reach: { kind: transport, url, headers: {} },
    };
  if (target === editor.name)
    return { name: target, shown: editor.target, reach: { kind: 'editor', window } };
  if (!target) throw usage('Name a server: a name from a catalog, a URL, or a command after --.');
  const entry = find(target, selector.catalogs);
  return { name: target, shown: summary(entry).target, reach: await transportConfigOf(entry, context) };
}

function addHeader(reach: TransportConfig, header: string, env: NodeJS.ProcessEnv): void {
  const [, key, value = ''] = /^([\w-]+):\s*(.*)$/.exec(header) ?? [];
  if (!key || !('headers' in reach)) throw usage('--header is "Name: value", for a server with a URL.');
  reach.headers[key] = value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
    if (env[name] === undefined) throw usage(`--header needs the variable ${name}, which is not set.`);
    return env[name];
  });
}
