import assert from 'node:assert/strict';
import { mkdtempSync, rmdirSync } from 'node:fs';
import fc from 'fast-check';
import { systemProcesses } from '../../src/system/processes/system';
import { ResidentShell } from '../../src/tmux/resident-shell';
import { directRunner } from '../../src/tmux/runner';
import { awkwardText, waitFor } from '../support/scratch';

describe('running a program', () => {
  const env = { PATH: process.env.PATH, 'not a shell name': 'kept' };
  const { run } = new ResidentShell(env, directRunner(env));
  const job = (program, args, more = {}) => run({ program, args, timeoutMs: 30_000, ...more });

  it('passes any arguments as they are, through its resident shell', async () => {
    const shell = new ResidentShell(env, assert.fail);
    await fc.assert(
      fc.asyncProperty(
        fc.array(awkwardText(['\n', '\x01', '\x81', '\u2081', "'\\''"]), { minLength: 1 }),
        async (args) => {
          const { stdout } = await shell.run({
            program: '/usr/bin/printf',
            args: ['%s\\0', ...args],
            timeoutMs: 30_000,
          });
          assert.deepEqual(stdout.split('\0').slice(0, -1), args);
        },
      ),
    );
  });

  it('gives each of many jobs its own status, and none of them any input', async () => {
    const all = await Promise.all([1, 2, 3, 4].map((n) => job('/bin/sh', ['-c', `cat; exit ${n}`])));
    assert.deepEqual(
      all.map(({ status, stdout }) => status + stdout),
      ['1', '2', '3', '4'],
    );
  });

  it('ends a job that outlasts its time or prints too much, and goes on', async () => {
    const stuck = await job('/bin/sh', ['-c', 'echo $$; printf %100s; exec sleep 600'], { timeoutMs: 2_000 });
    assert.ok(stuck.timedOut && parseInt(stuck.stdout) > 1);
    await waitFor('it to be gone', async () => !(await systemProcesses().get(parseInt(stuck.stdout))));
    assert.match((await job('/usr/bin/yes', [])).stderr, /passed 32 MiB/);
    assert.match((await job('/bin/sh', ['-c', 'kill -9 $PPID'])).stderr, /outcome is unknown/);
    assert.deepEqual(await job('/bin/sh', ['-c', 'printf a; printf b >&2']), {
      status: 0,
      stdout: 'a',
      stderr: 'b',
    });
  });

  it("keeps the shell's own complaints out of a job's errors", async () => {
    const before = process.cwd();
    const gone = mkdtempSync('/tmp/termspan-test-');
    process.chdir(gone);
    rmdirSync(gone);
    const ran = new ResidentShell(env, assert.fail).run({
      program: '/usr/bin/true',
      args: [],
      timeoutMs: 30_000,
    });
    process.chdir(before);
    assert.deepEqual(await ran, { status: 0, stdout: '', stderr: '' });
  });

  it('keeps the whole environment for a job that may start a server', async () => {
    await job('/usr/bin/env', []);
    assert.match((await job('/usr/bin/env', [], { alone: true })).stdout, /not a shell name=kept/);
  });
});
