import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts, root } from '../../scripts/places';
import { builtInAgents } from '../../src/agents/registry';
import { isRunning } from '../../src/system/processes/running';
import { manners } from '../support/agents';
import {
  acceptSetUp,
  answerPrompt,
  connected,
  gate,
  script,
  shared,
  showSequences,
  tell,
  trustCodexHooks,
  usesOwnEditor,
} from '../support/editor';
import { refusal } from '../support/model';
import { afterTest, waitFor } from '../support/scratch';

/** What docs/agents.md says that this agent's row shows after each scene. The table is the expectation. */
function documented(title) {
  const page = readFileSync(join(root, 'docs/agents.md'), 'utf8');
  const lines = /^\| Scene .*(\n\|.*)+/m.exec(page)[0].split('\n');
  const [heads, , ...rows] = lines.map((line) =>
    line.split('|').map((cell) => cell.replace(/[¹²³⁴]/g, '').trim()),
  );
  return Object.fromEntries(rows.map((cells) => [cells[1], cells[heads.indexOf(title)]]));
}

const marks = { ready: '○', working: '◐', 'needs you': '🔔', finished: '✓', failed: '✗', interrupted: '■' };

describe('each agent, typed by its name after Set Up', () => {
  usesOwnEditor();
  before(async function () {
    this.timeout(180_000);
    await acceptSetUp();
  });
  beforeEach(showSequences);

  for (const { id, title: name } of builtInAgents) {
    const { ready, shell, asks, interrupt = ['Escape'], exit } = manners[id];

    it(`${name} goes through every scene as the docs say`, async function () {
      this.timeout(300_000);
      const { window } = shared;
      const { keyboard } = window.page;
      const table = documented(name);
      const title = `Scenes of ${id}`;
      const row = (state, label = title) => window.rowIn(state, label);
      const played = new Set();
      const expect = async (scene, label = title) => {
        played.add(scene);
        await row(table[scene], label).waitFor();
        if (marks[table[scene]]) await terminal.named(`${marks[table[scene]]} ${label}`);
      };
      const answer = (key) => answerPrompt(asks, key);
      const listed = async () =>
        (await observer.call('list_terminals')).terminals.find((one) => one.id === terminal.id);

      await window.showAgents();
      const observer = await window.agent();
      let terminal = await window.terminal();
      await terminal.show();
      await window.maximisePanel();
      await terminal.send(id);
      if (id === 'codex') {
        await row('needs you', name).waitFor();
        await trustCodexHooks();
      }
      await connected(ready);
      await expect('Start', name);
      assert.deepEqual(pick(await listed(), 'state', 'outcome'), { state: 'done', outcome: null });

      const ending = gate('First line.\n\nSecond line.');
      await tell(script(['set_session_title', { title }], ending.step).prompt);
      // Copilot keeps the user's approvals by folder, so Set Up cannot give it one.
      if (id === 'copilot') await answer('Enter');
      await expect('Title');
      ending.open();
      await expect('Finish');
      const result = await observer.call('wait_for_terminal', { terminal: terminal.id });
      assert.deepEqual(pick(result, 'state', 'outcome', 'answer'), {
        state: 'done',
        outcome: 'finished',
        answer: 'First line.\n\nSecond line.',
      });
      await window.row(new RegExp(`${title}.*20k context`)).waitFor();

      const release = join(window.folder, `release-${id}`);
      const asking = gate(shell(`touch made-${id}; until [ -e release-${id} ]; do sleep .1; done`));
      afterTest(() => rmSync(release, { force: true }));
      await tell(script(asking.step).prompt);
      await row('working').waitFor();
      await observer.terminal.show();
      asking.open();
      await expect('Ask permission');
      await window.toast(new RegExp(`${title}: Needs you.*touch made-${id}`)).waitFor();
      assert.match((await listed()).request, new RegExp(`touch made-${id}`));
      await window.page.screenshot({ path: join(artifacts, `scene-${id}.png`) });
      await window.command('notifications.clearAll');
      await terminal.show();
      await answer('Enter');
      await expect('Approve');
      writeFileSync(release, '');
      await row('finished').waitFor();

      await tell(script(shell('touch refused')).prompt);
      await row('needs you').waitFor();
      await answer('Escape');
      await expect('Refuse');
      // Copilot drops a prompt that comes while it says "Cancelling".
      if (id === 'copilot') await window.shows(ready);

      const endless = script(gate().step);
      await tell(endless.prompt);
      await endless.request(0);
      await row('working').waitFor();
      for (const key of interrupt) await keyboard.press(key, { delay: 300 });
      await expect('Esc');
      // Some put the prompt back for editing, and Copilot does so only after it has reported the interrupt.
      await waitFor('an empty input line', async () => {
        await keyboard.press('Control+U');
        return id !== 'copilot' || ready.test(await window.screen());
      });

      const failing = gate(400);
      await tell(script(failing.step).prompt);
      await row('working').waitFor();
      await observer.terminal.show();
      failing.open();
      await expect('HTTP error');
      await window.toast(new RegExp(`${title}: Failed.*${refusal}`)).waitFor();
      await window.page.locator('.statusbar-item', { hasText: '1 agent needs you' }).waitFor();
      await window.command('notifications.clearAll');
      await terminal.show();

      const late = gate(shell('touch late'));
      await tell(script(late.step).prompt);
      await row('working').waitFor();
      await observer.terminal.show();
      const host = window.driver.pid;
      await window.reload(() => waitFor('the extension host to end', () => !isRunning(host)).then(late.open));
      await expect('Ask during a reload');
      await window.toast(new RegExp(`${title}: Needs you.*touch late`)).waitFor();
      await window.command('notifications.clearAll');
      await terminal.show();
      await answer('Enter');
      await expect('Finish after a reload');

      await tell(exit);
      await expect('Exit');
      await terminal.named('bash');
      await terminal.with((it) => it.dispose());
      await row('exited').waitFor({ state: 'hidden' });

      await window.command('termspan.resumeAgent');
      await window.search('Resume a Conversation', title);
      await window.maximisePanel();
      if (id === 'codex') {
        // Its daemon would let the conversation go after a minute.
        await window.shows(/open in another app/);
        await observer.call('run_in_terminal', { command: 'codex app-server daemon stop' });
        await keyboard.press('r');
      }
      terminal = await connected(ready);
      await expect('Resume');
      // Gemini CLI drops keys for a moment while it loads the history, with or without Termspan.
      await waitFor('a second in which it takes every key', async () => {
        await keyboard.type('z'.repeat(20), { delay: 50 });
        const isWhole = await window.shows(/z{20}/, 2_000).catch(() => false);
        await keyboard.press('Control+U');
        return isWhole;
      });
      const resumed = script();
      await tell(resumed.prompt);
      assert.match((await resumed.request(0)).conversation, /Second line/);
      await row('finished').waitFor();
      assert.deepEqual([...played], Object.keys(table));
      assert.doesNotMatch(window.log(), /Scenes of|touch |do task|Second line/);
    });

    it(`${name} starts with a prompt, and continues that conversation`, async () => {
      const { window } = shared;
      const parent = await window.agent();
      const first = script(`Answer of ${id}.`);
      const { terminal } = await parent.call('start_agent', { agent: id, prompt: first.prompt });
      const result = await parent.call('wait_for_terminal', { terminal, timeout: 50 });
      assert.deepEqual(pick(result, 'outcome', 'answer'), {
        outcome: 'finished',
        answer: `Answer of ${id}.`,
      });
      await window.reset();
      // Resume lists it from the agent's own files too. OpenCode has the model name it, and Codex may.
      rmSync(join(shared.editor.profile.home, '.termspan', 'conversations.json'), { force: true });
      await window.command('termspan.resumeAgent', id);
      const hasText = new RegExp(`(${first.prompt}|Finished).*just now.*project · ${name}`);
      await window.picker('Resume a Conversation').locator('.monaco-list-row', { hasText }).first().waitFor();
      await window.page.keyboard.press('Escape');
      await window.command('termspan.continueAgent', id);
      await window.maximisePanel();
      await connected(ready);
      await window.shows(new RegExp(`Answer of ${id}`));
    });
  }
});

const pick = (object, ...keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));
