import assert from 'node:assert/strict';
import { Pause } from '../../src/base/pause';
import { fakeClock } from '../support/clock';

describe('a pause between polls', () => {
  it('ends at an event, on a clock that never moves', async () => {
    const pause = new Pause({ sleep: () => new Promise(() => undefined) });
    const waiting = pause.wait(200).then(() => 'ended');
    pause.cut();
    assert.equal(await waiting, 'ended');
  });

  it('is skipped once after an event that came during the poll, unless that is forgotten', async () => {
    const clock = fakeClock();
    const pause = new Pause(clock);
    const timeAfterWait = () => pause.wait(200).then(clock.now);
    pause.cut();
    assert.deepEqual([await timeAfterWait(), await timeAfterWait()], [0, 200]);
    pause.cut();
    pause.reset();
    assert.equal(await timeAfterWait(), 400);
  });
});
