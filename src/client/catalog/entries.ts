// Turns a catalog's entry into the command or the address of its server.
import { delimiter, resolve } from 'node:path';
import { parse as parseEnvFile } from 'dotenv';
import { withCommonNames } from '../../agents/catalogs';
import { usage } from '../../base/failure';
import { asObject, asString, type JsonObject } from '../../base/json';
import { expandHome } from '../../system/paths';
import { webAddress } from '../../wire/forms';
import type { TransportConfig } from '../requests';
import type { Entry } from './files';
import { type ConnectContext, Variables } from './variables';

type Texts = Record<string, string>;
type Kind = Exclude<TransportConfig['kind'], 'editor'>;

/**
 * The fields that Termspan acts on. A server inherits the whole environment, which satisfies Codex's
 * `env_vars`.
 */
const usedFields = {
  always: ['type', 'source', 'enabled', 'disabled'],
  stdio: ['command', 'args', 'env', 'envFile', 'env_vars', 'cwd'],
  remote: ['url', 'headers', 'env_http_headers', 'bearer_token_env_var'],
};

const textOf = (value: unknown): string | undefined =>
  ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;

export function kindOf({ fields }: Entry): Kind {
  const { url, type } = withCommonNames(fields);
  if (url === undefined) return 'stdio';
  if (type === 'sse') return 'sse';
  return /http/i.test(asString(type) ?? '') ? 'http' : 'auto';
}

export function ignoredFields(entry: Entry): string[] {
  const used = [...usedFields.always, ...usedFields[kindOf(entry) === 'stdio' ? 'stdio' : 'remote']];
  return Object.keys(withCommonNames(entry.fields)).filter((field) => !used.includes(field));
}

/** Expands an entry's variables. That happens only when the entry is connected by name. */
export async function transportConfigOf(entry: Entry, context: ConnectContext): Promise<TransportConfig> {
  const variables = new Variables(entry, context);
  if (entry.isDisabled)
    throw usage(variables.about('is disabled. Enable it there, or name another catalog with --config.'));
  const fields = withCommonNames(entry.fields);
  const kind = kindOf(entry);
  const reach = await (kind === 'stdio'
    ? commandOf(entry, fields, variables, context)
    : addressOf(kind, fields, variables, context));
  const ignored = ignoredFields(entry).map((field) => `"${field}"`);
  if (ignored.length > 0)
    context.warn(variables.about(`has fields that Termspan does not act on: ${ignored.join(', ')}.`));
  return reach;
}

/** Fills in the values one at a time, because a variable may ask the user for input. */
async function filledValues(map: unknown, variables: Variables): Promise<Texts> {
  const filled: Texts = {};
  for (const [key, value] of Object.entries(asObject(map))) {
    const text = textOf(value);
    if (text !== undefined) filled[key] = await variables.fill(text, true);
  }
  return filled;
}

async function addressOf(
  kind: Exclude<Kind, 'stdio'>,
  fields: JsonObject,
  variables: Variables,
  context: ConnectContext,
): Promise<TransportConfig> {
  const { env } = context;
  const url = webAddress(await variables.fill(textOf(fields.url) ?? ''));
  if (!url) throw usage(variables.about('has a URL that is not http or https.'));
  const headers = await filledValues(fields.headers, variables);
  // As in Codex, a header whose variable is not set is left out, but a token whose variable is not set is an
  // error.
  for (const [header, name] of Object.entries(asObject(fields.env_http_headers))) {
    const value = env[String(name)]?.trim();
    if (value) headers[header] = value;
    else
      context.warn(
        variables.about(
          `uses the variable ${String(name)}, which is not set. The header ${header} is left out.`,
        ),
      );
  }
  const bearer = asString(fields.bearer_token_env_var);
  if (bearer) {
    if (!env[bearer])
      throw usage(
        variables.about(`needs the variable ${bearer}, which is not set. Export it first.`, bearer),
      );
    headers.Authorization = `Bearer ${env[bearer]}`;
  }
  return { kind, url, headers };
}

async function commandOf(
  entry: Entry,
  fields: JsonObject,
  variables: Variables,
  context: ConnectContext,
): Promise<TransportConfig> {
  const { dialect, workspace, startFolder } = entry;
  const word = async (value: unknown, field: string): Promise<string> => {
    const text = textOf(value);
    if (text === undefined)
      throw usage(variables.about(`has something other than text in "${field}".`, field));
    const filled = await variables.fill(text);
    return dialect.expandsHome ? expandHome(filled) : filled;
  };
  if (!fields.command) throw usage(variables.about('has neither a "command" nor a "url".'));
  const { args: listed = [] } = fields;
  if (!Array.isArray(listed)) throw usage(variables.about('needs a list for "args".', 'args'));
  const command = await word(fields.command, 'command');
  const args: string[] = [];
  for (const arg of listed) args.push(await word(arg, 'args'));
  const cwd = resolve(startFolder, await word(fields.cwd ?? '', 'cwd'));
  if (!dialect.expandsHome && [command, fields.cwd].some((text) => /^~[/\\]/.test(asString(text) ?? '')))
    context.warn(
      variables.about(`has a "~", which ${dialect.program} does not expand. Write the whole path.`, '~'),
    );

  const envFile = fields.envFile ? resolve(workspace, await word(fields.envFile, 'envFile')) : undefined;
  const fromFile = envFile ? parseEnvFile(variables.read(envFile, 'envFile')) : {};
  const removed = Object.entries(asObject(fields.env)).filter(([, value]) => value === null);
  const ownEnv: Record<string, string | null> = {
    ...fromFile,
    ...(await filledValues(fields.env, variables)),
    ...Object.fromEntries(removed.map(([name]) => [name, null])),
  };
  const env = withVariables(context.env, ownEnv);
  if (dialect.appendsPath && ownEnv.PATH && context.env.PATH)
    env.PATH = context.env.PATH + delimiter + ownEnv.PATH;
  return { kind: 'stdio', command, args, env, ownEnv, cwd };
}

/** The environment with `own` applied to it. A variable that is set to null is removed. */
export function withVariables(env: NodeJS.ProcessEnv, own: Record<string, string | null> = {}): Texts {
  const all = Object.entries({ ...env, ...own });
  return Object.fromEntries(all.flatMap(([name, value]) => (value == null ? [] : [[name, value]])));
}
