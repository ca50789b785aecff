import { usage } from '../../base/failure';
import { manual } from '../manual';
import { parseOptions } from '../options';

const [text, texts, flag] = [
  { type: 'string' },
  { type: 'string', multiple: true },
  { type: 'boolean' },
] as const;

const options = {
  ...{
    format: text,
    session: text,
    server: text,
    config: texts,
    name: text,
    timeout: text,
    meta: texts,
    task: flag,
  },
  ...{ transport: text, era: text, header: texts, root: texts, window: text },
  ...{
    relogin: flag,
    'stored-auth-only': flag,
    'any-issuer': flag,
    'client-id': text,
    'client-metadata-url': text,
    all: flag,
    yes: flag,
  },
};

export type ClientFlags = ReturnType<typeof parseOptions<typeof options>>['values'];

/** Splits a command's arguments into flags, its own words, and a server's command line after `--`. */
export function parseClientArguments(
  name: string,
  args: string[],
): { flags: ClientFlags; words: string[]; command: string[] } {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  // "--server -- node server.js" names no server but the command.
  const own = args
    .slice(0, end)
    .filter((arg, at) => arg !== '--server' || at !== end - 1 || end === args.length);
  const page = manual[name];
  if (!page) throw usage(`There is no command "${name}". See "termspan help".`);
  const { usage: form, options: taken = {} } = page;
  const { values: flags, positionals: words } = parseOptions(
    name,
    own,
    options,
    form.includes('...') ? Infinity : (form.match(/[A-Z][A-Z|]+/g)?.length ?? 0),
  );
  const stray = Object.keys(flags).find(
    (key) => !Object.keys(taken).some((spelled) => spelled.split(' ')[0] === `--${key}`),
  );
  if (stray) throw usage(`${name} takes no --${stray}. See "termspan ${name} --help".`);
  const missing = form.replace(/\[.*/, '').match(/[A-Z]+/g)?.[words.length];
  if (missing) throw usage(`Give the ${missing}. See "termspan ${name} --help".`);
  if (flags.format !== undefined && flags.format !== 'json' && flags.format !== 'text')
    throw usage('--format is text or json.');
  return { flags, words, command: args.slice(end + 1) };
}
