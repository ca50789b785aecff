import { isMacOS, isWindows } from '../platform';
import { linuxProcesses } from './linux';
import { withRetries, type ProcessTable } from './table';

/** This system's process table. `dist` is the folder of the bundles, which holds the helper for Windows. */
export function systemProcesses(dist = __dirname): ProcessTable {
  return withRetries(async () => {
    if (!isWindows && !isMacOS) return linuxProcesses();
    try {
      return (await import('./native')).nativeProcesses(dist);
    } catch {
      // The npm package has no native module, and a policy may forbid loading one.
      return (await import('./fallback')).fallbackProcesses();
    }
  });
}
