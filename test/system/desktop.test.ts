import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { notificationHelp, notifierFor, notifyDesktop, openInBrowser } from '../../src/system/desktop';
import { cleansUp, scratchFolder, useEnvironment, waitFor } from '../support/scratch';

/** Makes a program of this name the only one on PATH. The function that it gives reads the program's arguments. */
function onlyProgram(name) {
  const folder = scratchFolder();
  writeFileSync(join(folder, name), '#!/bin/sh\necho "$*" > "$0.args"\n', { mode: 0o755 });
  useEnvironment({ PATH: folder, BROWSER: '' });
  return () => readFileSync(join(folder, `${name}.args`), 'utf8');
}

describe('the desktop of Linux', () => {
  cleansUp();
  if (process.platform !== 'linux') return;

  it('gets a notification through notify-send, or the caller is told that it is missing', async () => {
    const args = onlyProgram('notify-send');
    assert.equal(await notifyDesktop('Claude', 'Done'), undefined);
    assert.equal(args(), '--app-name=Termspan -- Claude Done\n');
    onlyProgram('other');
    assert.equal(await notifyDesktop('Claude', 'Done'), '"notify-send" is not on PATH');
  });

  it('opens a page through xdg-open', async () => {
    const args = onlyProgram('xdg-open');
    openInBrowser('https://example.com/');
    await waitFor('the opener', () => args() === 'https://example.com/\n');
  });
});

describe('desktop notifications', () => {
  it('keep text out of scripts and markup', () => {
    const text = '-"<b>$(id)';
    assert.deepEqual(notifierFor('linux', text, text).args.slice(-3), ['--', text, '-"&lt;b&gt;$(id)']);
    assert.deepEqual(notifierFor('darwin', text, text).args.slice(-3), ['--', text, text]);
    const { args, env } = notifierFor('win32', text, text);
    assert.ok(!String(args).includes('(id)'));
    assert.match(String(args), /\$env:TERMSPAN_HEADING.*\$env:TERMSPAN_MESSAGE/);
    assert.deepEqual(env, { TERMSPAN_HEADING: text, TERMSPAN_MESSAGE: text });
  });

  it('name the one-time step that each system needs', () => {
    assert.match(notificationHelp('darwin').advice, /allow notifications for Script Editor/);
    assert.match(notificationHelp('win32').advice, /allow notifications for Windows PowerShell/);
    assert.equal(notificationHelp('linux').settingsUrl, undefined);
  });
});
