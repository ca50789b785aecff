import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Pace } from '../../src/base/pace';
import { TmuxWatch } from '../../src/bridge/tmux-watch';
import { commandLine } from '../../src/system/shells';
import { clientKinds, connectCli, runCli } from '../support/clients';
import { fakeClock } from '../support/clock';
import { fakeWindow } from '../support/fake-window';
import { afterTest, cleansUp, cli, scratchFolder, useEnvironment, waitFor } from '../support/scratch';

describe('a lean list of tools', () => {
  cleansUp();
  let env, settings, window;
  const tmux = (...args) => spawnSync('tmux', args, { env: { ...env, PATH: process.env.PATH } });
  const ofTmux = async (agent) =>
    (await agent.client.listTools()).tools.filter(({ description }) => description.startsWith('tmux'));
  const names = async (agent) => (await ofTmux(agent)).map(({ name }) => name);

  beforeEach(async () => {
    const folder = scratchFolder();
    env = { HOME: folder, TMUX_TMPDIR: folder, TERMSPAN_RUNTIME_DIR: join(folder, 'run') };
    useEnvironment({ ...env, TMUX: '' });
    afterTest(() => tmux('kill-server'));
    settings = { enabled: true, path: 'tmux', list: 'whenRunning' };
    window = await fakeWindow(env.TERMSPAN_RUNTIME_DIR, { host: { tmux: () => settings } });
  });

  for (const kind of clientKinds) {
    it(`has create_session alone until that starts a server, for ${kind}`, async () => {
      const agent = await connectCli(['mcp', '--lean'], env, { kind });
      assert.deepEqual(await names(agent), ['create_session']);
      assert.deepEqual(await agent.call('list_sessions'), { result: [] });
      assert.match(
        (await agent.call('create_session')).note,
        /~\/\.termspan\/bin\/termspan tools\/call TOOL key=value --server editor/,
      );
      await waitFor('list_changed', agent.changes, 2_000);
      assert.ok((await names(agent)).includes('run_command'));
      assert.equal((await agent.call('create_session')).note, undefined);
    });
  }

  it("follows the user's own server as it comes and goes, on any socket name", async () => {
    const agent = await connectCli(['mcp', '--lean'], env);
    await names(agent);
    afterTest(() => tmux('-L', 'other', 'kill-server'));
    tmux('-L', 'other', 'new-session', '-d');
    await waitFor('list_changed', () => agent.changes() === 1);
    assert.ok((await names(agent)).includes('run_command'));
    tmux('-L', 'other', 'kill-server');
    await waitFor('list_changed', () => agent.changes() === 2);
    assert.deepEqual(await names(agent), ['create_session']);
  });

  it('looks once a minute in an idle window, and not at all with no lean agent', async () => {
    const clock = fakeClock();
    const watch = new TmuxWatch(new Pace(clock, () => false));
    let looks = 0;
    watch.isRunning = async () => {
      looks++;
      return false;
    };
    const looksIn = async (ms) => {
      looks = 0;
      await clock.sleep(ms);
      return looks;
    };
    const stop = watch.listen(() => undefined);
    assert.deepEqual([await looksIn(21_000), await looksIn(180_000)], [7, 3]);
    stop();
    assert.equal(await looksIn(180_000), 0);
  });

  it('is whole for an agent inside tmux, even on a socket elsewhere', async () => {
    const [socket, list] = ['socket', 'list'].map((name) => join(env.HOME, name));
    const requests = [
      {
        id: 1,
        method: 'initialize',
        params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'x', version: '1' } },
      },
      { id: 2, method: 'tools/list' },
    ];
    const input = commandLine('sh', [
      'printf',
      '%s\\n',
      ...requests.map((one) => JSON.stringify({ jsonrpc: '2.0', ...one })),
    ]);
    afterTest(() => tmux('-S', socket, 'kill-server'));
    tmux(
      '-S',
      socket,
      'new-session',
      '-d',
      `(${input}; cat) | ${commandLine('sh', [process.execPath, cli, 'mcp', '--lean', '--window'])} >${list}`,
    );
    assert.match(
      await waitFor('the list', () => /.*"tools":\[.*\n/.exec(readFileSync(list, 'utf8'))?.[0]),
      /"name":"run_command"/,
    );
  });

  it('is whole with no flag, for the server "editor", and when the setting says so', async () => {
    const all = await ofTmux(await connectCli(['mcp'], env));
    assert.ok(all.length > 40 && JSON.stringify({ tools: all }).length <= 32_000);
    assert.match((await runCli(['tools/list', '--server', 'editor'], env)).stdout, /^run_command /m);
    const agent = await connectCli(['mcp', '--lean'], env);
    assert.ok(JSON.stringify(await agent.client.listTools()).length <= 12_000);
    settings = { ...settings, list: 'always' };
    window.service.listsChanged();
    await nextTurn();
    assert.deepEqual(await ofTmux(agent), all);
  });
});
