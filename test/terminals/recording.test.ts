import assert from 'node:assert/strict';
import fc from 'fast-check';
import { withoutEscapes } from '../../src/base/text';
import { maxRecordedBytes, Recording } from '../../src/terminals/recording/recording';
import { render } from '../../src/terminals/recording/render';
import { textSearch } from '../../src/terminals/recording/text-search';
import { awkwardText } from '../support/scratch';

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
    const old = recording.begin('old', true);
    const flood = recording.begin('flood', true);
    recording.append(old, 'old');
    for (const text of ['é\n'.repeat(2_000_000), ...Array(5_000).fill('x\n'), 'end'])
      recording.append(flood, text);
    const { bytes, cut } = recording.outputOf(flood);
    assert.ok(cut && bytes.length <= maxRecordedBytes && String(bytes).endsWith('x\nend'));
    assert.deepEqual([recording.outputOf(old).bytes.length, recording.outputOf(old).cut], [0, true]);
  });

  it('finds text that is split between looks, and none from before its start', () => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom('a', 'b', 'ab', '\x1b[1m', 'é')), (chunks) => {
        const recording = new Recording(true);
        const execution = recording.begin('x', true);
        recording.append(execution, 'baéb');
        const found = textSearch(recording, 'aéb', recording.positionOf(recording.cursor));
        const matched = chunks.some((chunk) => {
          recording.append(execution, chunk);
          return found();
        });
        assert.equal(matched, withoutEscapes(chunks.join('')).includes('aéb'));
      }),
      // Random chunks seldom spell the text.
      { examples: [[['a', '\x1b[1m', 'é', 'b']]] },
    );
  });

  it('seeks no text in an ignored command, in one that is older, or twice in the same output', () => {
    const recording = new Recording(true);
    recording.append(recording.begin('old', false), 'ready');
    const from = recording.position;
    const ignored = recording.begin('ignored', true);
    recording.append(ignored, 'ready');
    const found = textSearch(recording, 'ready', from, [ignored]);
    assert.equal(found(), false);
    recording.append(recording.begin('new', true), 'ready');
    assert.deepEqual([found(), found()], [true, false]);
  });

  it('renders as a person would see it', async () => {
    const output = 'a\r\nb\r\n\x1b[2A\x1b[2K\x1b[1mA\x1b[m\r\n\r\n1%\r100%\r\nwrapped  日本語 line\r\n';
    assert.deepEqual((await render(output, { cols: 10, rows: 5 })).lines, [
      'A',
      'b',
      '100%',
      'wrapped  日本語 line',
    ]);
  });

  it('renders long output whole, up to its scrollback', async () => {
    const lines = Array.from({ length: 3_000 }, (_, n) => `日本語 ${n} wraps`);
    const rendered = await render(lines.slice(1_500).join('\n'), { cols: 12, rows: 5 });
    assert.deepEqual(rendered, { lines: lines.slice(1_500), cut: false });
    assert.ok((await render(lines.join('\n'), { cols: 12, rows: 5 })).cut);
  });

  it('finds text among escapes', () => {
    fc.assert(
      fc.property(awkwardText(), awkwardText(), (text, title) => {
        const output = `\x1b]0;old\x07\x1b[1;31m${text}\x1b[m\x1b]2;${title}\x1b\\`;
        assert.equal(withoutEscapes(output), text);
      }),
    );
  });
});
