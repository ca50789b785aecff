import assert from 'node:assert/strict';
import fc from 'fast-check';
import { directRunner } from '../../src/tmux/runner';
import { awkwardText } from '../support/scratch';

describe('running a program', () => {
  const run = directRunner({ PATH: process.env.PATH, 'not a shell name': 'kept' });
  const job = (program, args, more = {}) => run({ program, args, timeoutMs: 30_000, ...more });

  it('passes any arguments as they are, through a spare shell too', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(awkwardText(['\n', '\x01', '\x81', '\u2081', "'\\''"]), { minLength: 1 }),
        async (args) => {
          const { stdout } = await job('/usr/bin/printf', ['%s\\0', ...args]);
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

  it('keeps the whole environment for a job that may start a server', async () => {
    await job('/usr/bin/env', []);
    assert.match((await job('/usr/bin/env', [], { starts: true })).stdout, /not a shell name=kept/);
  });
});
