import assert from 'node:assert/strict';
import { systemProcesses } from '../../src/system/processes/system';
import { connected, script, shared, showSequences, tell, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';

describe('launching', () => {
  usesEditor();
  beforeEach(async () => {
    await showSequences();
    await shared.window.showAgents();
  });
  const close = async (terminal) => {
    await terminal.with((it) => it.dispose());
    await shared.window.page.getByText('No agent is running').waitFor();
  };

  it('gives Codex its own tab and its tools when new, resumed and continued, unasked if the user opted in', async () => {
    const { window } = shared;
    await window.set('termspan.allowTitleAndNotify', true);
    for (const [command, title] of [
      ['newAgent', 'First life'],
      ['resumeAgent', 'Second life'],
      ['continueAgent', 'Third life'],
    ]) {
      await window.command(`termspan.${command}`, 'codex');
      if (command === 'resumeAgent') await window.pick('First life');
      const terminal = await connected(
        command === 'newAgent' ? /OpenAI Codex[^]*scripted/ : /Finished[^]*scripted/,
      );
      await tell(script(['set_session_title', { title }]).prompt);
      await window.row(new RegExp(`${title}.*finished`)).waitFor();
      await close(terminal);
    }
  });

  it("attaches to Claude Code's background job, with no other argument", async () => {
    const { window } = shared;
    const { prompt, request } = script();
    const starter = await window.terminal();
    await starter.send(`claude --bg "${prompt}"`);
    await request(0);
    await close(starter);
    await window.set('termspan.claude.autoConnect', false);
    await window.command('termspan.attachAgent');
    await window.pick('Claude Code');
    await window.shows(/Finished/);
    const shell = await window.run((api) => api.window.activeTerminal.processId);
    const { argv } = await waitFor('the command', async () =>
      (await systemProcesses().named(/^claude/)).find(({ parent }) => parent === shell),
    );
    assert.deepEqual([argv.length, argv[1]], [3, 'attach']);
  });

  it('can be done by keyboard alone, as far as the row and back to its terminal', async () => {
    const { window } = shared;
    const { keyboard } = window.page;
    const palette = async (text) => {
      await keyboard.press('ControlOrMeta+Shift+P');
      await window.page.locator('.quick-input-widget input:focus').waitFor();
      await keyboard.type(text);
      const rows = window.page.locator('.quick-input-widget .monaco-list-row', { hasText: text });
      await rows.first().waitFor();
      await waitFor(
        text,
        async () =>
          /focused/.test(await rows.first().getAttribute('class')) ||
          keyboard.press('ArrowDown', { delay: 100 }),
      );
      await keyboard.press('Enter');
    };
    await palette('Termspan: New Agent');
    await window.page
      .locator('.quick-input-widget .monaco-list-row.focused', { hasText: 'Claude Code' })
      .waitFor();
    await keyboard.press('Enter');
    const terminal = await connected(/for shortcuts/);
    await (await window.terminal()).show();
    await palette('Focus on Agents View');
    await window.page.locator('.part.sidebar .monaco-list:focus').waitFor();
    // The view fills only once it is shown.
    await window.row('Claude Code').waitFor();
    await keyboard.press('Home');
    await window.page.locator('.part.sidebar .monaco-list-row.focused', { hasText: 'Claude Code' }).waitFor();
    await keyboard.press('Enter');
    await waitFor('its terminal', terminal.isActive);
  });
});
