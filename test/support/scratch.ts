import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { waitFor } from '../../scripts/wait';

export { waitFor };

fc.configureGlobal({ seed: 20260728, numRuns: 200 });

export const cli = join(__dirname, '../../dist/termspan.js');

const cleanups = [];

/** Undoes something when the test ends, in a suite that has called `cleansUp`. */
export const afterTest = (cleanup) => void cleanups.push(cleanup);

export async function cleanUp() {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}

export const cleansUp = () => afterEach(cleanUp);

/** Sets variables of this process for the rest of the test. */
export function useEnvironment(variables) {
  for (const [name, value] of Object.entries(variables)) {
    const before = process.env[name];
    afterTest(() => (before === undefined ? delete process.env[name] : (process.env[name] = before)));
    process.env[name] = value;
  }
}

export function scratchFolder() {
  const folder = realpathSync.native(
    mkdtempSync(join(process.platform === 'win32' ? tmpdir() : '/tmp', 'termspan-test-')),
  );
  // A shell that is ending may still write its history there.
  afterTest(() =>
    waitFor('the folder to go', () => (rmSync(folder, { recursive: true, force: true }), true)),
  );
  return folder;
}

/** Text that mixes ordinary characters with those that shells, tmux and terminals treat specially. */
export const awkwardText = (extra = [], options = {}) =>
  fc.string({
    unit: fc.constantFrom(...`ab Z09'"\`\\$!#%&*;|<>(){}[]~-=.:,^?/é日🙂`, '$(', '#{', '#(', '#[', ...extra),
    ...options,
  });

export const onWindows = process.platform === 'win32';

/** Defines a test of something that Windows does not have, such as a file mode or a Unix socket. */
export const itOnPosix = (...args) => onWindows || it(...args);
