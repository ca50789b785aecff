import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dist } from '../../scripts/places';
import { hangUp } from '../../src/system/processes/hang-up';
import { systemProcesses } from '../../src/system/processes/system';
import { fakeClock } from '../support/clock';
import { afterTest, cleansUp, waitFor } from '../support/scratch';

describe('hanging up', () => {
  cleansUp();
  const table = systemProcesses(dist);

  async function job(first = '') {
    const shell = spawn('sh', ['-c', `${first} sleep 60 & echo $!; wait`], { detached: true });
    const child = Number(String(await once(shell.stdout, 'data')));
    afterTest(async () => (await table.get(child)) && process.kill(-shell.pid, 'SIGKILL'));
    return { leader: await table.get(shell.pid), child };
  }

  for (const isSuspended of [false, true])
    it(`ends a ${isSuspended ? 'suspended' : 'running'} process with its whole job`, async () => {
      const { leader, child } = await job();
      if (isSuspended) process.kill(-leader.pid, 'SIGSTOP');
      await waitFor('its state', async () => Boolean((await table.get(leader.pid)).stopped) === isSuspended);
      assert.equal(await hangUp(table, leader), true);
      assert.equal(await table.get(leader.pid), undefined);
      await waitFor('the end of its child', async () => !(await table.get(child)));
    });

  it('leaves alone another process that has the pid by now', async () => {
    const { leader } = await job();
    assert.equal(await hangUp(table, { pid: leader.pid, start: 'earlier' }), true);
    assert.equal((await table.get(leader.pid)).start, leader.start);
  });

  it('tells of one that does not end', async () => {
    assert.equal(await hangUp(table, (await job('trap "" HUP;')).leader, fakeClock()), false);
  });
});
