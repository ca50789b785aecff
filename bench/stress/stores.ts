import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterTest, scratchFolder } from '../../test/support/scratch';
import { bundle } from '../bundle';
import { storedFiles } from './stored-files';

const writers = 8;
const writes = 1_000;
/** A writer is killed after this many writes, times its number, and goes on in a new process. */
const killedAfter = 70;

/** A write that another had overwritten would show as a count that does not rise by one. */
export async function stores() {
  const program = join(scratchFolder(), 'writer.js');
  bundle(join(__dirname, 'writer.ts'), program);
  const began = Date.now();
  let kills = 0;
  for (const [name, open] of Object.entries(storedFiles)) {
    const root = scratchFolder();
    const write = async (writer) => {
      for (let confirmed = 0; confirmed < writes;) {
        const child = spawn(process.execPath, [program, name, root, writer, writes], {
          env: {},
          stdio: ['ignore', 'pipe', 'inherit'],
        });
        afterTest(() => child.kill('SIGKILL'));
        const ended = once(child, 'close');
        let lines = 0;
        for await (const line of createInterface({ input: child.stdout })) {
          // A killed writer may have finished a write that it could not report.
          const expected = lines++ === 0 ? [confirmed, confirmed + 1] : [confirmed + 1];
          assert.ok(
            expected.includes(Number(line)),
            `${name}: writer ${writer} read ${line} after ${confirmed}`,
          );
          confirmed = Number(line);
          // The delay moves the kill through the steps of a write.
          if (lines === writer * killedAfter) setTimeout(() => child.kill('SIGKILL'), kills % 17);
        }
        const [status, signal] = await ended;
        assert.ok(status === 0 || signal === 'SIGKILL', `${name}: writer ${writer} failed`);
        if (signal) kills++;
      }
    };
    const all = Array.from({ length: writers }, (_, writer) => writer);
    await Promise.all(all.map(write));
    assert.deepEqual(await Promise.all(all.map(open(root).read)), Array(writers).fill(writes), name);
  }
  const files = Object.keys(storedFiles).length;
  return `${files * writers * writes} writes to ${files} files with ${kills} kills lost nothing, in ${Math.round((Date.now() - began) / 1000)} s`;
}
