import assert from 'node:assert/strict';
import { Window } from '../../test/support/window';
import { waitFor } from '../../scripts/wait';
import { heldMB, watchLoop } from '../host-probes';
import { giveWay } from '../priority';

/** 100 agents in 20 terminals of 2 windows make 100,000 calls, each of which says where it landed. */
export async function load({ editor, window }) {
  const windows = [window, await Window.open(editor, 'second')];
  const terminals = [];
  for (let n = 0; n < 20; n++) terminals.push(await windows[n % 2].terminal());
  for (const { pid } of terminals) await giveWay(pid);
  const connect = async (terminal) => {
    const { command, client } = await terminal.window.puppet();
    await terminal.send(`${command} &`);
    return { ...(await client), terminal };
  };
  const work = async (agent, calls) => {
    for (let n = 0; n < calls; n++) {
      const own = (await agent.call('list_terminals')).terminals.filter(({ self }) => self);
      assert.deepEqual(
        own.map(({ id }) => id),
        [agent.terminal.id],
      );
    }
  };
  const leave = async (agents) => {
    const ended = () => window.log().split('disconnected').length;
    const expected = ended() + agents.length;
    for (const agent of agents) await agent.close();
    await waitFor('the agents to leave', () => ended() >= expected);
  };
  // The SDK loads at the first connection, and stays.
  const first = await Promise.all(terminals.slice(0, 2).map(connect));
  await Promise.all(first.map((agent) => work(agent, 500)));
  await leave(first);
  const before = await Promise.all(windows.map(heldMB));

  const agents = [];
  for (let n = 0; n < 100; n++) agents.push(await connect(terminals[n % 20]));
  const pauses = await Promise.all(windows.map(watchLoop));
  const began = Date.now();
  await Promise.all(agents.map((agent) => work(agent, 1_000)));
  const seconds = (Date.now() - began) / 1000;
  const stalls = await Promise.all(pauses.map((stop) => stop()));
  const [longest, whole] = ['busy', 'whole'].map((key) => Math.max(...stalls.map((one) => one[key])));
  for (const { answered } of agents)
    assert.equal(new Set(answered).size, answered.length, 'a call was answered twice');
  await leave(agents);
  const growth =
    Math.max(...(await Promise.all(windows.map(heldMB))).map((after, at) => after / before[at] - 1)) * 100;
  await windows[1].reset();
  await windows[1].page.close({ runBeforeUnload: true });
  const figures = `100,000 calls in ${seconds.toFixed(0)} s, none misrouted, lost or doubled; longest pause ${longest.toFixed(0)} ms, or ${whole.toFixed(0)} ms with waits for a core; memory ${growth.toFixed(1)}% over the start`;
  assert.ok(longest < 50 && growth < 10, figures);
  return figures;
}
