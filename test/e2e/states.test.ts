import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { builtInAgent } from '../../src/agents/registry';
import { manners } from '../support/agents';
import {
  answerPrompt,
  connected,
  dismissSetUp,
  gate,
  script,
  shared,
  showSequences,
  tell,
  usesOwnEditor,
} from '../support/editor';
import { afterTest, scratchFolder, waitFor } from '../support/scratch';
import { privateTmux } from '../support/tmux';

const { claude, codex } = manners;

describe("real agents' states, as people run them with no Set Up", () => {
  // These tests leave the panel maximised and Codex's daemon running.
  usesOwnEditor();
  before(() => dismissSetUp(shared.window));
  beforeEach(async () => {
    await showSequences();
    await shared.window.showAgents();
  });
  const row = (state, label = '.*') => shared.window.rowIn(state, label).waitFor();
  const press = (key) => shared.window.page.keyboard.press(key);

  async function type(command, { ready }, options = {}) {
    const { window } = shared;
    const terminal = await window.terminal(options);
    await terminal.show();
    await window.maximisePanel();
    await terminal.send(command);
    await window.shows(ready);
    return terminal;
  }

  /** Starts a turn, which goes on with `step` once the returned function is called. */
  async function beginTurn(step?) {
    const next = gate(step);
    const { prompt, request } = script(next.step);
    afterTest(next.open);
    await tell(prompt);
    await request(0);
    await row('working');
    return next.open;
  }

  function executable(name, text) {
    const file = join(scratchFolder(), name);
    writeFileSync(file, text, { mode: 0o755 });
    return file;
  }

  for (const [how, command] of Object.entries({
    'typed plainly': () => 'codex',
    'in tmux': () => `${privateTmux().command} new-session 'codex --no-daemon; bash'`,
    'under a wrapper script': () => executable('work', '#!/bin/sh\ncodex --no-daemon "$@"\necho Bye\n'),
    'with its own title format': () => `codex --no-daemon -c 'tui.terminal_title=["model"]'`,
    'with no animations': () => 'codex --no-daemon -c tui.animations=false',
    'in tmux with no animations': () =>
      `${privateTmux().command} new-session 'codex --no-daemon -c tui.animations=false; bash'`,
    'with app-server among its arguments': () => {
      mkdirSync(join(shared.window.folder, 'app-server'), { recursive: true });
      return 'codex --no-daemon -c tui.theme=app-server --add-dir app-server';
    },
  })) {
    it(`follow Codex ${how}`, async () => {
      const terminal = await type(command(), codex);
      await row('ready', 'Codex');
      (await beginTurn(codex.shell('touch asked')))();
      await row('needs you');
      await row('needs you.* Asks .*touch asked');
      await terminal.named(/^🔔 do task/);
      await answerPrompt(codex.asks, 'Enter');
      await row('finished');
    });
  }

  it('follow Codex through a reload', async () => {
    await type('codex --no-daemon', codex);
    const ask = await beginTurn(codex.shell('touch asked'));
    await shared.window.reload();
    await row('working');
    ask();
    await row('needs you');
    await shared.window.reload();
    await row('needs you');
    await (await shared.window.activeTerminal()).show();
    await answerPrompt(codex.asks, 'Enter');
    await row('finished');
  });

  it('keep Claude Code working while its subagent runs', async () => {
    await type('claude', claude);
    const working = gate();
    afterTest(working.open);
    const inner = script(working.step);
    const task = { description: 'Helper', prompt: inner.prompt, run_in_background: true };
    const outer = script(['Agent', { ...task, subagent_type: 'general-purpose' }], 'Left it running.');
    // The subagent's word is in the main conversation too, where it must not count.
    shared.model.scripts.set(inner.word, [
      (conversation) => (conversation.includes(outer.word) ? undefined : working.step()),
      'Left it running.',
    ]);
    await tell(outer.prompt);
    await shared.window.shows(/Left it running/);
    const terminal = await shared.window.activeTerminal();
    assert.equal(await terminal.samples(`◐ ${outer.prompt}`), 100);
    working.open();
    await row('finished');
  });

  it('show Esc while a background shell of Claude Code runs, with its folder elsewhere', async () => {
    const { home } = shared.editor.profile;
    const folder = scratchFolder();
    copyFileSync(join(home, '.claude.json'), join(folder, '.claude.json'));
    copyFileSync(join(home, '.claude/settings.json'), join(folder, 'settings.json'));
    await type(`CLAUDE_CONFIG_DIR=${folder} claude --allowedTools=Bash`, claude);
    const { prompt, request } = script(
      ['Bash', { command: 'sleep 60', run_in_background: true }],
      gate().step,
    );
    await tell(prompt);
    await request(1);
    await row('working');
    await press('Escape');
    await row('interrupted');
  });

  it("show Claude Code's own worktree and its own name, and why its state changed", async () => {
    const { window, editor } = shared;
    const cwd = editor.folder('repository');
    for (const args of [
      ['init', '-q'],
      ['commit', '-q', '--allow-empty', '-m', 'first'],
    ])
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], {
        cwd,
        env: { PATH: process.env.PATH },
      });
    const terminal = await type('claude --worktree spike --name "By flag"', claude, { cwd });
    await window.row(/By flag.*ready.*spike @ worktree-spike/).waitFor();
    await tell('/rename By command');
    await terminal.named('○ By command');
    (await beginTurn())();
    await row('finished', 'By command');

    await window.row('By command').click({ button: 'right' });
    await window.page.getByRole('menuitem', { name: 'Show State Changes' }).click({ delay: 200 });
    const changes = window.picker('State Changes of By command');
    assert.match(await changes.innerText(), /finished[^]*By \w+: [^]*working[^]*ready/);
    await window.page.screenshot({ path: join(artifacts, 'state-changes.png'), animations: 'disabled' });
    assert.match(window.log(), new RegExp(`claude in ${terminal.id}: working → finished, by \\w+: `));
  });

  it('show an agent that Ctrl-Z has stopped, until it goes on', async () => {
    const terminal = await type('claude', claude);
    await row('ready');
    await press('Control+Z');
    await row('suspended');
    await terminal.named('bash');
    await terminal.send('fg');
    await row('ready');
    await terminal.named('○ Claude Code');
  });

  it('come back when tmux is attached again, and a tab shows the agent that needs the user', async () => {
    const { window } = shared;
    const { tmux, command } = privateTmux();
    const terminal = await type(`${command} new-session claude`, claude);
    await connected(claude.ready);
    await tell(script(['set_session_title', { title: 'By Claude' }]).prompt);
    await terminal.named('✓ By Claude');
    tmux('detach-client', '-s', '0');
    await window.row(/By Claude.*finished.*detached/).waitFor();
    await terminal.named('bash');
    await terminal.send(`${command} attach`);
    await row('finished', 'By Claude');
    await terminal.named('✓ By Claude');

    tmux('new-window', '-c', window.folder, 'codex --no-daemon');
    await window.shows(codex.ready);
    await row('ready', 'Codex');
    (await beginTurn(codex.shell('touch asked')))();
    await terminal.named(/^🔔 do task\w+$/);
    await answerPrompt(codex.asks, 'Escape');
    await row('interrupted');
    await terminal.named(/^■ do task\w+$/);
    tmux('kill-window');
    await terminal.named('✓ By Claude');
  });

  it('leave no row of 50 agents that come and go in tmux panes', async () => {
    const { window } = shared;
    const { tmux, command } = privateTmux();
    const program = executable('small-agent', '#!/bin/sh\nread line\n');
    await window.set('termspan.agents', [{ id: 'small', command: program }]);
    await type(`${command} new-session`, { ready: /0:bash/ });
    const panes = Array.from({ length: 50 }, () => tmux('new-window', '-dPF', '#{pane_id}', program).trim());
    // The size of the list would also count an offer to restore an earlier test's agent.
    const last = window.page.locator('.part.sidebar [aria-posinset="50"]', { hasText: 'small' });
    await window.row('small').hover();
    await waitFor('the 50th row', () => window.page.mouse.wheel(0, 1_000).then(() => last.isVisible()));
    for (const pane of panes) tmux('send-keys', '-t', pane, 'Enter');
    await window.page.getByText('No agent is running').waitFor();
  });

  it("know the user's own Python agent, and resume a wrapped one with its own variables", async () => {
    const { window } = shared;
    const python = executable('helper', '#!/usr/bin/env python3\ninput("Helper is up")\n');
    const log = join(scratchFolder(), 'launches');
    const wrapper = executable('work', `#!/bin/sh\necho "$ACCOUNT $*" >> ${log}\nclaude "$@"\n`);
    await window.set('termspan.agents', [
      { id: 'helper', title: 'Helper', command: python },
      { id: 'work', title: 'Work', command: wrapper, env: { ACCOUNT: 'two' }, resumeArgs: ['-r', '{id}'] },
    ]);
    await type(python, { ready: /Helper is up/ });
    await row('state unknown', 'Helper');
    await press('Enter');
    await row('exited', 'Helper');

    await window.command('termspan.newAgent', 'work');
    const terminal = await connected(claude.ready);
    await row('ready', 'Work');
    await tell(script(['set_session_title', { title: 'Wrapped' }]).prompt);
    await row('finished', 'Wrapped');
    await terminal.with((it) => it.dispose());
    await window.row('Wrapped').waitFor({ state: 'hidden' });
    await window.command('termspan.resumeAgent');
    await window.search('Resume a Conversation', 'Wrapped');
    await row('ready', 'Wrapped');
    assert.match(readFileSync(log, 'utf8'), /^two \ntwo -r [\da-f-]{36}\n$/);
  });

  for (const [id, how] of Object.entries({
    opencode: 'typed',
    qwen: 'typed',
    copilot: 'started',
    pi: 'started',
  })) {
    it(`include ${builtInAgent(id).title}, which has the tools when it is ${how}`, async () => {
      const { window } = shared;
      await window.set('termspan.allowTitleAndNotify', true);
      if (how === 'typed') await type(id, manners[id]);
      else await window.command('termspan.newAgent', id).then(() => window.maximisePanel());
      const terminal = await connected(manners[id].ready);
      await row('ready');
      await tell(script(['set_session_title', { title: 'Unasked' }]).prompt);
      await terminal.named('✓ Unasked');
    });
  }
});
