import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pressOnRow } from '../../scripts/editor/rows';
import { artifacts } from '../../scripts/places';
import { foregroundOf } from '../../src/system/processes/foreground';
import { systemProcesses } from '../../src/system/processes/system';
import {
  connected,
  gate,
  script,
  shared,
  showSequences,
  tell,
  usesEditor,
  useShell,
} from '../support/editor';
import { afterTest, waitFor } from '../support/scratch';
import { startTmux } from '../support/tmux';

describe('the Agents view', () => {
  usesEditor();
  beforeEach(async () => {
    await showSequences();
    await shared.window.showAgents();
  });
  const counter = () => shared.window.counter();
  const launch = async (id, ready) => {
    await shared.window.command('termspan.newAgent', id);
    return connected(ready);
  };

  for (const [id, ready, call, asks] of [
    [
      'claude',
      /for shortcuts/,
      ['Bash', { command: 'touch made; until [ -e go-on ]; do sleep .1; done' }],
      /Do you want to proceed/,
    ],
    ['codex', /OpenAI Codex[^]*scripted/, ['set_session_title', { title: 'Approved' }], /Allow/],
  ]) {
    it(`shows ${id} at its permission prompt in the background, leads there and back, and clears on the answer`, async () => {
      const { window } = shared;
      const [asking, ending] = [gate(call), gate(undefined)];
      const { prompt } = script(asking.step, ending.step);
      const terminal = await launch(id, ready);
      await tell(prompt);
      await window.row(new RegExp(`${prompt}.*working`)).waitFor();
      const mine = await window.terminal();
      await mine.show();
      asking.open();
      await window.row(new RegExp(`${prompt}.*needs you`)).waitFor();
      assert.match(await counter().innerText(), /1 agent needs you/);
      await window.toast(`${prompt}: Needs you`).waitFor();
      await terminal.named(`🔔 ${prompt}`);
      await window.page.screenshot({ path: join(artifacts, `needs-you-${id}.png`) });
      await window.page.keyboard.press('ControlOrMeta+Alt+J');
      await waitFor('its terminal', terminal.isActive);
      await window.shows(asks);
      await window.row(/needs you · (?!unread)/).waitFor();
      await window.page.keyboard.press('End', { delay: 700 });
      await window.page.keyboard.press(id === 'claude' ? '1' : 'Enter');
      await counter().waitFor({ state: 'hidden' });
      writeFileSync(join(window.folder, 'go-on'), '');
      afterTest(() => rmSync(join(window.folder, 'go-on')));
      await window.page.keyboard.press('ControlOrMeta+Shift+Alt+J');
      await waitFor('the way back', mine.isActive);
      ending.open();
      await window.row(/finished · unread/).waitFor();
      await window.toast('Finished.').waitFor();
    });
  }

  it('alerts for the active terminal while the user edits a file, and forks a conversation', async () => {
    const { window } = shared;
    const ending = gate(undefined);
    await launch('claude', /for shortcuts/);
    await tell(script(['set_session_title', { title: 'Trunk' }], ending.step).prompt);
    await window.row(/Trunk.*working/).waitFor();
    writeFileSync(join(window.folder, 'edit.txt'), 'text');
    await window.run(
      (api, path) => void api.window.showTextDocument(api.Uri.file(path)),
      join(window.folder, 'edit.txt'),
    );
    await window.page.locator('.monaco-editor.focused').waitFor();
    await window.page.keyboard.press('End');
    await waitFor('the cursor', () =>
      window.run((api) => api.window.activeTextEditor.selection.start.character),
    );
    ending.open();
    await window.toast('Trunk: Finished').waitFor();
    await window.command('termspan.forkAgent');
    await window.pick('Trunk');
    await window.row(/Fork of Trunk.*ready/).waitFor();
    await window.shows(/Finished/);
  });

  it('resumes a titled conversation from the list, with its title and its tools, and starts a new one afresh', async () => {
    const { window } = shared;
    await window.set('termspan.claude.autoConnect', false);
    const first = await launch('claude', /for shortcuts/);
    await tell(script(['set_session_title', { title: 'Worth keeping' }]).prompt);
    await first.named('✓ Worth keeping');
    assert.equal(await window.toast('Finished').count(), 0);
    await tell('/exit');
    await window.row(/Worth keeping.*exited/).waitFor();
    await first.named('bash');
    await first.with((terminal) => terminal.dispose());
    await window.page.getByText('No agent is running').waitFor();
    await window.command('termspan.resumeAgent');
    await window.pick('Worth keeping');
    const resumed = await connected(/Finished[^]*for shortcuts/);
    await resumed.named('○ Worth keeping');
    await tell(script(['set_session_title', { title: 'Resumed' }]).prompt);
    await resumed.named('✓ Resumed');
    await tell('/clear');
    await resumed.named('○ Claude Code');
  });

  it('lets Claude Code title its tab unasked only when the user has opted in', async () => {
    const { window, editor } = shared;
    const file = join(editor.profile.home, '.claude', 'settings.json');
    const settings = readFileSync(file);
    writeFileSync(file, '{"permissions":{"defaultMode":"default","disableAutoMode":"disable"}}');
    try {
      await launch('claude', /for shortcuts/);
      await tell(script(['set_session_title', { title: 'Asked' }]).prompt);
      await window.row(/needs you/).waitFor();
      await window.shows(/Do you want to proceed/);
      await window.page.keyboard.press('End', { delay: 700 });
      await window.page.keyboard.press('Escape');
      await window.row(/do task.*interrupted/).waitFor();
      await window.set('termspan.allowTitleAndNotify', true);
      const terminal = await launch('claude', /^(?![^]*task)[^]*for shortcuts/);
      await tell(script(['set_session_title', { title: 'Unasked' }]).prompt);
      await terminal.named('✓ Unasked');
    } finally {
      writeFileSync(file, settings);
    }
  });

  it('starts a sibling in a worktree with a three-line prompt, and waits until it is done', async () => {
    const { window } = shared;
    const repository = window.editor.folder('repository');
    const git = (...args) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd: repository,
        env: { PATH: process.env.PATH },
      });
    git('init', '-q');
    git('commit', '-q', '--allow-empty', '-m', 'first');
    const parent = await window.agent();
    await parent.terminal.show();
    await parent.call('set_session_title', { title: 'Parent' });
    const { word, request } = script();
    const prompt = `--help isn't a "flag" ${word}\n\t$(id) \`id\` !! \\n\n-p 日本語`;
    const { terminal, cwd } = await parent.call('start_agent', {
      agent: 'claude',
      prompt,
      cwd: repository,
      worktree: 'side/one',
      title: 'Sibling',
    });
    const { state } = await parent.call('wait_for_terminal', { terminal, timeout: 40 });
    assert.equal(state, 'done');
    assert.ok((await request(0)).conversation.includes(JSON.stringify(prompt).slice(1, -1)));
    assert.ok(existsSync(join(cwd, '.git')) && (await parent.terminal.isActive()));
    await window.row(/Sibling.*finished.*side\/one.*started by Parent/).waitFor();

    const asking = script(['Bash', { command: 'touch other' }]);
    await parent.call('send_to_terminal', { terminal: 'Sibling', text: `one\n${asking.word}\nthree` });
    assert.equal((await parent.call('wait_for_terminal', { terminal })).state, 'needs_you');
    assert.ok((await asking.request(0)).conversation.includes(`one\\n${asking.word}\\nthree`));
    const denied = parent.fails('send_to_terminal', { terminal, key: 'Enter' }, /said no/);
    assert.match(await window.dialog().innerText(), /answer for you in .*Sibling/);
    await Promise.all([denied, window.press('Deny')]);
  });

  it("waits on several siblings, and gives the first one's whole request and then the other's 60 findings", async () => {
    const parent = await shared.window.agent();
    const findings = Array.from(
      { length: 60 },
      (_, n) => `${n + 1}. ${'A finding. '.repeat(40).trim()}`,
    ).join('\n');
    const command = `touch first\n${'# more\n'.repeat(100)}touch last`;
    const gates = [gate(findings), gate(['Bash', { command }])];
    const terminals = [];
    for (const { step } of gates)
      terminals.push(
        (await parent.call('start_agent', { agent: 'claude', prompt: script(step).prompt })).terminal,
      );
    assert.match(
      (await parent.call('wait_for_terminal', { terminals, timeout: 0.2 })).note,
      /None of them stopped/,
    );
    gates[1].open();
    await shared.window.row('touch first').waitFor();
    const asking = await parent.call('wait_for_terminal', { terminals });
    assert.deepEqual([asking.terminal, asking.request], [terminals[1], `Asks to use Bash: ${command}`]);
    gates[0].open();
    const { outcome, answer } = await parent.call('wait_for_terminal', { terminal: terminals[0] });
    assert.deepEqual([outcome, answer], ['finished', findings]);
    await parent.fails('wait_for_terminal', {}, /Give either terminal or terminals/);
  });

  for (const shell of ['bash', 'zsh', 'fish', 'sh']) {
    it(`hands a user-defined agent its prompt whole in ${shell}`, async () => {
      const { window } = shared;
      const file = join(window.editor.profile.root, `prompt-${shell}`);
      await useShell(shell);
      await window.set('termspan.agents', [
        { id: 'mine', command: 'sh', args: ['-c', 'printf %s "$2" >> "$0"', file] },
      ]);
      const prompt = `-x 'a' "b" $(id) \\ !! #\n\n\t{prompt} é`;
      await (await window.agent({}, { shellPath: 'bash' })).call('start_agent', { agent: 'mine', prompt });
      await waitFor('the prompt', () => readFileSync(file, 'utf8') === prompt);
    });
  }

  for (const shell of ['zsh', 'fish', 'sh']) {
    it(`hands over a prompt longer than a tty's line in ${shell}, and the agent holds the foreground`, async () => {
      const { window } = shared;
      const file = join(window.editor.profile.root, `long-prompt-${shell}`);
      await useShell(shell);
      await window.set('termspan.agents', [
        { id: 'mine', command: 'sh', args: ['-c', 'printf %s "$2" > "$0"; exec cat', file] },
      ]);
      const prompt = "it's é ".repeat(1_000).trim();
      const parent = await window.agent({}, { shellPath: 'bash' });
      const { terminal } = await parent.call('start_agent', { agent: 'mine', prompt });
      await waitFor('the prompt', () => readFileSync(file, 'utf8') === prompt);
      await waitFor(
        'the agent',
        async () => (await foregroundOf(systemProcesses(), Number(terminal.slice(1)))).program === 'cat',
      );
      await parent.fails('send_to_terminal', { terminal, text: 'x'.repeat(5_000) }, /reads by lines/);
    });
  }

  it('names a missing agent at once, and starts none unchecked or past the eighth', async () => {
    const { window } = shared;
    const agents = [
      { id: 'gone', title: 'Gone', command: 'no-such-agent' },
      { id: 'wild', command: 'cat', args: ['--yolo'] },
      { id: 'idle', command: 'sh', args: ['-c', 'cat'] },
    ];
    await window.set('termspan.agents', agents);
    await window.command('termspan.newAgent', 'gone');
    await window.toast('Gone is not installed').waitFor();
    const agent = await window.agent();
    await agent.fails('start_agent', { agent: 'gone', prompt: 'x' }, /"no-such-agent" is not on PATH/);
    await agent.fails('start_agent', { agent: 'wild', prompt: 'x' }, /permission checks off/);
    const results = await Promise.all(
      Array.from({ length: 9 }, () => agent.raw('start_agent', { agent: 'idle', prompt: 'x' })),
    );
    assert.equal(results.filter(({ isError }) => isError).length, 1);
  });

  it('starts an agent from its terminal profile', async () => {
    await shared.window.command('workbench.action.terminal.newWithProfile');
    await shared.window.answer('bash', 'Claude Code');
    await (await connected(/for shortcuts/)).named('○ Claude Code');
  });

  it("keeps the user's name, the mute and what waits on a row through a reload", async () => {
    const { window } = shared;
    await window.set('termspan.backgroundOpens', 'wait');
    writeFileSync(join(window.folder, 'later.txt'), '');
    const agent = await window.agent({ title: 'Tester' });
    await (await window.terminal()).show();
    await agent.call('set_session_title', { title: 'Its own' });
    await pressOnRow(window.row('Its own'), 'Rename Agent');
    await window.answer('the agent cannot change', 'My name');
    await pressOnRow(window.row('My name'), 'Mute Agent');
    await window.row('muted').waitFor();
    assert.equal((await agent.call('notify_user', { message: 'Come here' })).delivered, false);
    assert.match((await agent.call('open_in_editor', { path: 'later.txt' })).note, /waits on your row/);
    await window.reload();
    await window.row(/My name.*state unknown · unread · muted · Tester/).waitFor();
    await window.row('Come here').waitFor();
    await counter().waitFor();
    assert.equal((await agent.call('set_session_title', { title: 'Other' })).title, 'My name');
    assert.equal(await window.run((api) => api.window.visibleTextEditors.length), 0);
    await window.row('later.txt').click();
    await window.page.locator('.tab', { hasText: 'later.txt' }).waitFor();
    await window.row('My name').click();
    await waitFor('its terminal', agent.terminal.isActive);
    await counter().waitFor({ state: 'hidden' });
  });

  it('loses no click on a row that is changing', async () => {
    const { window } = shared;
    const [agent, other] = [await window.agent({ title: 'Busy' }), await window.terminal()];
    let going = true;
    afterTest(() => (going = false));
    const changing = (async () => {
      for (let n = 0; going; n++) await agent.call('set_session_title', { title: `Busy ${n}` });
    })();
    await window.row(/Busy \d\d/).waitFor();
    for (let round = 0; round < 5; round++) {
      await other.show();
      const { x, y } = await waitFor('the row', () => window.row('Busy').boundingBox());
      await window.page.mouse.click(x + 50, y + 10);
      await waitFor('its terminal', agent.terminal.isActive, 5_000);
    }
    going = false;
    await changing;
  });

  it('has a row for each agent in one tmux tab, and a click goes to its pane', async () => {
    const { window, editor } = shared;
    const server = startTmux();
    const terminal = await window.terminal();
    await terminal.send(`tmux -S ${server.socket} attach`);
    await waitFor('the client', () => server.tmux('list-clients'));
    for (const title of ['Pane one', 'Pane two']) {
      const { command, client } = await window.puppet();
      server.tmux('new-window', '-e', `HOME=${editor.profile.home}`, command);
      await (await client).call('set_session_title', { title });
    }
    await window.row('Pane two').waitFor();
    await window.row('Pane one').click();
    await waitFor('the pane', () => server.value('main:', 'pane_id') === '%1');
  });
});
