import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { hideSequences, isCurrentEditor, shared, usesOwnEditor } from '../support/editor';
import { waitFor } from '../support/scratch';

describe('Set Up, at the first run', () => {
  const inHome = (path) => join(shared.editor.profile.home, path);
  usesOwnEditor({
    prepare({ profile }) {
      const config = join(profile.home, '.codex/config.toml');
      writeFileSync(
        config,
        `# My own notes\n${readFileSync(config, 'utf8')}\n[tui] # looks\nanimations = true\n`,
      );
    },
  });
  const rows = () => shared.window.page.locator('.quick-input-widget .monaco-list-row');
  const confirm = () =>
    shared.window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  const setting = (key) => shared.window.run((api, name) => api.workspace.getConfiguration().get(name), key);
  const ticked = async () => {
    await shared.window.command('workbench.action.openWalkthrough', 'termspan.termspan#start');
    const steps = shared.window.page.locator('.getting-started-step');
    await steps.getByText('Set up your agents').waitFor();
    return steps.locator('.codicon.complete').count();
  };

  // One story, since an editor has only one first run.
  it('is offered once, changes only the ticked lines on one yes, and is undone', async function () {
    this.timeout(240_000);
    const { window } = shared;
    let config = readFileSync(inHome('.codex/config.toml'), 'utf8');
    const geminiLink = inHome('.gemini/extensions/termspan');
    const policy = inHome('.gemini/policies/termspan.toml');
    const asBefore = async () =>
      assert.deepEqual(
        [
          readFileSync(inHome('.codex/config.toml'), 'utf8'),
          existsSync(geminiLink),
          existsSync(policy),
          await setting('termspan.allowTitleAndNotify'),
          await setting('terminal.integrated.tabs.title'),
        ],
        [config, false, false, false, '${process}'],
      );

    await (await window.offer('Set up Termspan')).getByRole('button', { name: 'Set Up…' }).click();
    await rows().filter({ hasText: 'Connect Codex' }).waitFor();
    await window.page.screenshot({ path: join(artifacts, 'set-up.png') });
    assert.equal(await rows().filter({ hasText: '${sequence}' }).count(), (await isCurrentEditor()) ? 0 : 1);
    await window.page.keyboard.press('Escape');
    assert.equal(await window.run((api) => api.window.terminals.length), 0);
    await asBefore();
    assert.equal(await ticked(), 0);

    await window.reload();
    await window.showAgents();
    const terminal = await window.terminal();
    await terminal.send('codex --no-daemon');
    await window.row('Not connected').waitFor();
    await window.page.screenshot({ path: join(artifacts, 'not-connected.png') });
    await window.command('notifications.showList');
    assert.doesNotMatch(await window.page.locator('.notifications-center').innerText(), /Set up Termspan/);
    await window.command('notifications.hideList');

    // Codex has added to its own file meanwhile.
    config = readFileSync(inHome('.codex/config.toml'), 'utf8');
    await window.row('Not connected').click();
    await rows()
      .filter({ hasText: 'Let Claude Code' })
      .locator('[role=checkbox], input[type=checkbox]')
      .click();
    await confirm();
    await window.toast(/Termspan is set up.*already open need a restart/).waitFor({ timeout: 90_000 });
    const edited = readFileSync(inHome('.codex/config.toml'), 'utf8');
    assert.ok(edited.replace('terminal_title = []\n', '').startsWith(config), edited);
    assert.match(edited, /^# My own notes[^]*terminal_title = \[\][^]*mcp_servers.termspan/);
    assert.deepEqual(
      [existsSync(geminiLink), existsSync(policy), await setting('termspan.allowTitleAndNotify')],
      [true, true, false],
    );
    await waitFor('the steps for Set Up and an agent, but not the title', async () => (await ticked()) === 2);

    await window.command('termspan.undoSetUp');
    await rows().filter({ hasText: 'Connect Codex' }).waitFor();
    await confirm();
    await window.toast('Set Up is undone').waitFor({ timeout: 90_000 });
    await asBefore();
  });

  it("leaves the user's template alone where the workspace sets its own", async () => {
    const { window } = shared;
    await hideSequences();
    await window.set('terminal.integrated.tabs.title', '${cwdFolder}', 2);
    await window.command('termspan.enableBackgroundTitles');
    await window.toast('This workspace sets').waitFor();
    const own = await window.run(
      (api) => api.workspace.getConfiguration().inspect('terminal.integrated.tabs.title').globalValue,
    );
    assert.equal(own, undefined);
  });

  it("leaves Claude Code's own titles on where ours cannot reach the tab", async () => {
    await hideSequences();
    const terminal = await shared.window.terminal();
    await terminal.show();
    await terminal.send('echo "off:[$CLAUDE_CODE_DISABLE_TERMINAL_TITLE]"');
    await shared.window.shows(/off:\[\]/);
  });
});
