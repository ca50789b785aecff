import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { writeAtomically } from './files';

export interface LoadedModule {
  exports: unknown;
  /** False if the module was compiled from its source. */
  usedCache: boolean;
  /** Writes the cache, with every function that has run so far. */
  saveCache(): Promise<void>;
}

type ModuleFunction = (
  module: { exports: unknown },
  require: NodeJS.Require,
  __filename: string,
  __dirname: string,
) => void;

/** A cache file is a digest of this length, followed by V8's compiled code. */
const digestBytes = 32;

/**
 * Runs a bundle as `require` would, but from the compiled code in `cacheFile` if that fits. Node's own compile
 * cache is no use in the extension host, since it would be turned on for every other extension too.
 */
export function loadBundle(filename: string, cacheFile: string): LoadedModule {
  const source = readFileSync(filename);
  const wrapped = `(function (module, require, __filename, __dirname) {\n${source.toString()}\n})`;
  const script = new Script(wrapped, { filename, lineOffset: -1, cachedData: readCache(cacheFile, source) });
  const module = { exports: {} };
  (script.runInThisContext() as ModuleFunction)(module, createRequire(filename), filename, dirname(filename));
  return {
    exports: module.exports,
    usedCache: script.cachedDataRejected === false,
    saveCache() {
      const code = script.createCachedData();
      return writeAtomically(cacheFile, Buffer.concat([digestOf(source, code), code]));
    },
  };
}

/** The compiled code, unless the file cannot be read, is damaged, or is for another source or runtime. */
function readCache(path: string, source: Buffer): Buffer | undefined {
  try {
    const saved = readFileSync(path);
    const code = saved.subarray(digestBytes);
    return digestOf(source, code).equals(saved.subarray(0, digestBytes)) ? code : undefined;
  } catch {
    return undefined;
  }
}

/** V8 11 checks little more than lengths and its own version, and crashes the process on code that does not fit. */
function digestOf(source: Buffer, code: Buffer): Buffer {
  const runtime = JSON.stringify([process.arch, process.versions]);
  return createHash('sha256').update(runtime).update(source).update(code).digest();
}
