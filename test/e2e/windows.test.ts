import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { clientKinds, connectCli } from '../support/clients';
import { shared, showSequences, usesEditor } from '../support/editor';
import { greet } from '../support/fake-window';
import { waitFor } from '../support/scratch';
import { Window } from '../support/window';

describe('windows', () => {
  usesEditor();

  it('lands each call in its own window, one of them with no folder, and outlives the other', async () => {
    const { window: a, editor } = shared;
    const b = await Window.open(editor, '');
    const [inA, inB] = [await a.agent(), await b.agent()];
    const paths = ['for-a', 'for-b'].map((name) => join(a.folder, name));
    for (const path of paths) writeFileSync(path, '');
    await inB.terminal.show();
    await Promise.all([inA, inB].map((agent, at) => agent.call('open_in_editor', { path: paths[at] })));
    const open = (window) =>
      window.run((api) => api.window.visibleTextEditors.map(({ document }) => document.fileName));
    assert.deepEqual([await open(a), await open(b)], [[paths[0]], [paths[1]]]);
    await inB.call('set_session_title', { title: 'In B' });
    await inB.terminal.named('In B');
    assert.notEqual(await inA.terminal.name(), 'In B');
    await b.reset();
    await b.page.close({ runBeforeUnload: true });
    await waitFor('the window to close', () => b.page.isClosed());
    await inA.terminal.show();
    assert.equal((await inA.call('set_session_title', { title: 'In A' })).state, 'shown');
  });

  it('is found from a terminal with a long TMPDIR in another script', async () => {
    await showSequences();
    const TMPDIR = join(shared.editor.profile.root, '一時'.padEnd(100, 'é'));
    mkdirSync(TMPDIR);
    const terminal = await shared.window.terminal({ env: { TMPDIR } });
    await terminal.send('termspan title Found; cat');
    await terminal.named('Found');
  });

  it('keeps three clients, their titles and their terminals through a reload', async () => {
    const { window } = shared;
    await showSequences();
    const agents = [];
    for (const kind of clientKinds) agents.push(await window.agent({ kind }));
    await agents[0].terminal.show();
    const tools = await Promise.all(agents.map((agent) => agent.tools()));
    await Promise.all(agents.map((agent, at) => agent.call('set_session_title', { title: `Kept ${at}` })));
    await window.reload();
    for (const [at, agent] of agents.entries()) {
      await agent.terminal.named(`Kept ${at}`);
      await waitFor('list_changed', agent.changes);
      assert.deepEqual(await agent.tools(), tools[at]);
      assert.equal((await agent.call('set_session_title', { title: `After ${at}` })).state, 'shown');
    }
    await window.page.locator('.terminal-tabs-entry', { hasText: 'After 2' }).waitFor();
    assert.equal(await window.page.locator('.terminal-tabs-entry .codicon-warning').count(), 0);
  });

  it('gives a client outside the terminals the identity error, or with --window the validation error', async () => {
    const env = { TERMSPAN_RUNTIME_DIR: shared.editor.profile.runtime };
    await (
      await connectCli(['mcp'], env)
    ).fails('set_session_title', { title: 'x' }, /cannot tell which terminal/);
    const attached = await connectCli(['mcp', '--window', 'project'], env);
    await attached.fails('set_session_title', { title: ['x'] }, /Invalid arguments/);
    await attached.fails('set_session_title', { title: 'x' }, /cannot tell which terminal/);
  });

  it("drops a hello with a terminal's pid, and shields an agent from bad clients", async () => {
    const agent = await shared.window.agent();
    const endpoint = shared.window.endpoint();
    const liar = await greet(endpoint, { pid: agent.terminal.pid });
    assert.match(liar.welcome.error, /kernel/);
    const [oversize, malformed, flooder] = await Promise.all([1, 2, 3].map(() => greet(endpoint)));
    oversize.send('x'.repeat(10_000_000));
    malformed.send('{"jsonrpc":');
    await flooder.initialize();
    flooder.socket.pause();
    for (let id = 0; id < 50_000; id++) flooder.send({ jsonrpc: '2.0', id, method: 'tools/list' });
    await Promise.all([liar, oversize, malformed].map((peer) => peer.dropped()));
    assert.ok((await agent.tools()).includes('notify_user'));
  });
});
