import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { byHand, clientKinds, connectClient, startCli } from '../support/clients';
import { afterTest, cleansUp, cli, waitFor } from '../support/scratch';
import { startTmux } from '../support/tmux';

const kills = [
  ['kill_pane', { pane_id: '%0' }, /pane %0, running "\w+"/],
  ['kill_window', { window_id: '@0' }, /window ".+" \(@0\) of the session "main"/],
  ['kill_session', { session_name: 'main' }, /session "main"/],
  ['kill_server', {}, /server at .+default, with 1 session\b/],
];

describe('confirmation under serve', () => {
  cleansUp();

  for (const kind of [clientKinds[0], clientKinds[2]]) {
    for (const [tool, args, question] of kills) {
      it(`lets ${tool} act only on a yes about that very target, for ${kind}`, async () => {
        const server = startTmux();
        let answer;
        const agent = await server.serve({ kind, title: 'Tester', ask: (params) => answer(params) });
        const accept = { action: 'accept', content: {} };

        for (const action of ['decline', 'cancel']) {
          answer = () => ({ action });
          await agent.fails(tool, args, /said no/);
        }
        const controller = new AbortController();
        answer = () => {
          controller.abort();
          return accept;
        };
        await assert.rejects(agent.raw(tool, args, { signal: controller.signal }));
        await (
          await server.serve({ kind, args: ['--require-confirmation'] })
        ).fails(tool, args, /cannot ask/);
        assert.deepEqual(server.panes(), ['%0']);

        answer = async () => {
          server.tmux('kill-server');
          await waitFor('a new server', () => server.start() === '');
          return accept;
        };
        await agent.fails(tool, args, /target changed/);
        assert.deepEqual(server.panes(), ['%0']);

        let asked;
        answer = ({ message }) => {
          asked = message;
          return accept;
        };
        await agent.call(tool, args);
        assert.match(asked, new RegExp(`^Tester wants to kill the tmux ${question.source}`));
        assert.deepEqual(server.panes(), []);

        await waitFor('a new server', () => server.start() === '');
        await (await server.serve({ kind })).call(tool, args);
        assert.deepEqual(server.panes(), []);
      });
    }
  }

  for (const [what, tool, args, ...change] of [
    [
      'another pane is swapped into the window',
      'kill_window',
      { window_id: '@0' },
      'swap-pane',
      '-s',
      '%1',
      '-t',
      '%0',
    ],
    ['the window gains a pane', 'kill_window', { window_id: '@0' }, 'split-window', '-t', '%0'],
    ['the window is renamed', 'kill_window', { window_id: '@0' }, 'rename-window', '-t', '@0', 'precious'],
    [
      'a window moves into the session',
      'kill_session',
      { session_name: 'main' },
      'link-window',
      '-s',
      '@1',
      '-t',
      'main:7',
    ],
    [
      'another session takes the name',
      'kill_session',
      { session_name: 'main' },
      'rename-session',
      '-t',
      'main',
      'x',
      ';',
      'rename-session',
      '-t',
      'other',
      'main',
    ],
    ['the server gains a session', 'kill_server', {}, 'new-session', '-d'],
  ]) {
    it(`kills nothing if, while the user is asked, ${what}`, async () => {
      const server = startTmux();
      server.tmux('new-session', '-d', '-s', 'other');
      const ask = () => {
        server.tmux(...change);
        return { action: 'accept', content: {} };
      };
      await (await server.serve({ ask })).fails(tool, args, /target changed/);
      assert.ok(['%0', '%1'].every((pane) => server.panes().includes(pane)));
    });
  }

  it('counts an answer only for its own question, and only once', async () => {
    const server = startTmux();
    server.tmux('new-window');
    const child = startCli(['serve', '--tools=kill_pane'], server.env);
    const hand = byHand(child.stdout, child.stdin);
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': '2026-07-28',
      'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
    };
    let id = 0;
    const kill = async (pane_id, requestState?) => {
      const answer = requestState && {
        requestState,
        inputResponses: { confirm: { action: 'accept', content: {} } },
      };
      return (
        await hand.request(++id, 'tools/call', {
          name: 'kill_pane',
          arguments: { pane_id },
          _meta,
          ...answer,
        })
      ).result;
    };
    const { requestState } = await kill('%0');
    for (const [pane, state] of [
      ['%0', 'made up'],
      ['%1', requestState],
      ['%0', requestState],
    ]) {
      assert.equal((await kill(pane, state)).resultType, 'input_required');
    }
    assert.deepEqual(server.panes(), ['%0', '%1']);
  });

  it("finds the caller's own server with no TMUX, and refuses to end what holds the caller", async () => {
    const server = startTmux();
    const path = join(server.folder, 'client.sock');
    const listener = createServer().listen(path);
    afterTest(() => listener.close());
    const relay = join(__dirname, '../support/relay.cjs');
    server.tmux(
      'new-window',
      '-d',
      'env',
      '-i',
      `PATH=${process.env.PATH}`,
      'TMUX_TMPDIR=/nonexistent',
      process.execPath,
      relay,
      path,
      cli,
      'serve',
      '--toolsets=inspect,execute,teardown',
    );
    const [socket] = await once(listener, 'connection');
    const agent = await connectClient(
      socket.on('error', () => undefined),
      socket,
    );
    assert.deepEqual(
      (await agent.call('list_panes')).result.map(({ is_caller }) => is_caller),
      [false, true],
    );
    for (const [tool, args] of [
      ['kill_pane', { pane_id: '%1' }],
      ['respawn_pane', { pane_id: '%1' }],
      ['kill_window', { window_id: '@1' }],
      ...kills.slice(2),
    ]) {
      await agent.fails(tool, args, /you run in/);
    }
    await agent.call('kill_pane', { pane_id: '%0' });
    assert.deepEqual(server.panes(), ['%1']);
  });
});
