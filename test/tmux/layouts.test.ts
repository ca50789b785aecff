import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { assertNoneFloats, checkLayout, checksumOf } from '../../src/tmux/layouts';
import { Tmux } from '../../src/tmux/tmux';
import { cleansUp } from '../support/scratch';
import { startTmux, tmuxReleases } from '../support/tmux';

const signed = (cells) => `${checksumOf(cells)},${cells}`;
const side = fc.integer({ min: 1, max: 200 });
const box = fc.tuple(side, side, fc.nat(99), fc.nat(99)).map(([w, h, x, y]) => `${w}x${h},${x},${y}`);
const { cell } = fc.letrec((tie) => ({
  cell: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(box, fc.option(fc.nat(99))).map(([at, pane]) => (pane === null ? at : `${at},${pane}`)),
    fc
      .tuple(box, fc.constantFrom('{}', '[]'), fc.array(tie('cell'), { minLength: 2, maxLength: 3 }))
      .map(([at, [open, close], inner]) => `${at}${open}${inner.join(',')}${close}`),
  ),
}));
/** A sound layout in which a few characters were replaced. */
const damaged = fc
  .tuple(cell, fc.nat(), fc.nat(12), fc.string({ unit: fc.constantFrom(...'{}[],x01'), maxLength: 2 }))
  .map(([cells, place, cut, added]) => {
    const at = place % cells.length;
    return cells.slice(0, at) + added + cells.slice(at + cut);
  });

function isTaken(cells) {
  try {
    return checkLayout(signed(cells), '3.7c') === signed(cells);
  } catch {
    return false;
  }
}

describe('a layout', () => {
  cleansUp();

  it('is taken in any shape that tmux writes', () => {
    fc.assert(fc.property(cell, isTaken));
  });

  for (const cells of [
    '80x24,0,0{}',
    '80x24,0,0{{',
    '80x24,0,0{,}',
    '80x24,0,0{80x24,0,0,1}',
    '80x24,0,0{40x24,0,0,1,39x24,41,0,2]',
    '80x24,0,0,1{40x24,0,0,1,39x24,41,0,2}',
    '0x0,0,0,1',
    '10001x24,0,0,1',
    '100080x24,0,0,1',
    'c',
  ]) {
    it(`is refused though its checksum is right: ${cells}`, () => {
      assert.throws(() => checkLayout(signed(cells), '3.3a'), /not a layout/);
    });
  }

  it('is refused with the reason if it has the floating panes of tmux 3.7', () => {
    const floating = signed('80x24,0,0[80x24,0,0,0,40x6,4,2,1]<40x6,4,2,1>');
    assert.throws(() => checkLayout(floating, '3.7c'), /cannot restore a layout that has floating panes/);
  });

  it('is not applied to a window of tmux 3.7 that has a floating pane, zoomed or not', async () => {
    const tiled = '80x24,0,0[80x12,0,0,0,80x11,0,13,1]';
    for (const floats of [true, false]) {
      for (const wasZoomed of [true, false]) {
        let zoomed = wasZoomed;
        // As measured on tmux 3.7c, the floating part is not shown while a pane is zoomed.
        const values = {
          window_zoomed_flag: () => Number(zoomed),
          window_layout: () => (floats && !zoomed ? `${tiled}<40x6,4,2,2>` : tiled),
        };
        const runner = async ({ args }) => {
          let stdout = '';
          for (const word of args) {
            if (word === '-Z') zoomed = !zoomed;
            if (word.includes('#{'))
              stdout += `${word.replace(/#\{(\w+)\}/g, (_, name) => values[name]())}\n`;
          }
          return { status: 0, stdout, stderr: '' };
        };
        const checked = assertNoneFloats(new Tmux(runner, 'tmux', {}), '@0', '3.7c');
        await (floats ? assert.rejects(checked, /has a floating pane/) : checked);
        assert.equal(zoomed, wasZoomed);
      }
    }
  });

  for (const { name: release, path } of tmuxReleases()) {
    it(`that is taken never ends the server of ${release}`, () => {
      const server = startTmux(path, { shell: 'cat' });
      server.tmux('split-window', '-d');
      const taken = fc.sample(fc.oneof(cell, damaged), 200).filter(isTaken);
      assert.ok(taken.length > 50);
      for (const cells of taken) {
        const { stderr } = spawnSync(path, ['select-layout', '-t', '@0', signed(cells)], { env: server.env });
        assert.doesNotMatch(String(stderr), /server/, cells);
      }
      assert.deepEqual(server.panes(), ['%0', '%1']);
    });
  }
});
