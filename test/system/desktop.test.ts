import assert from 'node:assert/strict';
import { notificationHelp, notifierFor } from '../../src/system/desktop';

describe('desktop notifications', () => {
  it('keep text out of scripts and markup', () => {
    const text = '-"<b>$(id)';
    assert.deepEqual(notifierFor('linux', text, text).args.slice(-3), ['--', text, '-"&lt;b&gt;$(id)']);
    assert.deepEqual(notifierFor('darwin', text, text).args.slice(-3), ['--', text, text]);
    assert.ok(!String(notifierFor('win32', text, text).args).includes('(id)'));
  });

  it('name the one-time step that macOS needs', () => {
    assert.match(notificationHelp('darwin').advice, /allow notifications for Script Editor/);
  });
});
