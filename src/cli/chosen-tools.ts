import type { Narrowing } from '../wire/handshake';
import type { Flags } from './flags';

/**
 * The tools that the flags choose. For a missing flag, the variable with each of `prefixes` is tried in turn,
 * such as TERMSPAN_TOOLSETS for the prefix TERMSPAN.
 */
export function chosenTools(flags: Flags, prefixes: string[], env = process.env): Narrowing {
  const read = (flag: 'toolsets' | 'tools' | 'exclude-tools'): string[] | undefined => {
    const variables = prefixes.map((prefix) => env[`${prefix}_${flag.toUpperCase().replace('-', '_')}`]);
    return [flags[flag], ...variables]
      .find((value) => value !== undefined)
      ?.split(/[\s,]+/)
      .filter(Boolean);
  };
  return { toolsets: read('toolsets'), include: read('tools'), exclude: read('exclude-tools') };
}
