import assert from 'node:assert/strict';
import { shared, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';

describe('the first run', () => {
  usesEditor();
  const template = () =>
    shared.window.run((api) => api.workspace.getConfiguration().get('terminal.integrated.tabs.title'));

  it('offers to show titles on background tabs, and changes the setting only when asked', async () => {
    const { window } = shared;
    await window.set('terminal.integrated.tabs.title', null);
    await window.command('notifications.showList');
    const accept = window.page
      .locator('.notifications-center')
      .getByRole('button', { name: 'Change Setting' });
    await accept.waitFor();
    assert.equal(await template(), '${process}');
    await accept.click();
    await waitFor('the setting', async () => (await template()) === '${sequence}');
    await window.command('notifications.hideList');
  });

  it('has a status bar item, and a doctor in the palette that finds every link whole', async () => {
    const { window } = shared;
    await window.page.locator('.statusbar-item', { hasText: 'Termspan' }).waitFor();
    await window.command('termspan.doctor');
    await window.shows(/ok +Terminal: t\d+[^]*ok +Launcher[^]*ok +Claude Code/);
    assert.doesNotMatch(await window.screen(), /FAIL/);
  });
});
