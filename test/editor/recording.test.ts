import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { withoutEscapes } from '../../src/base/text';
import { lineFor } from '../../src/editor/recording/command-line';
import { titlesIn } from '../../src/editor/recording/escapes';
import { mostBytes, Recording } from '../../src/editor/recording/recording';
import { render } from '../../src/editor/recording/render';
import { textSearch } from '../../src/editor/recording/text-search';
import { notifierFor } from '../../src/system/desktop';
import { commandLine } from '../../src/system/shells';
import { runCli, startCli } from '../support/clients';
import { fakeWindow } from '../support/fake-window';
import { awkwardText, cleansUp, scratchFolder } from '../support/scratch';

describe('recorded output', () => {
  it('gives exactly what came after any cursor', () => {
    fc.assert(
      fc.property(fc.array(awkwardText(['\n'])), fc.array(awkwardText(['\n'])), (before, after) => {
        const recording = new Recording(true);
        const execution = recording.begin('x', true);
        for (const text of before) recording.append(execution, text);
        const position = recording.positionOf(recording.cursor);
        for (const text of after) recording.append(execution, text);
        assert.equal(String(recording.outputOf(execution, position).bytes), after.join(''));
      }),
    );
  });

  it('keeps at most 1 MiB for a terminal, and says what it dropped', () => {
    const recording = new Recording(true);
    const [old, flood] = [recording.begin('old', true), recording.begin('flood', true)];
    recording.append(old, 'old');
    for (const text of ['é\n'.repeat(2_000_000), ...Array(5_000).fill('x\n'), 'end'])
      recording.append(flood, text);
    const { bytes, cut } = recording.outputOf(flood);
    assert.ok(cut && bytes.length <= mostBytes && String(bytes).endsWith('x\nend'));
    assert.deepEqual([recording.outputOf(old).bytes.length, recording.outputOf(old).cut], [0, true]);
  });

  it('finds text that is split between looks, and none from before its start', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom('a', 'b', 'ab', '\x1b[1m', 'é')), (chunks) => {
        const recording = new Recording(true);
        const execution = recording.begin('x', true);
        recording.append(execution, 'baéb');
        const found = textSearch(recording, 'aéb', recording.positionOf(recording.cursor));
        const matched = chunks.some((chunk) => (recording.append(execution, chunk), found()));
        assert.equal(matched, withoutEscapes(chunks.join('')).includes('aéb'));
      }),
    );
  });

  it('renders as a person would see it', async () => {
    const output = 'a\r\nb\r\n\x1b[2A\x1b[2K\x1b[1mA\x1b[m\r\n\r\n1%\r100%\r\nwrapped  日本語 line\r\n';
    assert.deepEqual((await render(Buffer.from(output), { cols: 10, rows: 5 })).lines, [
      'A',
      'b',
      '100%',
      'wrapped  日本語 line',
    ]);
  });

  it('finds text and titles among escapes', () => {
    fc.assert(
      fc.property(awkwardText(), awkwardText(), (text, title) => {
        const output = `\x1b]0;old\x07\x1b[1;31m${text}\x1b[m\x1b]2;${title}\x1b\\`;
        assert.deepEqual([withoutEscapes(output), titlesIn(output)], [text, ['old', title]]);
      }),
    );
  });
});

describe("an agent's command line", () => {
  cleansUp();

  for (const shell of ['bash', 'zsh', 'fish', 'sh']) {
    it(`runs any text as one command in any folder, in ${shell}`, () => {
      const env = { PATH: process.env.PATH, HOME: scratchFolder(), LANG: 'C.UTF-8' };
      const cwd = join(env.HOME, "it's $(a) folder");
      mkdirSync(cwd);
      const texts = fc.sample(awkwardText(['\n']), 100);
      const lines = texts.map((text) =>
        lineFor(shell, `${commandLine(shell, ['printf', '%s\\0', text])} # comment`),
      );
      const script = [...lines, lineFor(shell, 'pwd', cwd)].join('; ');
      assert.deepEqual(String(execFileSync(shell, ['-c', script], { env })).split('\0'), [
        ...texts,
        `${cwd}\n`,
      ]);
    });
  }
});

describe('desktop notifications', () => {
  it('keep text out of scripts and markup', () => {
    const text = '-"<b>$(id)';
    assert.deepEqual(notifierFor('linux', text, text).args.slice(-3), ['--', text, '-"&lt;b&gt;$(id)']);
    assert.deepEqual(notifierFor('darwin', text, text).args.slice(-3), ['--', text, text]);
    assert.ok(!String(notifierFor('win32', text, text).args).includes('(id)'));
  });
});

describe('a hook', () => {
  cleansUp();
  const silent = { status: 0, stdout: '', stderr: '' };

  it("passes on an event's short texts only", async () => {
    const [folder, heard] = [scratchFolder(), []];
    await fakeWindow(folder, { host: { control: async (request) => (heard.push(request), {}) } });
    const input = JSON.stringify({ prompt: 'x'.repeat(2_000_000), tool_input: { secret: 1 } });
    assert.deepEqual(await runCli(['hook', 'claude'], { TERMSPAN_RUNTIME_DIR: folder }, { input }), silent);
    assert.deepEqual(heard, [{ type: 'hook', agent: 'claude', event: { prompt: 'x'.repeat(500) } }]);
  });

  it('is silent and succeeds with no window, a stuck window, garbage, or input that never ends', async () => {
    const env = { TERMSPAN_RUNTIME_DIR: scratchFolder() };
    assert.deepEqual(await runCli(['hook'], { TERMSPAN_RUNTIME_DIR: '/' }, { input: 'garbage' }), silent);
    await fakeWindow(env.TERMSPAN_RUNTIME_DIR, { host: { control: () => new Promise(() => undefined) } });
    assert.deepEqual(
      await Promise.all([
        runCli(['hook', 'claude'], env, { input: '{}' }),
        startCli(['hook', 'claude'], env).ended,
      ]),
      [silent, silent],
    );
  });
});
