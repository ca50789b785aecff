import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { root } from '../../scripts/places';
import { shared, usesOwnEditor } from '../support/editor';
import { scratchFolder, waitFor } from '../support/scratch';
import { Window } from '../support/window';

/** This build under a later number. */
function laterRelease(number) {
  const cwd = scratchFolder();
  for (const name of ['dist', 'media', 'package.json', '.vscodeignore', 'LICENSE'])
    cpSync(join(root, name), join(cwd, name), { recursive: true });
  for (const name of [
    'package.json',
    ...readdirSync(join(cwd, 'dist'))
      .filter((file) => file.endsWith('.js'))
      .map((file) => `dist/${file}`),
  ]) {
    writeFileSync(
      join(cwd, name),
      readFileSync(join(cwd, name), 'utf8').replaceAll(`"${version}"`, `"${number}"`),
    );
  }
  execFileSync(
    process.execPath,
    [
      join(root, 'node_modules/@vscode/vsce/vsce'),
      'package',
      '--no-dependencies',
      '--allow-missing-repository',
      '-o',
      'later.vsix',
    ],
    { cwd },
  );
  return join(cwd, 'later.vsix');
}

describe('an update', () => {
  usesOwnEditor();

  it("saves its compiled code in its own folder, and leaves that out of the command's copy", async () => {
    const { editor, window } = shared;
    const folder = await window.run((api) => api.extensions.getExtension('termspan.termspan').extensionPath);
    const isCache = (name) => name.endsWith('.cache');
    await waitFor('the code cache', () => readdirSync(join(folder, 'dist')).some(isCache));
    const versions = join(editor.profile.home, '.termspan/versions');
    const copied = () => readdirSync(versions, { recursive: true });
    const before = copied();
    rmSync(versions, { recursive: true });
    await window.terminal();
    await waitFor('a new copy', () => before.every((name) => copied().includes(name)));
    assert.deepEqual(copied().filter(isCache), []);
  });

  it('is not needed to mend the launcher, and the status bar says when that fails', async () => {
    const { editor, window } = shared;
    const at = (name) => join(editor.profile.home, '.termspan', name);
    const runs = () =>
      String(execFileSync(at('bin/termspan'), ['--version'], { env: {}, stdio: 'pipe' })).trim() === version;
    const { copy } = JSON.parse(readFileSync(at('install.json'), 'utf8'));
    writeFileSync(at(`versions/${copy}/termspan.js`), '');
    await window.terminal();
    await waitFor('the emptied file to be mended', runs);
    renameSync(at('versions'), at('aside'));
    writeFileSync(at('versions'), 'in the way');
    await window.terminal();
    const warning = window.page
      .locator('.statusbar-item', { hasText: 'Termspan' })
      .locator('.codicon-warning');
    await warning.waitFor();
    rmSync(at('versions'));
    await window.terminal();
    await waitFor('the removed folder to be mended', runs);
    await warning.waitFor({ state: 'hidden' });
  });

  it('keeps a running agent working, beside a window that still has the old release', async () => {
    const { editor, window: old } = shared;
    const updated = await Window.open(editor, 'updated');
    const agent = await updated.agent();
    await agent.terminal.show();
    await agent.call('set_session_title', { title: 'Before' });
    editor.install(laterRelease('99.0.0'));
    await updated.reload();
    const releaseOf = (window) =>
      window.run((api) => api.extensions.getExtension('termspan.termspan').packageJSON.version);
    assert.deepEqual([await releaseOf(old), await releaseOf(updated)], [version, '99.0.0']);
    await agent.call('set_session_title', { title: 'After' });
    await agent.terminal.named('After');
    const launcher = join(editor.profile.home, '.termspan/bin/termspan');
    await waitFor(
      'the new launcher',
      () => String(execFileSync(launcher, ['--version'], { env: {} })).trim() === '99.0.0',
    );
    const newShim = await old.agent();
    assert.deepEqual((await newShim.call('get_editor_context')).folders, [old.folder]);
  });
});
