import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandLine } from '../../src/system/shells';
import { isCurrentEditor, shared, showSequences, usesEditor, useShell } from '../support/editor';
import { waitFor } from '../support/scratch';
import { fixtureServer } from '../support/shell';
import { Terminal } from '../support/window';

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

  for (const shellPath of ['bash', 'zsh', 'fish', 'sh']) {
    it(`gives output and a true exit code in ${shellPath}, never shown`, async () => {
      const { id: terminal } = await shared.window.terminal({ shellPath, ready: false });
      await waitFor('the terminal', async () => (await agent.call('list_terminals')).terminals.length === 2);
      const long = 'x'.repeat(300);
      for (const [command, code, output] of [
        ['echo one\necho "two!" é\nfalse', 1, 'one\ntwo! é'],
        ['true', 0, ''],
        [`echo ${long}`, 0, long],
        ['sh -c "exit 42"', 42, ''],
      ]) {
        const result = await run(command, { terminal });
        assert.deepEqual([result.exit_code, result.output], [code, output], command);
      }
      const unclosed = await run('echo "unclosed', { terminal });
      assert.ok(unclosed.exit_code > 0, JSON.stringify(unclosed));
      assert.equal((await run('pwd', { terminal, cwd: '/usr' })).output, '/usr');
    });
  }

  for (const [mishap, setUp, leftOver, sign] of [
    ['reports it under another name', `bind '"\\r": "\\C-a: other; \\C-j"'`, '', /other/],
    ['first interrupts what it takes for a half-typed line', 'true', 'true; ', /\^C|^$/],
  ]) {
    it(`follows a command although the editor ${mishap}`, async () => {
      const { window } = shared;
      const { terminal: id } = await run(setUp);
      const elsewhere = await window.terminal();
      const terminal = new Terminal(window, Number(id.slice(1)));
      await window.run(function (api) {
        this.starts = [];
        this.listener?.dispose();
        this.listener = api.window.onDidStartTerminalShellExecution(({ execution }) =>
          this.starts.push(execution.commandLine.value),
        );
      });
      const mishaps = async () =>
        (
          await window.run(function () {
            return this.starts;
          })
        ).filter((line) => sign.test(line)).length;
      for (let round = 0; (await mishaps()) < 2; round++) {
        assert.ok(round < 20, 'the editor made no such mistake');
        await terminal.send(leftOver, false);
        // A command elsewhere gives the echo time to reach the editor. Where it does not, another round follows.
        await run('sleep .2', { terminal: elsewhere.id });
        const { output, exit_code } = await run('sleep .5; echo found; (exit 5)', { terminal: id });
        assert.deepEqual([output, exit_code], ['found', 5]);
      }
    });
  }

  it("starts each command in the caller's folder, and types into nothing but a shell", async () => {
    const { window } = shared;
    assert.deepEqual(
      [(await run('pwd', { cwd: '/usr' })).output, (await run('pwd')).output],
      ['/usr', window.folder],
    );
    await run('sleep 60', { timeout: 0.1 });
    await useShell('cat');
    await agent.fails('run_in_terminal', { command: 'true' }, /not free: it is running cat/);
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
