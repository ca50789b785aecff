import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dist } from '../../scripts/places';
import { hangUp } from '../../src/system/processes/hang-up';
import { systemProcesses } from '../../src/system/processes/system';
import { afterTest, cleansUp, waitFor } from '../support/scratch';

describe('hanging up', () => {
  cleansUp();
  const table = systemProcesses(dist);

  async function job(first = '') {
    const shell = spawn('sh', ['-c', `${first} sleep 60 & echo $!; wait`], { detached: true });
    const child = Number(String(await once(shell.stdout, 'data')));
    afterTest(async () => {
      if (await table.get(child)) process.kill(-shell.pid, 'SIGKILL');
    });
    const endedBy = once(shell, 'exit').then(([, signal]) => signal);
    return { leader: await table.get(shell.pid), child, endedBy };
  }

  /** A process that has just been signalled still looks alive, so this ends it and checks which signal did that. */
  async function assertNotSignalled({ leader, endedBy }) {
    process.kill(leader.pid, 'SIGTERM');
    assert.equal(await endedBy, 'SIGTERM');
  }

  for (const isSuspended of [false, true])
    it(`ends a ${isSuspended ? 'suspended' : 'running'} process with its whole job`, async () => {
      const { leader, child, endedBy } = await job();
      if (isSuspended) process.kill(-leader.pid, 'SIGSTOP');
      await waitFor('its state', async () => Boolean((await table.get(leader.pid)).stopped) === isSuspended);
      await hangUp(table, leader);
      assert.equal(await endedBy, 'SIGHUP');
      assert.equal(await table.get(leader.pid), undefined);
      await waitFor('the end of its child', async () => !(await table.get(child)));
    });

  it('leaves alone another process that has the pid by now', async () => {
    const { leader, endedBy } = await job();
    await hangUp(table, { pid: leader.pid, start: 'earlier' });
    await assertNotSignalled({ leader, endedBy });
  });

  it('kills one that does not act on it', async () => {
    const { leader, endedBy } = await job('trap "" HUP;');
    await hangUp(table, leader);
    assert.equal(await endedBy, 'SIGKILL');
  });

  it('signals nothing, and says so, if the job is not known', async () => {
    const { leader, endedBy } = await job();
    const noGroups = { get: async () => ({ ...leader, group: undefined }) };
    await assert.rejects(hangUp(noGroups, leader), new RegExp(`${leader.pid}, still runs`));
    await assertNotSignalled({ leader, endedBy });
  });
});
