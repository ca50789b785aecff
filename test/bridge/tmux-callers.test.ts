import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { dist } from '../../scripts/places';
import { locate } from '../../src/bridge/identity';
import { clientsOf, paneOf } from '../../src/bridge/panes';
import { WindowTmux } from '../../src/bridge/window-tmux';
import { directRunner } from '../../src/tmux/runner';
import { Tmux } from '../../src/tmux/tmux';
import { connectCli, connectClient } from '../support/clients';
import { fakeWindow } from '../support/fake-window';
import { afterTest, cleansUp, cli, scratchFolder, useEnvironment, waitFor } from '../support/scratch';
import { startTmux } from '../support/tmux';

describe('a caller in tmux', () => {
  cleansUp();

  it('has tools while detached, and a terminal once a client of this window attaches', async () => {
    const server = startTmux();
    const folder = scratchFolder();
    const seen = [];
    const host = {
      tmux: () => ({ enabled: true, path: 'tmux' }),
      seen: (caller) => seen.push(caller.terminal),
      terminalAccess: { questionForPane: async () => ({ wish: 'answer for you', yes: 'Send', no: 'Deny' }) },
    };
    // The window's tmux must not see the user's own sockets.
    useEnvironment({ TMUX_TMPDIR: server.folder, TERMSPAN_RUNTIME_DIR: folder });
    const window = await fakeWindow(folder, { host });
    const path = join(folder, 'agent');
    const listener = createServer().listen(path);
    afterTest(() => listener.close());
    server.tmux(
      'new-window',
      '-d',
      '-e',
      `TERMSPAN_RUNTIME_DIR=${folder}`,
      process.execPath,
      join(__dirname, '../support/relay.cjs'),
      path,
      cli,
      'mcp',
    );
    const [socket] = await once(listener, 'connection');
    const agent = await connectClient(
      socket.on('error', () => undefined),
      socket,
    );
    assert.ok((await agent.tools()).includes('list_panes'));
    await agent.fails('set_session_title', { title: 'x' }, /cannot tell which terminal/);

    const client = spawn('tmux', ['-C', 'attach'], { env: server.env });
    afterTest(() => client.kill());
    await waitFor('the client', () => server.tmux('list-clients'));
    await window.service.relocate();
    assert.equal(seen.at(-1), 't1');
    await agent.call('set_session_title', { title: 'Found' });
    assert.equal(
      (await agent.call('list_servers', { extra_socket_paths: ['a\0b', server.socket] })).result.at(-1)
        .socket_path,
      server.socket,
    );
    await agent.fails('send_keys', { pane_id: '%0', keys: 'y' }, /said no/);
    await agent.call('run_command', { pane_id: '%0', command: 'read -s -p "Password: "' });
    assert.match(window.calls.join(), /^In the tmux pane %0, .* asks for a password\.$/);
    const { pane } = window.caller;
    assert.deepEqual(
      [pane, server.value('%1', 'pane_title')],
      [{ socket: server.socket, id: '%1' }, 'Found'],
    );
    assert.equal(await window.service.tmux.isShown(pane), false);
    await window.service.tmux.showPane(pane);
    assert.equal(await window.service.tmux.isShown(pane), true);
    assert.equal(
      JSON.parse((await agent.client.readResource({ uri: 'tmux://panes/%1' })).contents[0].text).is_caller,
      true,
    );
    assert.match(
      (await agent.client.getPrompt({ name: 'diagnose_failing_pane', arguments: { pane_id: '%1' } }))
        .messages[0].content.text,
      /%1/,
    );
    await assert.rejects(agent.client.getPrompt({ name: 'none' }), /no such prompt/);
    await assert.rejects(agent.client.readResource({ uri: 'tmux://panes/%9' }), /can't find/);
    const lists = [
      await agent.client.listPrompts(),
      await agent.client.listResources(),
      await agent.client.listResourceTemplates(),
    ];
    assert.deepEqual(
      [lists[0].prompts.length, lists[1].resources.length, lists[2].resourceTemplates.length],
      [4, 0, 6],
    );
  });

  it('stays with the window that keeps its row while no client is attached, and can be typed for and closed there', async () => {
    const server = startTmux();
    const file = join(scratchFolder(), 'typed');
    const id = server.tmux('new-window', '-dPF', '#{pane_id}', `cat > ${file}`).trim();
    const pane = { socket: server.socket, id };
    const settings = { enabled: false, path: 'tmux' };
    const panes = new WindowTmux({ dist, tmux: () => settings });
    afterTest(() => panes.dispose());
    const lineage = { chain: [{ pid: await panes.pidOf(pane) }], tmuxServer: {} };
    const around = { terminals: () => [], processes: { ancestry: async () => [] } };
    const isClaimed = async (isKept) =>
      (await locate(lineage, { ...around, keeps: () => isKept }, { pane, tmux: panes.client() })).claim !==
      null;
    assert.deepEqual(
      [await panes.isAttached(pane), await isClaimed(true), await isClaimed(false)],
      [false, true, false],
    );
    await panes.paste(pane, '#{pane_id}; $(id)');
    await panes.press(pane, 'Enter');
    await waitFor('the line', () => readFileSync(file, 'utf8') === '#{pane_id}; $(id)\n');

    const { command, args } = panes.attachCommand(pane);
    const client = spawn(command, ['-C', ...args], { env: server.env });
    afterTest(() => client.kill());
    await waitFor('the client', () => panes.isAttached(pane));
    assert.equal(await isClaimed(true), false);
    await panes.kill(pane);
    assert.equal(server.tmux('list-panes', '-aF', '#{pane_id}').trim(), '%0');
    settings.path = 'no-such-tmux';
    assert.throws(() => panes.attachCommand(pane), /"no-such-tmux" was not found/);
  });

  it('belongs to no pane of a server that is not its ancestor, and to the client that was active last', async () => {
    const server = startTmux();
    const tmux = new Tmux(directRunner(server.env), 'tmux', {});
    const processes = {
      variable: async (_pid, name) => (name === 'TMUX' ? `${server.socket},1,0` : server.folder),
    };
    const lineage = {
      chain: [{ pid: Number(server.value('%0', 'pane_pid')) }],
      tmuxServer: { pid: 1, argv: ['tmux', '-L', 'none'] },
    };
    assert.equal(await paneOf(lineage, processes, tmux), undefined);
    const pids = [];
    for (const count of [1, 2]) {
      const client = spawn('tmux', ['-C', 'attach'], { env: server.env });
      afterTest(() => client.kill());
      pids.unshift(client.pid);
      await waitFor(
        'the client',
        () => server.tmux('list-clients').split('\n').filter(Boolean).length === count,
      );
    }
    assert.deepEqual(
      (await clientsOf({ socket: server.socket, id: '%0' }, tmux)).map(({ pid }) => pid),
      pids,
    );
    const broken = new Tmux(directRunner({}), '/no/tmux', {});
    assert.deepEqual(
      [
        await clientsOf({ socket: server.socket, id: '%0' }, broken),
        await paneOf(lineage, processes, broken),
      ],
      [[], undefined],
    );
  });

  it('is told when tmux is not installed', async () => {
    const folder = scratchFolder();
    await fakeWindow(folder, { host: { tmux: () => ({ enabled: true, path: '/no/tmux' }) } });
    await (
      await connectCli(['mcp'], { TERMSPAN_RUNTIME_DIR: folder })
    ).fails('list_panes', {}, /termspan.tmux.path/);
  });
});
