import assert from 'node:assert/strict';
import fc from 'fast-check';
import { writeAll, writeToTty } from '../../src/system/tty';
import { fakeClock } from '../support/clock';
import { awkwardText } from '../support/scratch';

describe('a write to a tty', () => {
  const failure = (code) => Object.assign(new Error(code), { code });

  it('arrives whole through short writes and EAGAIN, as on macOS', () =>
    fc.assert(
      fc.asyncProperty(awkwardText([], { minLength: 1 }), fc.array(fc.nat(5)), async (text, rooms) => {
        const arrived = [];
        const write = (bytes) => {
          const room = rooms.shift() ?? 1_024;
          if (room === 0) throw failure('EAGAIN');
          arrived.push(bytes.subarray(0, room));
          return arrived.at(-1).length;
        };
        assert.equal(await writeAll(Buffer.from(text), write, fakeClock()), true);
        assert.equal(String(Buffer.concat(arrived)), text);
      }),
    ));

  it('is given up after a second on a tty that stays full, and at once on one that is gone', async () => {
    const clock = fakeClock();
    const full = () => assert.fail(failure('EAGAIN'));
    assert.deepEqual([await writeAll(Buffer.from('x'), full, clock), clock.now()], [false, 1_000]);
    assert.equal(await writeToTty('/no/such/tty', 'x'), false);
  });
});
