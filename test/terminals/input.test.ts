import assert from 'node:assert/strict';
import { InputWatch } from '../../src/terminals/running/input-watch';
import { isAtPrompt } from '../../src/terminals/running/shell-prompt';
import { fakeClock } from '../support/clock';
import { fakeProbe, fakeProcesses } from '../support/fake-terminals';

const cooked = { byLines: true, echoes: true, signals: true, editsLine: false };
const editing = { byLines: false, echoes: false, signals: true, editsLine: true };
const raw = { ...editing, signals: false };

describe('a shell at its prompt', () => {
  for (const [what, shell, facts, expected] of [
    ['with readline waiting', 'bash', { modes: editing }, true],
    ['asking with read', 'bash', { modes: { ...editing, editsLine: false } }, false],
    ['running tmux from its start-up file', 'bash', { modes: raw }, false],
    ['waiting for a menu program', 'bash', { modes: editing, wait: 'child' }, false],
    ['editing a variable in its start-up file', 'zsh', { modes: editing, files: ['/h/.zshrc'] }, false],
    ['asking in its start-up file', 'fish', { modes: editing, files: ['/h/config.fish'] }, false],
    ['blocked on its tty', 'sh', { modes: cooked, files: [], reader: true }, true],
    ['asking with Read-Host', 'powershell', { modes: editing, threads: ['pwsh'] }, false],
    ['on a system that tells nothing', 'powershell', {}, undefined],
  ]) {
    it(`is ${expected ?? 'unknown'} for ${shell} ${what}`, async () =>
      assert.equal(await isAtPrompt(shell, { pid: 1, tty: 'tty' }, fakeProbe(facts)), expected));
  }
});

describe('a quiet command', () => {
  for (const [tail, facts, expected] of [
    ['Name? ', { modes: cooked, reader: true }, 'answer'],
    ['Name? ', { modes: cooked, reader: false }, undefined],
    ['listening\n', { modes: cooked, reader: true, wait: 'other' }, undefined],
    ['', { modes: cooked, reader: true, wait: 'read' }, 'answer'],
    ['Secret ', { modes: { ...cooked, echoes: false }, reader: true }, 'password'],
    ['? Pick one\n❯ a\n  b\n', { modes: raw, reader: false }, 'answer'],
    ['press h + enter to show help\n', { modes: raw, reader: false }, undefined],
    ['Ok to proceed? (y) ', { modes: raw, reader: false }, 'answer'],
    // macOS does not tell of a reader, and Windows tells nothing.
    ['Downloading: ', { modes: cooked }, undefined],
    ['Overwrite [y/N] ', { modes: cooked }, 'answer'],
    ["Username for 'https://example.com': ", { modes: cooked }, 'answer'],
    ['package name: (demo) ', {}, 'answer'],
    ['Enter passphrase for key: ', {}, 'password'],
  ]) {
    it(`awaits ${expected ?? 'nothing'} after ${JSON.stringify(tail)} with ${Object.keys(facts).join(', ') || 'no facts'}`, async () => {
      const clock = fakeClock();
      const processes = fakeProcesses();
      processes.add(1, 'bash');
      const watch = new InputWatch({ pid: 1, tty: 'tty' }, { processes, clock, probe: fakeProbe(facts) });
      assert.equal(await watch.check(5, () => tail), undefined);
      await clock.sleep(1_000);
      assert.deepEqual(
        [await watch.check(5, () => tail), await watch.check(6, () => tail)],
        [expected, undefined],
      );
    });
  }
});
