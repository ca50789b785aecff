import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { quote } from '../../src/system/shells';
import { awkwardText, cleanUp, scratchFolder, waitFor } from '../../test/support/scratch';
import { shells } from '../../test/support/shells';

const rounds = 12;
const perRound = 170;
/** A fast typist's pace. With no GPU, faster keys leave the browser no time for the terminals that it does not show. */
const keyGapMs = 100;

/** Two calls at a time in each shell, while the user types in another terminal and the window reloads. */
export async function commands({ window }) {
  const cases = fc.infiniteStream(fc.tuple(awkwardText(['\n', '\t'], { maxLength: 200 }), fc.nat(255)));
  const [stream] = fc.sample(cases, 1);
  const tally = { sent: 0, right: 0, interrupted: 0 };
  for (let round = 0; round < rounds; round++) {
    const shell = Object.values(shells)[round % Object.keys(shells).length];
    const [agent, user, log] = [await window.agent(), await window.terminal(), join(scratchFolder(), 'ran')];
    const checkKeys = await user.typeHere(keyGapMs);
    await window.useStartUp(shell, shell.defines);
    writeFileSync(log, '');
    const state = { going: true, isReloading: false, confirmed: [] };
    const work = async () => {
      while (state.going) {
        const [n, [text, code]] = [tally.sent++, stream.next().value];
        const words = [
          'sh',
          '-c',
          'echo $1 >> "$0"; printf %s "$1:$2."; exit $3',
          log,
          `${n}`,
          text,
          `${code}`,
        ];
        const command = words.map((word, at) => (at ? quote(shell.syntax, word) : word)).join(' ');
        const {
          isError,
          content,
          structuredContent: result,
        } = await agent
          .raw('run_in_terminal', { command })
          .catch(({ message }) => ({ isError: true, content: [{ text: message }] }));
        if (isError) {
          assert.ok(state.isReloading, content[0].text);
          tally.interrupted++;
          continue;
        }
        assert.deepEqual([result.output, result.exit_code], [`${n}:${text}.`, code], JSON.stringify(result));
        state.confirmed.push(String(n));
      }
    };
    const working = Promise.all([work(), work()]);
    const after = (count) =>
      Promise.race([working, waitFor('the commands', () => state.confirmed.length >= count, 120_000)]);
    try {
      await after(perRound - 40);
      await checkKeys();
      state.isReloading = true;
      await window.reload();
      await after(state.confirmed.length + 4);
      state.isReloading = false;
      await after(perRound);
    } finally {
      state.going = false;
    }
    await working;
    const ran = readFileSync(log, 'utf8').trim().split('\n');
    assert.equal(new Set(ran).size, ran.length, 'a command ran twice');
    assert.ok(
      state.confirmed.every((n) => ran.includes(n)),
      'a command did not run',
    );
    tally.right += state.confirmed.length;
    await cleanUp();
    await window.reset();
  }
  return `${tally.right} commands right in ${rounds} reloads; ${tally.interrupted} calls got an error at a reload`;
}
