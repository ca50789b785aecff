import { homedir } from 'node:os';
import { basename, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import { expandsBareVariables } from '../../agents/server-files';
import { isObject, type JsonObject } from '../../base/json';
import { webAddress } from '../../wire/forms';
import type { Reach } from '../requests';
import { usage } from '../../base/failure';
import { type Entry, readText } from './files';

type Environment = Record<string, string>;

const textOf = (value: unknown): string | undefined =>
  ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
const mapOf = (value: unknown, change: (text: string) => string): Environment =>
  Object.fromEntries(
    Object.entries(isObject(value) ? value : {}).flatMap(([key, one]) =>
      textOf(one) === undefined ? [] : [[key, change(String(one))]],
    ),
  );

export const addressOf = (fields: JsonObject): string | undefined =>
  textOf(fields.httpUrl ?? fields.url ?? fields.serverUrl);

export function kindOf(fields: JsonObject): Exclude<Reach['kind'], 'editor'> {
  if (addressOf(fields) === undefined) return 'stdio';
  return fields.type === 'sse'
    ? 'sse'
    : fields.httpUrl !== undefined || /http/i.test(textOf(fields.type) ?? '')
      ? 'http'
      : 'auto';
}

/** Expands an entry's variables, which happens only when it is connected by name. */
export function reachOf(entry: Entry, env: Environment, cwd: string): Reach {
  const { fields, file, name, workspace } = entry;
  const refuse = (why: string, near?: string): never => {
    throw usage(`${file}:${entry.lineOf(near)}: the server "${name}" ${why}`);
  };
  const variable = (key: string, spelled = key): string =>
    env[key] ?? refuse(`needs the variable ${key}, which is not set. Export it first.`, spelled);
  const builtIn = new Map(
    Object.entries({
      workspaceFolder: workspace,
      workspaceFolderBasename: basename(workspace),
      userHome: homedir(),
      pathSeparator: sep,
      '/': sep,
    }),
  );
  const expand = (text: string): string =>
    text.replace(/\$\{([^}]+)\}/g, (whole, inner: string) => {
      const [, key, fallback] = /^(?:env:)?(\w+)(?::-(.*))?$/s.exec(inner) ?? [];
      const known = builtIn.get(inner);
      if (known !== undefined) return known;
      if (!key)
        return refuse(`uses ${whole}, which only its editor can fill in. Use \${env:NAME} instead.`, whole);
      return fallback === undefined ? variable(key, whole) : env[key] || fallback;
    });
  const expandValue = (text: string): string =>
    expand(expandsBareVariables(file) ? text.replace(/\$([A-Za-z_]\w*)/g, '$${$1}') : text);

  const kind = kindOf(fields);
  if (kind !== 'stdio') {
    const url = webAddress(expand(addressOf(fields) ?? '')) ?? refuse('has a URL that is not http or https.');
    const bearer = textOf(fields.bearer_token_env_var);
    const headers = {
      ...mapOf(fields.headers ?? fields.http_headers, expandValue),
      ...mapOf(fields.env_http_headers, variable),
    };
    return {
      kind,
      url,
      headers: bearer ? { ...headers, Authorization: `Bearer ${variable(bearer)}` } : headers,
    };
  }
  const command = textOf(fields.command) || refuse('has neither a "command" nor a "url".');
  const { args = [] } = fields;
  if (!Array.isArray(args)) return refuse('needs a list for "args".', 'args');
  const [folder, envFile] = [textOf(fields.cwd), textOf(fields.envFile)];
  const filed = envFile ? mapOf(parseEnv(readText(resolve(workspace, expand(envFile)))), String) : {};
  const ownEnv = { ...filed, ...mapOf(fields.env, expandValue) };
  return {
    kind,
    command: expand(command),
    args: args.map((arg) => expand(textOf(arg) ?? refuse('has an argument that is not text.', 'args'))),
    env: { ...env, ...ownEnv },
    ownEnv,
    cwd: folder ? resolve(workspace, expand(folder)) : cwd,
  };
}
