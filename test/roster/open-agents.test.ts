import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Registry } from '../../src/agents/registry';
import { launchFactsOf } from '../../src/roster/launch-facts';
import { endedWithMs, OpenAgents, openAgentsFile } from '../../src/roster/open-agents';
import { isStranded } from '../../src/roster/stranded';
import { startTimeOf } from '../../src/system/processes/start-time';
import { relaunchOf } from '../../src/tools/window/relaunch';
import { fakeClock } from '../support/clock';
import { fakeProcesses } from '../support/fake-terminals';
import { claudeIn } from '../support/inbox';
import { afterTest, cleansUp, waitFor } from '../support/scratch';

describe('the agents to restore', () => {
  cleansUp();
  function windowWith(options = {}) {
    const window = claudeIn(options);
    const clock = fakeClock(Date.now());
    const failures = [];
    const open = new OpenAgents({
      ...window,
      root: window.home,
      clock,
      workspace: () => '/project',
      failed: (error) => failures.push(error),
    });
    afterTest(() => {
      open.dispose();
      return open.flush();
    });
    async function stored() {
      await open.flush();
      return (await openAgentsFile(window.home).read()).agents;
    }
    async function start(pid, line, hook = {}, env = {}, tty?) {
      window.processes.add(pid, line, { tty, env: { PATH: '/bin', ...env } });
      const from = window.sighting({ terminal: `t${pid % 10}` }, 'claude', pid);
      const say = (name, more) =>
        window.hook(name, { session_id: `c${pid}`, cwd: '/project', ...more }, { from });
      await say(hook.prompt ? 'UserPromptSubmit' : 'SessionStart', hook);
      await waitFor('its launch', () => window.roster.get(from.terminal).launch);
      return say;
    }
    return { ...window, open, clock, stored, start, failures };
  }
  async function restart(before) {
    await before.open.flush();
    before.open.dispose();
    return windowWith({ home: before.home });
  }

  it('are those whose processes went with the editor, with their account and model, and no prompt', async () => {
    const first = windowWith();
    await first.start(
      101,
      'claude --model opus[1m] --dangerously-skip-permissions -- --model=secret',
      { prompt: 'Fix it', model: 'opus-5' },
      { CLAUDE_CONFIG_DIR: '/work', TOKEN: 'secret' },
    );
    const say = await first.start(102, 'claude -m first', { prompt: 'Other', model: 'first' });
    await say('Stop', { model: 'changed' });
    await first.start(103, 'claude');
    first.roster.dispatch('t3', { type: 'renamed', title: 'Unused', by: 'user' });
    assert.deepEqual(await first.open.ended(), []);
    const ended = await (await restart(first)).open.ended();
    assert.deepEqual(
      ended.map(({ title, conversation, model, env, unchecked, cwd }) => [
        title,
        conversation,
        model,
        env,
        unchecked,
        cwd,
      ]),
      [
        [
          'Fix it',
          'c101',
          'opus[1m]',
          { CLAUDE_CONFIG_DIR: '/work' },
          '--dangerously-skip-permissions',
          '/project',
        ],
        ['Other', 'c102', 'changed', undefined, undefined, '/project'],
        ['Unused', undefined, undefined, undefined, undefined, '/project'],
      ],
    );
    assert.doesNotMatch(JSON.stringify(ended), /secret/);
  });

  it('leave out one that exited or was closed, unless the editor ended just after it', async () => {
    const first = windowWith();
    for (const pid of [101, 102, 103, 104]) await first.start(pid, 'claude');
    first.roster.dispatch('t1', { type: 'exited' });
    first.roster.release('t2', false);
    await first.clock.sleep(endedWithMs);
    first.roster.release('t3', false);
    first.roster.release('t4', true);
    assert.deepEqual(
      (await (await restart(first)).open.ended()).map(({ agent }) => agent.pid),
      [103, 104],
    );
  });

  it('include one that lives on in a terminal of the dead editor, but none in tmux or disowned', async () => {
    const first = windowWith({ shellOf: () => ({ pid: 60, start: '60' }) });
    const { processes } = first;
    processes.add(50, 'pty-host');
    processes.add(60, 'bash', { parent: 50, tty: '/dev/pts/1' });
    await first.start(101, 'claude', {}, {}, '/dev/pts/1');
    await first.start(102, 'claude', {}, {}, '/dev/pts/2');
    await first.start(103, 'claude', {}, {}, '/dev/pts/1');
    await first.open.flush();
    const { open } = windowWith({ home: first.home, processes });
    assert.deepEqual(await open.ended(), []);
    processes.all.delete(50);
    processes.all.get(103).tty = undefined;
    const [one, ...others] = await open.ended();
    assert.deepEqual([one.agent.pid, others], [101, []]);
    const ofEarlierBoot = { ...one, at: startTimeOf(one.agent) - 60_000 };
    assert.equal(await isStranded(processes, ofEarlierBoot), false);
  });

  it('are never taken for stranded when the system cannot be asked', async () => {
    const processes = fakeProcesses();
    const shell = processes.add(60, 'bash', { parent: processes.add(50, 'pty-host').pid, tty: '/dev/pts/1' });
    const agent = processes.add(101, 'claude', { tty: '/dev/pts/1' });
    const failing = (query) => ({ ...processes, [query]: () => Promise.reject(new Error('EMFILE')) });
    const hostBy = async (table) => (await launchFactsOf('claude', { agent, shell }, table)).ptyHost;
    const stored = { agent, ptyHost: await hostBy(processes), at: Date.now() };
    for (const query of ['get', 'ancestry']) assert.equal(await hostBy(failing(query)), undefined);
    processes.all.delete(50);
    assert.equal(await isStranded(processes, stored), true);
    assert.equal(await isStranded(failing('get'), stored), false);
  });

  it('are offered once, and taken by one window only', async () => {
    const first = windowWith();
    await first.start(101, 'claude');
    const windows = [await restart(first), windowWith({ home: first.home })];
    const ended = await windows[0].open.ended();
    for (const method of ['markOffered', 'take'])
      assert.equal((await Promise.all(windows.map(({ open }) => open[method](ended)))).flat().length, 1);
    await windows[0].open.putBack(ended[0]);
    assert.deepEqual(await windows[1].open.ended(), ended);
  });

  it('lose one whose conversation the user has resumed by hand, and keep what a later release wrote', async () => {
    const first = windowWith();
    await openAgentsFile(first.home).update(() => ({ agents: ['later'] }));
    await first.start(101, 'claude', { prompt: 'Task' });
    const second = await restart(first);
    await second.start(102, 'claude', { prompt: 'More', session_id: 'c101' });
    assert.deepEqual(
      (await second.stored()).map((one) => one.agent?.pid ?? one),
      ['later', 102],
    );
  });

  it('are not written over a file of a later format', async () => {
    const window = windowWith();
    const file = join(window.home, 'open-agents.json');
    writeFileSync(file, '{"version":2}');
    await window.start(101, 'claude');
    await waitFor('the failure', () => /later release/.test(window.failures[0]));
    assert.equal(readFileSync(file, 'utf8'), '{"version":2}');
  });

  for (const [what, ended, setting, expected] of [
    [
      'with its conversation and model',
      { model: 'opus' },
      [],
      ['claude', ['--resume=c', '--model=opus'], false, undefined],
    ],
    ['afresh if it had no conversation', { conversation: undefined }, [], ['claude', [], false, undefined]],
    [
      'past an alias that may have turned its checks off',
      { unchecked: '--yolo' },
      [],
      ['claude', ['--resume=c'], true, undefined],
    ],
    [
      'only after a question if its definition does',
      {},
      [{ id: 'claude', command: 'claude', args: ['--yolo'] }],
      ['claude', ['--resume=c'], false, '--yolo'],
    ],
    [
      'or its script',
      { launchedAs: 'w', unchecked: '--yolo' },
      [{ id: 'w', command: 'w.sh', resumeArgs: ['{id}'] }],
      ['w', ['c'], true, '--yolo'],
    ],
  ])
    it(`start ${what}`, () => {
      const registry = new Registry(setting);
      const starter = { agents: () => registry.agents, installed: (id) => registry.get(id) };
      const { launch, carried } = relaunchOf({ kind: 'claude', conversation: 'c', ...ended }, starter);
      assert.deepEqual([launch.agent.id, launch.args, launch.ignoresAlias, carried], expected);
    });
});
