import assert from 'node:assert/strict';
import { shared, usesEditor } from '../support/editor';
import { shot } from '../support/reviewing';
import { waitFor } from '../support/scratch';

describe('the packaged manual', () => {
  usesEditor();
  const preview = () => shared.window.page.frameLocator('iframe.webview').frameLocator('#active-frame');

  it('shows the README with its pictures, and leads to the other pages', async () => {
    await shared.window.command('termspan.openManual');
    await preview().getByRole('heading', { name: 'What you can do' }).waitFor();
    const images = preview().locator('img');
    assert.equal(await images.count(), 2);
    // In a clone from GitHub the pictures and the links lead there, and tests use no network.
    if ((await images.first().getAttribute('src')).startsWith('https://github.com/')) return;
    await waitFor('the pictures', () =>
      images.evaluateAll((all) => all.every((one) => one.naturalWidth > 0)),
    );
    await shot('manual');
    await preview().getByRole('link', { name: 'Review and undo' }).first().click();
    await preview().getByRole('heading', { name: 'Review and undo', level: 1 }).waitFor();
  });
});
