import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { workingDirectory } from '../../src/system/environment';
import { isRunning } from '../../src/system/processes/running';
import { failureOf, runProgram } from '../../src/system/run';
import { afterTest, cleansUp, itOnPosix, scratchFolder, waitFor } from '../support/scratch';

describe('running a program', () => {
  cleansUp();
  const node = (script, more = {}) => ({
    program: process.execPath,
    args: ['-e', script],
    timeoutMs: 20_000,
    ...more,
  });
  const endless = 'setInterval(() => {}, 1000)';

  for (const [what, job, why] of [
    ['is missing', node('', { program: 'no-such-program' }), /is not on PATH/],
    ['has no folder to run in', node('', { cwd: '/no/such/folder' }), /ENOENT/],
    ['fails in silence', node('process.exit(3)'), /status 3/],
    ['does not end', node(endless, { timeoutMs: 50 }), /did not end in time/],
    ['prints too much', node(`console.log('x'.repeat(2 ** 21)); ${endless}`, { maxMiB: 1 }), /passed 1 MiB/],
  ]) {
    it(`tells why one failed that ${what}`, async () => assert.match(failureOf(await runProgram(job)), why));
  }

  it('ends one whose call is cancelled', async () => {
    const call = new AbortController();
    const cwd = scratchFolder();
    const script = `require('fs').writeFileSync('pid', String(process.pid)); ${endless}`;
    const running = runProgram(node(script, { cwd }), undefined, call.signal);
    const pid = Number(await waitFor('its start', () => readFileSync(join(cwd, 'pid'), 'utf8')));
    call.abort();
    assert.match(failureOf(await running), /cancelled/);
    await waitFor('its end', () => !isRunning(pid));
  });

  itOnPosix('knows no working directory once that has been removed', () => {
    const before = process.cwd();
    const folder = join(scratchFolder(), 'gone');
    afterTest(() => process.chdir(before));
    mkdirSync(folder);
    process.chdir(folder);
    rmdirSync(folder);
    assert.equal(workingDirectory(), undefined);
  });
});
