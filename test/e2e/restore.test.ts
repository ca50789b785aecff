import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { systemProcesses } from '../../src/system/processes/system';
import { manners } from '../support/agents';
import {
  connected,
  dismissSetUp,
  script,
  shared,
  showSequences,
  tell,
  usesOwnEditor,
} from '../support/editor';
import { scratchFolder, waitFor } from '../support/scratch';
import { privateTmux } from '../support/tmux';
import { Window } from '../support/window';

describe('after the editor has been killed', () => {
  usesOwnEditor();
  before(() => dismissSetUp(shared.window));

  it('one gesture brings five agents back with their histories and titles, and one in tmux has its row', async function () {
    this.timeout(420_000);
    const { editor, model } = shared;
    const { home } = editor.profile;
    await showSequences();
    await shared.window.showAgents();
    const account = scratchFolder();
    copyFileSync(join(home, '.claude.json'), join(account, '.claude.json'));
    const settings = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8'));
    writeFileSync(
      join(account, 'settings.json'),
      JSON.stringify({ ...settings, skipDangerousModePermissionPrompt: true }),
    );
    const elsewhere = editor.folder('repository');
    // Claude Code refuses this flag to root, unless IS_SANDBOX is set.
    const agents = [
      [
        'claude',
        'Other account',
        `cd ${elsewhere}; IS_SANDBOX=1 CLAUDE_CONFIG_DIR=${account} claude --model sonnet --allow-dangerously-skip-permissions`,
      ],
      ['claude', 'Plain Claude'],
      ['codex', 'By Codex'],
      ['opencode', 'By OpenCode'],
      ['qwen', 'By Qwen'],
      ['claude', 'In tmux', `${privateTmux().command} new-session claude`],
      ['claude', 'Ended before'],
    ];
    await shared.window.set('termspan.allowTitleAndNotify', true);
    for (const [id, title, command] of agents) {
      const { window } = shared;
      const before = await window.run((api) => api.window.activeTerminal?.processId);
      if (command)
        await window.terminal().then(async (terminal) => (await terminal.show(), terminal.send(command)));
      else await window.command('termspan.newAgent', id);
      await waitFor('its tab', async () => (await window.activeTerminal()).pid !== before);
      await window.maximisePanel();
      await window.shows(/^(?![^]*Answer of)/);
      await connected(manners[id].ready);
      await window.rowIn('ready', '.*').waitFor();
      await tell(script(['set_session_title', { title }], `Answer of ${title}.`).prompt);
      await window.rowIn('finished', title).waitFor();
    }
    await tell('/exit');
    const stored = () => JSON.parse(readFileSync(join(home, '.termspan/open-agents.json'), 'utf8')).agents;
    await waitFor(
      'the list',
      () => stored().length === 6 && stored().every(({ conversation }) => conversation),
    );
    const asked = () => model.requests.filter(({ tools }) => tools.length > 0).length;
    const askedBefore = asked();

    const oldPids = stored().map(({ agent }) => agent.pid);
    await editor.crash();
    const window = (shared.window = await Window.open(editor, 'project'));
    await window.command('termspan.agents.focus');
    await window.row(/In tmux.*finished.*detached/).waitFor();
    await window.row('Restore 5 agents').waitFor();
    const offer = await window.offer('5 agents ended with the editor');
    await window.page.screenshot({ path: join(artifacts, 'restore-offer.png') });
    assert.equal(await window.rowIn('ready', '.*').count(), 0);
    await offer.getByRole('button', { name: 'Restore All' }).click();
    for (const [, title] of agents.slice(0, 5)) await window.row(title).waitFor({ timeout: 90_000 });
    await window.offer(/"Other account" ran with --allow-dangerously-skip-permissions. It is back without/);
    await window.command('notifications.clearAll');
    await window.command('notifications.hideList');
    for (const [, title] of agents.slice(0, 5)) {
      // A row moves while one above it says for a moment that its agent has yet to connect.
      await window.rowIn('ready', title).waitFor({ timeout: 90_000 });
      await window.command('termspan.goToAgent');
      await window.search('Go to Agent', title);
      await window.maximisePanel();
      await window.shows(new RegExp(`Answer of ${title}`));
    }
    await window.page.screenshot({ path: join(artifacts, 'restored.png') });
    assert.equal(await window.row('Restore').count(), 0);
    assert.equal(asked(), askedBefore);
    const { pid } = stored().find(({ title }) => title === 'Other account').agent;
    const processes = systemProcesses();
    // tmux keeps the terminals of some open through the crash, yet only its own agent may be left.
    const left = await Promise.all(oldPids.map((old) => processes.get(old)));
    assert.deepEqual(
      left.flatMap((info) => info?.pid ?? []),
      [stored().find(({ title }) => title === 'In tmux').agent.pid],
    );
    assert.deepEqual(
      [await processes.cwd(pid), await processes.variable(pid, 'CLAUDE_CONFIG_DIR')],
      [elsewhere, account],
    );
    assert.match(
      (await processes.get(pid)).argv.join(' '),
      /^(?!.*dangerously).*--resume=\S+ --model=sonnet$/,
    );

    // Resume finds them in the agents' own files too, and goes to one that is open.
    rmSync(join(home, '.termspan/conversations.json'));
    await window.command('termspan.resumeAgent');
    const list = window.picker('Resume a Conversation');
    for (const name of ['Claude Code', 'Codex', 'OpenCode', 'Qwen Code'])
      await list
        .locator('.monaco-list-row', { hasText: new RegExp(`open now.*${name}`) })
        .first()
        .waitFor();
    await window.page.screenshot({ path: join(artifacts, 'resume.png') });
    const terminals = await window.run((api) => api.window.terminals.length);
    await window.pick(/open now.*Codex/);
    await window.shows(/Answer of By Codex/);
    assert.equal(await window.run((api) => api.window.terminals.length), terminals);
  });
});
