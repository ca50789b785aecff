import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { JsonObject } from '../../base/json';
import { Home } from '../../install/home';
import { workingDirectory } from '../../system/environment';
import { webAddress } from '../../wire/forms';
import type { ClientFlags } from '../../cli/client/flags';
import type { ServerSpec } from '../requests';
import { usage } from '../../base/failure';
import { addressOf, kindOf, reachOf } from './entries';
import { type Entry, readCatalog } from './files';
import { maskFields, maskText, maskWords } from './masking';

const editor = { name: 'editor', transport: 'editor', target: "this terminal's VS Code window", file: null };
const here = (): string => workingDirectory() ?? homedir();

export const loginStore = (): string => join(new Home().root, 'logins');

function summary({ name, file, fields }: Entry): JsonObject & { target: string } {
  const address = addressOf(fields);
  const target =
    address === undefined
      ? maskWords([fields.command ?? '', fields.args ?? []].flat()).join(' ')
      : maskText(address);
  return { name, transport: kindOf(fields).replace('auto', 'http'), target, file };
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
  // A broken file may hold that very name, so a later file must not answer for it.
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
  return { ...summary(entry), line: entry.lineOf(), definition: maskFields(entry.fields) };
}

/** The server that a name, a URL or a command stands for. */
export function specOf(
  target: string | undefined,
  [command, ...args]: string[],
  flags: ClientFlags,
): ServerSpec {
  const env = Object.fromEntries(
    Object.entries(process.env).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]])),
  );
  const url = webAddress(target);
  const { transport = 'auto', era } = flags;
  if (transport !== 'auto' && transport !== 'http' && transport !== 'sse')
    throw usage('--transport is http or sse.');
  if (era !== undefined && era !== 'legacy' && era !== 'modern') throw usage('--era is legacy or modern.');
  const locate = (): Pick<ServerSpec, 'name' | 'reach' | 'shown'> => {
    if (command) {
      const shown = maskWords([command, ...args]).join(' ');
      return {
        name: target ?? basename(command),
        shown,
        reach: { kind: 'stdio', command, args, env, cwd: here() },
      };
    }
    if (url)
      return {
        name: new URL(url).hostname,
        shown: maskText(url),
        reach: { kind: transport, url, headers: {} },
      };
    if (target === editor.name)
      return { name: target, shown: editor.target, reach: { kind: 'editor', window: flags.window } };
    if (!target) throw usage('Name a server: a name from a catalog, a URL, or a command after --.');
    const entry = find(target, flags.config);
    return { name: target, shown: summary(entry).target, reach: reachOf(entry, env, here()) };
  };
  const found = locate();
  for (const header of flags.header ?? []) {
    const [, key, value = ''] = /^([\w-]+):\s*(.*)$/.exec(header) ?? [];
    if (!key || !('headers' in found.reach))
      throw usage('--header is "Name: value", for a server with a URL.');
    found.reach.headers[key] = value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      if (env[name] === undefined) throw usage(`--header needs the variable ${name}, which is not set.`);
      return env[name];
    });
  }
  const login = {
    store: loginStore(),
    relogin: flags.relogin,
    storedOnly: flags['stored-auth-only'],
    anyIssuer: flags['any-issuer'],
    clientId: flags['client-id'],
    clientSecret: env.TERMSPAN_CLIENT_SECRET,
    metadataUrl: flags['client-metadata-url'],
  };
  return { ...found, name: flags.name ?? found.name, era, roots: [], login };
}
