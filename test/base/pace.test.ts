import assert from 'node:assert/strict';
import { idleMs, Pace, settleMs } from '../../src/base/pace';
import { fakeClock } from '../support/clock';

describe('the pace of polling', () => {
  let clock, pace, isBusy, polls, timer;
  beforeEach(() => {
    clock = fakeClock();
    isBusy = false;
    polls = 0;
    pace = new Pace(clock, () => isBusy);
    const poll = () => {
      timer = pace.after(100, () => {
        polls++;
        poll();
      });
    };
    poll();
  });
  const pollsIn = async (ms) => {
    const before = polls;
    await clock.sleep(ms);
    return polls - before;
  };

  it('slows to once a minute in an idle window, and is back at the first event', async () => {
    assert.equal(await pollsIn(settleMs), settleMs / 100);
    assert.equal(await pollsIn(3 * idleMs), 3);
    pace.wake();
    assert.deepEqual([await pollsIn(0), await pollsIn(1_000)], [1, 10]);
  });

  it('stays fast while something goes on', async () => {
    isBusy = true;
    assert.equal(await pollsIn(idleMs), 600);
  });

  it('does not bring back a timer that was ended', async () => {
    await clock.sleep(idleMs);
    timer.dispose();
    pace.wake();
    assert.equal(await pollsIn(2 * idleMs), 0);
  });
});
