import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { systemProcesses } from '../../src/system/processes/system';
import { commandLine } from '../../src/system/shells';
import { isCurrentEditor, shared, showSequences, usesEditor, useShell } from '../support/editor';
import { waitFor } from '../support/scratch';
import { fixtureServer } from '../support/shell';
import { shells } from '../support/shells';

describe('terminal tools', () => {
  usesEditor();
  let agent;
  beforeEach(async () => {
    agent = await shared.window.agent();
    await agent.terminal.show();
  });
  const run = (command, more = {}) => agent.call('run_in_terminal', { command, ...more });

  it("reads the user's failing build: its command, clean output and exit code", async () => {
    const user = await shared.window.terminal();
    const build = `sh -c 'sleep .3; printf "10%%\\r100%%\\n\\033[31merror\\033[0m: no\\n"; exit 2'`;
    await user.send(build);
    const { commands } = await waitFor('the build', async () => {
      const reading = await agent.call('read_terminal', { terminal: user.id });
      return reading.commands[0]?.running === false && reading;
    });
    assert.deepEqual(commands, [{ command: build, exit_code: 2, running: false, output: '100%\nerror: no' }]);
    const { terminals } = await agent.call('list_terminals');
    assert.deepEqual(
      terminals.map(({ id, self, busy, cwd }) => [id, self, busy, cwd]),
      [
        [agent.terminal.id, true, true, shared.window.folder],
        [user.id, false, false, shared.window.folder],
      ],
    );
    await shared.window.set('termspan.recordTerminals', false);
    const off = await agent.call('read_terminal', { terminal: user.id });
    assert.deepEqual([off.commands, /Recording is off/.test(off.note)], [[], true]);
    assert.equal((await run('echo still')).output, 'still');
  });

  it('starts a dev server, waits for it, reads what is new, stops it and closes it after the dialog', async () => {
    const { window } = shared;
    await window.set('termspan.toolsets', ['inspect', 'execute', 'teardown']);
    const { terminal, running } = await run(
      'sh -c \'sleep .5; echo ready; while read x; do echo "got $x"; done\'',
      { timeout: 0.1 },
    );
    const ready = await agent.call('wait_for_terminal', { terminal, text: 'ready' });
    assert.deepEqual([running, ready.matched, ready.running, ready.output], [true, true, true, 'ready']);
    await agent.fails('run_in_terminal', { terminal, command: 'true' }, /not free: it is running/);
    await agent.call('send_to_terminal', { terminal, text: 'ping' });
    await agent.call('wait_for_terminal', { terminal, text: 'got ping', since: ready.cursor });
    assert.equal(
      (await agent.call('read_terminal', { terminal, since: ready.cursor })).commands[0].output,
      'ping\ngot ping',
    );
    await agent.call('send_to_terminal', { terminal, key: 'C-c' });
    const stopped = await agent.call('wait_for_terminal', { terminal });
    assert.deepEqual([stopped.running, stopped.exit_code], [false, 130]);
    for (const tool of ['close_terminal', 'send_to_terminal'])
      await agent.fails(
        tool,
        { terminal: agent.terminal.id, ...(tool === 'send_to_terminal' && { text: 'x' }) },
        /your own/,
      );
    const kept = agent.fails('close_terminal', { terminal }, /said no/);
    await window.dialog().waitFor();
    await Promise.all([kept, window.page.keyboard.press('Enter')]);
    await Promise.all([agent.call('close_terminal', { terminal }), window.press('Close Terminal')]);
    assert.equal((await agent.call('list_terminals')).terminals.length, 1);
  });

  it('loses no output of 50 fast commands, and never gives two calls one terminal', async () => {
    const used = new Set();
    for (let n = 0; n < 50; n++) {
      const { output, exit_code, terminal } = await run(`echo line ${n}`);
      assert.deepEqual([output, exit_code], [`line ${n}`, 0]);
      used.add(terminal);
    }
    const began = Date.now();
    const three = await Promise.all([1, 2, 3].map((n) => run(`sleep 5; echo ${n}; false`)));
    assert.deepEqual(
      three.map(({ output, exit_code }) => [output, exit_code]),
      [
        ['1', 1],
        ['2', 1],
        ['3', 1],
      ],
    );
    assert.ok(Date.now() - began >= 5_000, 'they ended early');
    assert.deepEqual([used.size, new Set(three.map(({ terminal }) => terminal)).size], [1, 3]);
    assert.ok(await agent.terminal.isActive());
  });

  for (const [name, { path }] of Object.entries(shells)) {
    it(`gives output and a true exit code in a named terminal of ${name}, never shown`, async () => {
      const { id: terminal } = await shared.window.terminal({ shellPath: path(), ready: false });
      await waitFor('the terminal', async () => (await agent.call('list_terminals')).terminals.length === 2);
      const long = 'x'.repeat(300);
      for (const [command, code, output] of [
        ['echo one\necho "two! é"\nfalse', 1, 'one\ntwo! é'],
        ['true', 0, ''],
        [`echo ${long}`, 0, long],
        ['sh -c "exit 42"', 42, ''],
      ]) {
        const result = await run(command, { terminal });
        assert.deepEqual([result.exit_code, result.output], [code, output], command);
      }
      const unclosed = await run('echo "unclosed', { terminal });
      assert.ok(unclosed.exit_code > 0, JSON.stringify(unclosed));
      assert.equal((await run('sh -c pwd', { terminal, cwd: '/usr' })).output, '/usr');
    });
  }

  it('shows the command in its tab, and names the tab after it', async () => {
    const { window } = shared;
    await showSequences();
    const tab = window.terminalOf((await run('echo one\nsleep 60', { timeout: 0.1 })).terminal);
    await tab.named('Run: echo one sleep 60');
    // The title comes before the command, and a Ctrl-C can get lost while a shell starts a program.
    await waitFor('sleep to run', async () => {
      const processes = systemProcesses();
      const chains = (await processes.named(/^sleep$/)).map(({ pid }) => processes.ancestry(pid));
      return (await Promise.all(chains)).flat().some(({ pid }) => pid === tab.pid);
    });
    await agent.call('send_to_terminal', { terminal: tab.id, key: 'C-c' });
    assert.equal((await agent.call('wait_for_terminal', { terminal: tab.id })).exit_code, 130);
    assert.equal((await run('ls -d /usr /etc')).terminal, tab.id);
    await tab.named('Run: ls -d /usr /etc');
    await tab.show();
    await window.shows(/^ls -d \/usr \/etc\n[^]*\/etc +\/usr/m);
    await window.page.screenshot({ path: join(artifacts, 'run-in-terminal.png') });
  });

  it("keeps the command's name on its tab when a shell comes back to the foreground", async () => {
    await showSequences();
    // The editor drops a title when it sees that change, which it looks for five times a second.
    const { terminal } = await run("bash --norc -ic 'sleep 1; read -t 1; echo back; read'", { timeout: 0.1 });
    await agent.call('wait_for_terminal', { terminal, text: 'back' });
    await shared.window.terminalOf(terminal).named(/^Run: bash --norc/);
  });

  it('says that ssh-keygen waits for a passphrase, calls the user, and goes on once they have typed it', async () => {
    const { window } = shared;
    await showSequences();
    const asked = await run(`ssh-keygen -q -t ed25519 -f ${window.editor.profile.root}/key`);
    assert.deepEqual([asked.waiting_for_input, asked.running], [true, true]);
    await window.toast(/ssh-keygen.*asks for a password/).waitFor();
    const terminal = window.terminalOf(asked.terminal);
    await terminal.named(/^🔔 Run: ssh-keygen/);
    await window.page.screenshot({ path: join(artifacts, 'password.png') });
    await terminal.show();
    await terminal.named(/^Run: ssh-keygen/);
    await window.page.keyboard.press('Enter');
    await window.shows(/again/);
    await window.page.keyboard.press('Enter');
    await waitFor(
      'its end',
      async () => (await agent.call('wait_for_terminal', { terminal: asked.terminal })).exit_code === 0,
    );
  });

  it('names a tab after its latest command, with and after a call that the user has missed', async () => {
    await showSequences();
    const { terminal } = await run('read -s -p "Password: "');
    const tab = shared.window.terminalOf(terminal);
    await tab.named(/^🔔 Run: read/);
    await agent.call('send_to_terminal', { terminal, key: 'C-c' });
    await waitFor('its end', async () => !(await agent.call('wait_for_terminal', { terminal })).running);
    assert.equal((await run('echo next')).terminal, terminal);
    await tab.named('🔔 Run: echo next');
    await tab.show();
    await tab.named('Run: echo next');
  });

  for (const signal of ['SIGHUP', 'SIGKILL']) {
    it(`gives no exit code when the shell gets ${signal}`, async () => {
      const { terminal } = await run('true');
      const running = run('echo up; sleep 60');
      await agent.call('wait_for_terminal', { terminal, text: 'up' });
      await waitFor(
        'the command',
        async () => (await agent.call('read_terminal', { terminal })).commands[1]?.output,
      );
      process.kill(Number(terminal.slice(1)), signal);
      assert.deepEqual([(await running).running, (await running).exit_code], [false, null]);
    });
  }

  it('has the code and the output of commands that outlast a reload, in every shell, and leaves no file', async () => {
    const { window } = shared;
    const gate = join(window.editor.profile.root, 'after-reload');
    const ids = [];
    for (const { path } of Object.values(shells))
      ids.push((await window.terminal({ shellPath: path(), ready: false })).id);
    await waitFor(
      'the terminals',
      async () => (await agent.call('list_terminals')).terminals.length > ids.length,
    );
    for (const terminal of ids) {
      await run(
        `sh -c 'echo before; until [ -e ${gate} ]; do echo tick; sleep .2; done; echo after; exit 6'`,
        { terminal, timeout: 0.1 },
      );
      await agent.call('wait_for_terminal', { terminal, text: 'tick' });
    }
    await window.reload();
    await waitFor(
      'the terminals',
      async () => (await agent.call('list_terminals')).terminals.length > ids.length,
    );
    for (const terminal of ids) {
      const { cursor: since } = await agent.call('read_terminal', { terminal });
      const ticked = await agent.call('wait_for_terminal', { terminal, text: 'tick', since });
      assert.ok(ticked.matched, `${Object.keys(shells)[ids.indexOf(terminal)]}: ${JSON.stringify(ticked)}`);
    }
    writeFileSync(gate, '');
    for (const terminal of ids) {
      const { exit_code, output } = await agent.call('wait_for_terminal', { terminal });
      assert.deepEqual([exit_code, output.replace(/(tick\n)+/, '')], [6, 'before\nafter']);
    }
    await waitFor('no file', () => readdirSync(join(window.editor.profile.runtime, 'runs')).length === 0);
  });

  it('closes the terminals of 12 agents that have gone, except one that the user has used', async () => {
    const { window } = shared;
    const count = () => window.run((api) => api.window.terminals.length);
    const others = [];
    for (let n = 0; n < 12; n++) {
      const other = await window.agent();
      others.push({ ...other, ran: await other.call('run_in_terminal', { command: 'true' }) });
    }
    const used = window.terminalOf(others[0].ran.terminal);
    await used.show();
    await agent.terminal.show();
    assert.equal(await count(), 25);
    for (const { terminal } of others) await terminal.with((it) => it.dispose());
    await waitFor('their terminals to close', async () => (await count()) === 2);
    assert.ok(await used.name());
  });

  it("keeps a server's output when recording is turned off while it runs", async () => {
    const { terminal } = await run('while read line; do echo "got $line"; done', { timeout: 0.1 });
    await shared.window.set('termspan.recordTerminals', false);
    await agent.call('send_to_terminal', { terminal, text: 'ping' });
    assert.equal((await agent.call('wait_for_terminal', { terminal, text: 'got ping' })).matched, true);
  });

  it("starts each command in the caller's folder, and types into nothing but a shell", async () => {
    const { window } = shared;
    assert.deepEqual(
      [(await run('pwd', { cwd: '/usr' })).output, (await run('pwd')).output],
      ['/usr', window.folder],
    );
    await run('sleep 60', { timeout: 0.1 });
    await useShell('cat');
    const { output, note } = await run('echo direct');
    assert.deepEqual([output, /no start-up file/.test(note)], ['direct', true]);
  });

  it('keeps the tail of a flood, and invents no end', async () => {
    const flood = await run('seq 1 300000');
    assert.deepEqual(
      [flood.output.split('\n').length, flood.output.slice(-6), /left out/.test(flood.note)],
      [2_000, '300000', true],
    );
    const endless = await run('echo so far; exec sh', { timeout: 1.5 });
    assert.deepEqual([endless.running, endless.exit_code], [true, null]);
    const later = await agent.call('wait_for_terminal', { terminal: endless.terminal, text: 'so far' });
    assert.deepEqual([later.matched, later.running], [true, true]);
    const closed = await run('sleep 1; exit 3');
    assert.deepEqual([closed.running, closed.exit_code], [false, 3]);
  });

  it('spares a running program and a half-typed line, after a reload too', async () => {
    const { window } = shared;
    const [busy, typed] = [await window.terminal(), await window.terminal()];
    await busy.send('sleep 600');
    await waitFor('the command', async () =>
      (await agent.call('list_terminals')).terminals.some(({ command }) => command === 'sleep 600'),
    );
    await typed.show();
    await window.page.keyboard.type('echo half');
    await agent.terminal.show();
    const spared = async () => {
      await agent.fails('run_in_terminal', { terminal: busy.id, command: 'true' }, /running sleep 600/);
      await agent.fails('run_in_terminal', { terminal: typed.id, command: 'true' }, /user may be typing/);
      await agent.fails('run_in_terminal', { terminal: agent.terminal.id, command: 'true' }, /your own/);
      assert.equal((await run('echo fine')).output, 'fine');
    };
    await spared();
    await window.reload();
    await waitFor('all terminals', async () => (await agent.call('list_terminals')).terminals.length === 4);
    await spared();
    assert.match((await agent.call('read_terminal', { terminal: busy.id })).note, /reloaded/);
    assert.equal((await agent.call('wait_for_terminal', { terminal: busy.id, timeout: 0.2 })).running, true);
  });

  it('serves scripts, with or without a tty, under the same policy', async () => {
    const { window } = shared;
    await showSequences();
    writeFileSync(join(window.folder, 's.txt'), 'a\nb\n');
    writeFileSync(
      join(window.folder, 's.svg'),
      '<svg xmlns="http://www.w3.org/2000/svg" width="5" height="5"/>',
    );
    const { terminal, exit_code } = await run(
      'termspan title "Build 1" </dev/null 2>&1 | cat && termspan notify built && termspan open s.txt:2 && termspan image s.svg',
    );
    assert.equal(exit_code, 0);
    await window.toast('Build 1: built').waitFor();
    for (const name of ['s.txt', 's.svg']) await window.page.locator('.tab', { hasText: name }).waitFor();
    const user = await window.terminal();
    await user.send('setsid -w termspan title No tty </dev/null >/dev/null 2>&1');
    await user.named('No tty');
    await window.set('termspan.excludeTools', ['notify_user']);
    const refused = await run('termspan notify x', { terminal });
    assert.deepEqual([refused.exit_code, /Choose Tools/.test(refused.output)], [1, true]);
  });

  it("asks a server's question in a dialog that names it, for a command with no tty", async () => {
    const { window } = shared;
    const asked = run(
      `termspan tools/call ask --server fixture -- ${commandLine('bash', fixtureServer)} 2>&1 | cat`,
    );
    assert.match(
      await window.dialog().innerText(),
      /The MCP server "fixture".*wants to ask you something[^]*How old\?/,
    );
    await window.press('Answer');
    for (const [label, text] of [
      ['age', '42'],
      ['nick', 'Kim'],
    ]) {
      await window.answer(new RegExp(`${label} \\(Press`), text);
    }
    assert.deepEqual(JSON.parse((await asked).output).content, { age: 42, nick: 'Kim' });
  });

  it("offers itself to the editor's own chat, or registers nothing in an editor without that API", async () => {
    const { window } = shared;
    if (!(await isCurrentEditor())) {
      assert.equal(await window.run((api) => typeof api.lm.registerMcpServerDefinitionProvider), 'undefined');
      return;
    }
    await window.set('chat.disableAIFeatures', false);
    await window.command('workbench.mcp.listServer');
    await window.page
      .locator('.quick-input-widget .monaco-list-row', { hasText: 'Termspan' })
      .first()
      .waitFor();
  });
});
