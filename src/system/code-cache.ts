import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { writeAtomically } from './files';

export interface LoadedModule {
  exports: unknown;
  /** False if the module was compiled from its source, because there was no cache or it was another V8's. */
  usedCache: boolean;
  /** Writes the cache, with every function that has run so far. */
  saveCache(path: string): Promise<void>;
}

type ModuleFunction = (
  module: { exports: unknown },
  require: NodeJS.Require,
  __filename: string,
  __dirname: string,
) => void;

/**
 * Runs a bundle as `require` would, but from V8's compiled code if `cache` has it. Node's own compile cache is
 * no use in the extension host, since it would be turned on for every other extension too.
 *
 * V8 compares only the length of the source with that in the cache, so each build needs a cache of its own.
 */
export function loadBundle(filename: string, source: string, cache: Buffer | undefined): LoadedModule {
  const wrapped = `(function (module, require, __filename, __dirname) {\n${source}\n})`;
  const script = new Script(wrapped, { filename, lineOffset: -1, cachedData: cache });
  const module = { exports: {} };
  (script.runInThisContext() as ModuleFunction)(module, createRequire(filename), filename, dirname(filename));
  return {
    exports: module.exports,
    usedCache: script.cachedDataRejected === false,
    saveCache: (path) => writeAtomically(path, script.createCachedData()),
  };
}
