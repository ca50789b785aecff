import { setImmediate as turn } from 'node:timers/promises';

/** A clock that moves only while something sleeps. `at` schedules what happens meanwhile. */
export function fakeClock(now = 0) {
  const events = [];
  return {
    now: () => now,
    at: (ms, event) => void events.push({ time: now + ms, event }),
    after(ms, event) {
      const scheduled = { time: now + ms, event };
      events.push(scheduled);
      return { dispose: () => events.includes(scheduled) && events.splice(events.indexOf(scheduled), 1) };
    },
    async sleep(ms) {
      const end = now + ms;
      for (;;) {
        const [next] = events.filter(({ time }) => time <= end).sort((a, b) => a.time - b.time);
        if (!next) break;
        events.splice(events.indexOf(next), 1);
        now = Math.max(now, next.time);
        next.event();
      }
      now = Math.max(now, end);
      await turn();
    },
  };
}
