import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../../scripts/wait';
import { clientKinds } from '../../test/support/clients';
import { startTmux } from '../../test/support/tmux';

/** Agents type numbered lines into a tmux pane while the window reloads and its extension host is killed. */
export async function restarts({ editor, window }) {
  const server = startTmux(undefined, { sockets: editor.profile.env.TMUX_TMPDIR });
  const file = join(server.folder, 'lines');
  const pane_id = await server.running(`echo up; cat > ${file}`);
  const agents = [];
  for (const kind of clientKinds) agents.push({ ...(await window.agent({ kind })), done: 0 });
  const [confirmed, tally] = [[], { sent: 0, failed: 0, slowest: 0, going: true }];
  const working = agents.map(async (agent) => {
    for (; tally.going; await delay(20)) {
      const [keys, began] = [String(tally.sent++), Date.now()];
      const result = await agent.raw('send_keys', { pane_id, keys }).catch(() => ({ isError: true }));
      tally.slowest = Math.max(tally.slowest, Date.now() - began);
      if (result.isError) tally.failed++;
      else agent.done = confirmed.push(keys);
    }
  });
  for (let round = 0; round < 30; round++) {
    if (round % 3 === 2) {
      const old = window.driver;
      process.kill(old.pid, 'SIGKILL');
      // The editor restarts its host by itself, three times between reloads.
      window.driver = await editor.driver(window.name, old);
    } else await window.reload();
    const mark = confirmed.length;
    await waitFor(`every agent after restart ${round}`, () =>
      agents.every(({ done }) => done > mark + agents.length),
    );
  }
  tally.going = false;
  await Promise.all(working);
  const lines = () => readFileSync(file, 'utf8').trim().split('\n');
  await waitFor('every confirmed line', () =>
    ((seen) => confirmed.every((line) => seen.has(line)))(new Set(lines())),
  );
  assert.equal(new Set(lines()).size, lines().length, 'a command ran twice');
  assert.ok(tally.slowest < 25_000, 'a call hung');
  return `${tally.sent} calls, none run twice; ${tally.failed} got an error; the slowest waited ${(tally.slowest / 1000).toFixed(1)} s`;
}
