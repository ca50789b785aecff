import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { systemProcesses } from '../../src/system/processes/system';
import { commandLine } from '../../src/system/shells';
import { script, shared, showSequences, usesEditor } from '../support/editor';
import { afterTest, waitFor } from '../support/scratch';
import { startTmux } from '../support/tmux';
import { Window } from '../support/window';

describe('tmux in the editor', () => {
  usesEditor();
  let server;
  beforeEach(() => (server = startTmux()));

  const attach = async (window = shared.window) => {
    const terminal = await window.terminal();
    await terminal.send(`tmux -S ${server.socket} attach -d`);
    await waitFor('the client', async () => {
      const pids = server.tmux('list-clients', '-F', '#{client_pid}').split('\n');
      return pids.length === 1 && (await systemProcesses().get(Number(pids[0])))?.parent === terminal.pid;
    });
    return terminal;
  };

  /** An agent in a new pane %1, attached in a tab. */
  async function agentInPane() {
    const terminal = await attach();
    const { command, client } = await shared.window.puppet({ title: 'Tester' });
    const { home } = shared.editor.profile;
    server.tmux('new-window', '-e', `HOME=${home}`, command);
    const agent = await client;
    await agent.tools();
    return { ...agent, terminal };
  }

  it('titles the pane and the tab that it is attached in now, in any window', async () => {
    await showSequences();
    const agent = await agentInPane();
    await agent.call('set_session_title', { title: 'In #S pane' });
    await agent.terminal.named('In #S pane');
    assert.equal(server.value('%1', 'pane_title'), 'In #S pane');
    const second = await attach();
    await second.named('In #S pane');
    await agent.terminal.named('bash');
    server.tmux('detach-client', '-s', 'main');
    await agent.fails('set_session_title', { title: 'Detached' }, /cannot tell which terminal/);
    const other = await Window.open(shared.editor, 'other');
    const third = await attach(other);
    await agent.call('set_session_title', { title: 'Moved' });
    await third.named('Moved');
    assert.notEqual(await second.name(), 'Moved');
    await other.reset();
    await other.page.close({ runBeforeUnload: true });
  });

  it('asks in a dialog, where Enter, Space and Escape kill nothing and a click on Kill does', async () => {
    const { window } = shared;
    await showSequences();
    await window.set('termspan.toolsets', ['manage', 'teardown']);
    const agent = await agentInPane();
    await agent.call('set_session_title', { title: 'Cleaner' });
    for (const key of ['Enter', 'Space', 'Escape']) {
      const refused = agent.fails('kill_pane', { pane_id: '%0' }, /said no/);
      assert.match(
        await window.dialog().innerText(),
        /Tester, in the tab "Cleaner", wants to kill the tmux pane %0, running "bash"/,
      );
      await window.page.screenshot({ path: join(artifacts, 'dialog.png') });
      await window.page.keyboard.press(key);
      await refused;
      await window.dialog().waitFor({ state: 'hidden' });
    }
    const controller = new AbortController();
    const cancelled = agent.raw('kill_pane', { pane_id: '%0' }, { signal: controller.signal });
    await window.dialog().waitFor();
    controller.abort();
    await assert.rejects(cancelled);
    await agent.tools();
    await window.press('Kill');
    const replaced = agent.fails('kill_pane', { pane_id: '%0' }, /target changed/);
    await window.dialog().waitFor();
    server.tmux('respawn-pane', '-k', '-t', '%0');
    await window.press('Kill');
    await replaced;
    await window.toast('but the target had changed').waitFor();
    await agent.fails('kill_server', {}, /you run in/);
    assert.deepEqual(server.panes(), ['%0', '%1']);
    await Promise.all([agent.call('kill_window', { window_id: '@0' }), window.press('Kill')]);
    assert.deepEqual(server.panes(), ['%1']);
  });

  it('destroys nothing when its dialog comes up in the middle of typing', async () => {
    const { window } = shared;
    await window.set('termspan.includeTools', ['kill_pane']);
    const agent = await agentInPane();
    await (await window.terminal()).show();
    const refused = agent.fails('kill_pane', { pane_id: '%0' }, /said no/);
    await waitFor(
      'the dialog',
      async () => (await window.page.keyboard.type('kill'), window.dialog().count()),
    );
    await window.page.keyboard.type('yes\n');
    await refused;
    assert.deepEqual(server.panes(), ['%0', '%1']);
  });

  it('shows the same dialog for a kill from the command line', async () => {
    const { window } = shared;
    await window.set('termspan.includeTools', ['kill_session']);
    const agent = await agentInPane();
    server.tmux('new-session', '-d', '-s', 'doomed');
    await server.shows(/prompt>/, 'doomed:');
    const kept = agent.fails('kill_session', { session_name: 'doomed' }, /said no/);
    const fromMcp = await window.dialog().innerText();
    await Promise.all([kept, window.press('Keep')]);
    await window.dialog().waitFor({ state: 'hidden' });
    const { home } = shared.editor.profile;
    const command = `TERMSPAN_RUNTIME_DIR= HOME='${home}' '${home}/.termspan/bin/termspan' tools/call kill_session session_name=doomed --server editor`;
    const killed = agent.call('run_command', { pane_id: '%0', command });
    const fromCli = await window.dialog().innerText();
    assert.match(fromCli, /Termspan, in the tab .* wants to kill the tmux session "doomed"/);
    const question = (text) => text.replace(/.*wants to/, '');
    assert.equal(question(fromCli), question(fromMcp));
    await window.press('Kill');
    assert.deepEqual([(await killed).output, server.panes()], [['Session killed: doomed'], ['%0', '%1']]);
  });

  it('asks before execute tools when told to: deny, once, or for this agent', async () => {
    const { window } = shared;
    await window.set('termspan.confirmExecute', true);
    await window.set('termspan.confirmExecute', false, 2);
    const agent = await agentInPane();
    const args = { pane_id: '%0', command: 'echo [x](command:a)' };
    const denied = agent.fails('run_command', args, /said no/);
    assert.match(await window.dialog().innerText(), /command: echo \[x\]\u2060?\(command:a\)/);
    await Promise.all([denied, window.press('Deny')]);
    for (const [tool, sent] of [
      ['send_keys', { session_name: 'main', keys: 'exit' }],
      [
        'send_keys_batch',
        {
          operations: [
            { session_name: 'main', keys: 'exit' },
            { pane_id: '%9', keys: 'x' },
          ],
        },
      ],
    ]) {
      server.tmux('select-window', '-t', '@0');
      const moved = agent.fails(tool, sent, /target changed/);
      await window.dialog().getByText(`${tool} in the tmux pane %0, running "bash"`).waitFor();
      server.tmux('select-window', '-t', '@1');
      await Promise.all([moved, window.press('Allow Once')]);
    }
    for (const button of ['Allow Once', 'Allow for This Agent'])
      await Promise.all([agent.call('run_command', args), window.press(button)]);
    assert.deepEqual((await agent.call('run_command', { pane_id: '%0', command: 'echo free' })).output, [
      'free',
    ]);
  });

  it("asks before keys answer an agent's prompt", async () => {
    const { window } = shared;
    await window.showAgents();
    // The server is started from the editor's terminal, for its variables.
    const socket = join(shared.editor.profile.root, 'keys.sock');
    afterTest(() => spawnSync('tmux', ['-S', socket, 'kill-server']));
    const { command, client } = await window.puppet({ title: 'Tester' });
    const claude = `claude '${script(['Bash', { command: 'touch approved' }]).prompt}'`;
    const words = ['tmux', '-S', socket, '-f', '/dev/null', 'new', claude, ';', 'neww', '-d', command];
    await (await window.terminal()).send(commandLine('bash', words));
    const agent = await client;
    await window.row('needs you').waitFor();
    const approved = () => existsSync(join(window.folder, 'approved'));
    const keys = { pane_id: '%0', keys: 'Enter', enter: false };
    const denied = agent.fails('send_keys', keys, /said no/);
    assert.match(await window.dialog().innerText(), /answer for you in the tmux pane %0/);
    await Promise.all([denied, window.press('Deny')]);
    assert.ok(!approved());
    await Promise.all([agent.call('send_keys', keys), window.press('Send')]);
    await waitFor('the approved command', approved);
  });

  it('gives one clear error when its helper is killed mid-call, and goes on', async () => {
    const agent = await agentInPane();
    const waiters = async () =>
      (await systemProcesses().named(/^tmux/)).filter(
        ({ argv }) => argv.includes('wait-for') && argv.includes(server.socket),
      );
    const failed = agent.fails('wait_for_channel', { channel: 'x' }, /helper process ended/);
    process.kill((await waitFor('the waiter', async () => (await waiters())[0])).parent, 'SIGKILL');
    await failed;
    await waitFor('the waiter to go', async () => (await waiters()).length === 0);
    assert.equal((await agent.call('list_sessions')).result.length, 1);
  });

  it('drops the tools when they are turned off, or tmux is not there', async () => {
    const agent = await shared.window.agent();
    assert.ok((await agent.tools()).includes('list_panes'));
    await shared.window.set('termspan.tmux.path', '/no/tmux');
    await agent.fails('list_panes', {}, /was not found/);
    await shared.window.set('termspan.tmux.enabled', false);
    await agent.fails('list_panes', {}, /termspan.tmux.enabled/);
    assert.ok(!(await agent.tools()).includes('list_panes'));
    assert.deepEqual((await agent.client.listPrompts()).prompts, []);
  });
});
