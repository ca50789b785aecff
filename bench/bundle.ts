import { buildSync } from 'esbuild';

/** Makes one file of a program, for a process that has no TypeScript loader. */
export function bundle(entry, outfile) {
  buildSync({ entryPoints: [entry], outfile, bundle: true, platform: 'node' });
}
