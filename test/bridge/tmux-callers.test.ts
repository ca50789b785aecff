import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { connectCli, connectClient } from '../support/clients';
import { fakeWindow } from '../support/fake-window';
import { afterTest, cleansUp, cli, scratchFolder, waitFor } from '../support/scratch';
import { startTmux } from '../support/tmux';

describe('a caller in tmux', () => {
  cleansUp();

  it('has tools while detached, and a terminal once a client of this window attaches', async () => {
    const [server, folder, seen] = [startTmux(), scratchFolder(), []];
    const host = {
      tmux: () => ({ enabled: true, path: 'tmux' }),
      seen: (caller) => seen.push(caller.terminal),
    };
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
  });

  it('is told when tmux is not installed', async () => {
    const folder = scratchFolder();
    await fakeWindow(folder, { host: { tmux: () => ({ enabled: true, path: '/no/tmux' }) } });
    await (
      await connectCli(['mcp'], { TERMSPAN_RUNTIME_DIR: folder })
    ).fails('list_panes', {}, /termspan.tmux.path/);
  });
});
