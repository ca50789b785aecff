import assert from 'node:assert/strict';
import { hideSequences, shared, showSequences, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';

describe('the doctor', () => {
  usesEditor();

  /** What it prints in a panel that is tall enough, with its wrapped lines joined. */
  async function report(start) {
    const { window } = shared;
    await start();
    await window.page.locator('.part.panel .xterm:visible').waitFor();
    await window.command('workbench.action.toggleMaximizedPanel');
    try {
      await window.shows(/Runtime folder[^]*\nTermspan (works|does not|has found)/);
      return (await window.screen()).replaceAll('\n', '');
    } finally {
      await window.command('workbench.action.toggleMaximizedPanel');
    }
  }
  const fromPalette = () => shared.window.command('termspan.doctor');

  it('finds every link whole, tries a real title, and says what Set Up has left to do', async () => {
    await showSequences();
    await shared.window.page.locator('.statusbar-item', { hasText: 'Termspan' }).waitFor();
    const text = await report(fromPalette);
    assert.match(
      text,
      /ok +Terminal: t\d+.*ok +Titles: a test title appeared.*note +Set Up: .*Connect Codex.*ok +Launcher.*ok +Claude Code/,
    );
    assert.match(text, /Termspan works in this terminal, and its tab takes titles at once/);
    assert.doesNotMatch(
      text + (await shared.window.run((api) => api.window.activeTerminal.name)),
      /FAIL|Termspan test title/,
    );
  });

  it('says that titles do not work where the editor shows none', async () => {
    await hideSequences();
    assert.match(
      await report(fromPalette),
      /note +Titles: a test title did not appear.*Show Titles on Background Tabs.*does not take titles/,
    );
  });

  it('has one terminal however often it runs, and closes that at Enter', async () => {
    const { window } = shared;
    const pids = () => window.run((api) => Promise.all(api.window.terminals.map((one) => one.processId)));
    await report(fromPalette);
    const [first] = await pids();
    await fromPalette();
    await waitFor('one new terminal', async () => {
      const now = await pids();
      return now.length === 1 && now[0] !== first;
    });
    await window.shows(/Press Enter to close/);
    await window.page.keyboard.press('Enter');
    await waitFor('no terminal', async () => (await pids()).length === 0);
  });

  it('is not taken in by the setting, on a tab that has a fixed name', async () => {
    await showSequences();
    const terminal = await shared.window.terminal({ name: 'Fixed' });
    const text = await report(() => terminal.show().then(() => terminal.send('termspan doctor')));
    assert.match(text, /note +Titles: .*has a fixed name.*does not take titles/);
  });
});
