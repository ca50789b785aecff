import assert from 'node:assert/strict';
import { readdirSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { storeRun, sweepRuns, takeOver } from '../../src/terminals/running/handover';
import { removedSuffix, RunFolder } from '../../src/terminals/script/run-folder';
import { cleansUp, scratchFolder } from '../support/scratch';

describe("a run's folder whose removal has failed", () => {
  cleansUp();

  it('is not taken over, and is swept while its maker and its terminal still run', async () => {
    const runs = join(scratchFolder(), 'run', 'runs');
    const [over, running] = ['over', 'running'].map((command) => {
      const terminal = { pid: process.pid, start: command };
      const folder = RunFolder.create(runs, { shell: 'sh', work: { command } });
      storeRun(folder, { terminal, shell: 'sh', shellPid: 1, route: 'stream', command, owner: { id: 'a' } });
      return { terminal, path: folder.path };
    });
    renameSync(over.path, over.path + removedSuffix);
    assert.deepEqual(await takeOver(runs, over.terminal), {});
    await sweepRuns(runs);
    assert.deepEqual(readdirSync(runs), [basename(running.path)]);
    assert.equal((await takeOver(runs, running.terminal)).run.command, 'running');
  });
});
