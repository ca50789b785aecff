import { parseArgs, type ParseArgsConfig } from 'node:util';
import { messageOf } from '../base/errors';
import type { Narrowing } from '../wire/handshake';
import { usage } from '../base/failure';

type Options = NonNullable<ParseArgsConfig['options']>;
type Config<T> = { args: string[]; options: T; allowPositionals: true };

/** Parses a command's arguments, of which at most `most` may be plain words. */
export function parseOptions<T extends Options>(
  name: string,
  args: string[],
  options: T,
  most = 0,
): ReturnType<typeof parseArgs<Config<T>>> {
  // --window may stand without a value.
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const spelled = args.map((arg, at) =>
    at < end && arg === '--window' && /^-/.test(args[at + 1] ?? '-') ? '--window=' : arg,
  );
  try {
    const parsed = parseArgs<Config<T>>({ args: spelled, options, allowPositionals: true });
    if (parsed.positionals.length > most)
      throw new Error(`Unexpected argument '${parsed.positionals[most]}'`);
    return parsed;
  } catch (error) {
    throw usage(`${messageOf(error).split(/\.\s/)[0]}. See "termspan ${name} --help".`);
  }
}

export const toolOptions = {
  toolsets: { type: 'string' },
  tools: { type: 'string' },
  'exclude-tools': { type: 'string' },
} as const;

/** The tools that flags choose, or failing those the variables with the first of `prefixes` that is set. */
export function chosenTools(
  flags: Partial<Record<keyof typeof toolOptions, string>>,
  prefixes: string[],
  env = process.env,
): Narrowing {
  const read = (flag: keyof typeof toolOptions): string[] | undefined => {
    const variables = prefixes.map((prefix) => env[`${prefix}_${flag.toUpperCase().replace('-', '_')}`]);
    return [flags[flag], ...variables]
      .find((value) => value !== undefined)
      ?.split(/[\s,]+/)
      .filter(Boolean);
  };
  return { toolsets: read('toolsets'), include: read('tools'), exclude: read('exclude-tools') };
}
