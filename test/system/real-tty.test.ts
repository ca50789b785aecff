import assert from 'node:assert/strict';
import { read } from '../../src/terminals/recording/reading';
import { Recorder } from '../../src/terminals/recording/recorder';
import { idleProgram, systemTitleWriter } from '../../src/system/title-writer';
import { assertTakesLongLines, hasLongLine } from '../../src/system/tty';
import { sizeOfTty, systemTty } from '../../src/system/tty-state';
import { fakeTerminals } from '../support/fake-terminals';
import { afterTest, cleansUp, waitFor } from '../support/scratch';
import { startTmux } from '../support/tmux';

describe('a real tty', () => {
  cleansUp();
  let server;
  beforeEach(() => {
    server = startTmux();
  });
  const ttyOf = (pane) => server.value(pane, 'pane_tty');

  it('takes titles from outside, of which the last stays', async () => {
    const writer = systemTitleWriter('');
    const pane = await server.running(`echo up; exec ${idleProgram().command}`);
    assert.ok(await writer.isAvailable());
    assert.ok(await writer.write({ tty: ttyOf(pane) }, ['First', '日本語']));
    await waitFor('the title', () => server.value(pane, 'pane_title') === '日本語');
    assert.equal(await writer.write({}, ['Nowhere']), false);
  });

  it('tells nothing once it has gone, nor does its process', async () => {
    const tty = '/no/such/tty';
    const pid = 2 ** 30;
    const { modes, hasReader, waitOf, openFiles, threadNames } = systemTty;
    const answers = await Promise.all([
      modes(tty),
      hasReader(tty),
      waitOf(pid),
      openFiles(pid),
      threadNames(pid),
    ]);
    assert.deepEqual([answers, sizeOfTty(tty)], [Array(5).fill(undefined), sizeOfTty(undefined)]);
  });

  it('counts the bytes of each line against its limit', () => {
    const lines = ['éé\néé\réé', 'ééa'];
    assert.deepEqual(
      lines.map((text) => hasLongLine(text, 4)),
      [false, true],
    );
  });

  it('takes a long line only if its program does not read by lines', async () => {
    await assertTakesLongLines(ttyOf((await server.recorder()).pane_id), 'the pane');
    const byLines = await server.running('echo up; cat');
    await assert.rejects(assertTakesLongLines(ttyOf(byLines), 'the pane'), /the pane reads by lines/);
    await assert.rejects(assertTakesLongLines('/no/such/tty', 'the pane'), /stty could not tell/);
  });

  it('gives its width to the rendering of its output', async () => {
    const editor = fakeTerminals();
    const recorder = new Recorder(editor.terminals, true);
    afterTest(() => [recorder, editor.terminals].forEach((part) => part.dispose()));
    const terminal = await editor.open({ facts: { tty: ttyOf('%0') } });
    await terminal.run('draw').print('\x1b[999Cx');
    const { commands } = await read(terminal.tracked, recorder, 1);
    assert.equal(commands[0].output, 'x'.padStart(Number(server.value('%0', 'pane_width'))));
  });
});
