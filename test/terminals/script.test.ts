import assert from 'node:assert/strict';
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { asPrinted } from '../../src/terminals/recording/as-printed';
import { parseEnvironment, parseExports, withChanges } from '../../src/terminals/script/exports';
import { beginMark, closing, exitCodeSlot, Frame } from '../../src/terminals/script/marks';
import { OutputFile } from '../../src/terminals/script/output-file';
import { awkwardText, cleansUp, scratchFolder } from '../support/scratch';

describe("a run's output and exports", () => {
  cleansUp();

  it('is what lies between its own marks, wherever the pieces are cut', () => {
    const noise = awkwardText(['\x1b', '\x07', '\x1b]633;P;Termspan=end-', beginMark('other'), '\r\n']);
    fc.assert(
      fc.property(noise, noise, fc.nat(255), fc.infiniteStream(fc.nat(30)), (around, output, code, sizes) => {
        const end = closing({ id: 'f00d' }).replaceAll(exitCodeSlot, String(code));
        const all = [...(around + beginMark('f00d') + output + end + around)];
        const frame = new Frame('f00d');
        let taken = '';
        while (all.length > 0) taken += frame.take(all.splice(0, sizes.next().value + 1).join(''));
        assert.deepEqual([taken, frame.exitCode, frame.phase], [output, code, 'after']);
      }),
    );
  });

  it('comes back as it was printed, without its colours', async () => {
    const line = awkwardText(['\t', '   ', 'x'.repeat(500)]);
    await fc.assert(
      fc.asyncProperty(fc.array(line), async (lines) => {
        const output = Buffer.from(lines.map((text) => `\x1b[31m${text}\x1b[m\r\n`).join(''));
        assert.deepEqual((await asPrinted(output, assert.fail)).lines, lines);
      }),
    );
  });

  it('is read from a file with its characters whole, and a flood does not fill the disk', async () => {
    const path = join(scratchFolder(), 'output');
    const file = new OutputFile(path);
    assert.equal(await file.read(), '');
    const pieces = [];
    for (const bytes of [[0x61, 0xc3], [0xa9], Buffer.alloc(20_000_000, 'x')]) {
      appendFileSync(path, Buffer.from(bytes));
      pieces.push((await file.read()).slice(0, 2));
      await file.limit();
    }
    assert.deepEqual([pieces, file.hasSkipped, statSync(path).size], [['a', 'é', 'xx'], true, 0]);
  });

  it('makes again, from stored changes, the environment that a series of commands left', () => {
    const value = fc
      .array(fc.constantFrom('/a', ':', '=', '\n', 'é'), { maxLength: 5 })
      .map((all) => all.join(''));
    const environment = fc.dictionary(fc.constantFrom('PATH', 'MANPATH', 'A', 'B'), value);
    const printed = (variables) =>
      parseEnvironment(
        Object.entries(variables)
          .map((entry) => `${entry.join('=')}\0`)
          .join(''),
      );
    fc.assert(
      fc.property(fc.array(environment, { minLength: 2 }), (steps) => {
        let exports = {};
        for (let at = 1; at < steps.length; at++)
          exports = withChanges(exports, printed(steps[at - 1]), printed(steps[at]));
        const made = { ...steps[0] };
        for (const [name, { value: set, around }] of Object.entries(
          parseExports(JSON.parse(JSON.stringify(exports))),
        )) {
          if (around) made[name] = around.join(made[name]);
          else if (set === undefined) delete made[name];
          else made[name] = set;
        }
        assert.deepEqual(made, { ...steps.at(-1) });
      }),
    );
  });

  it('carries no name that is not safe in a script', () => {
    assert.deepEqual(parseExports({ 'a; b': { value: 'x' }, A: { value: 'x' } }), { A: { value: 'x' } });
    assert.deepEqual([...parseEnvironment('BASH_FUNC_f%%=() {}\0PWD=/\0A=1\0').keys()], ['A']);
  });
});
