import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { repository } from './git';
import { afterTest, scratchFolder, waitFor } from './scratch';

const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="10" height="20"/>';
const lines = (word) => Array.from({ length: 200 }, (_, at) => `${word} ${at + 1}\n`).join('');

/** A repository with things to open: a.txt, b.txt (changed), c.txt, mine.txt, p.svg, q.svg and icon.png. */
export function thingsToOpen() {
  const texts = ['a', 'b', 'c', 'mine'].map((name) => [`${name}.txt`, lines(name)]);
  const cwd = repository(scratchFolder(), { ...Object.fromEntries(texts), 'p.svg': svg, 'q.svg': svg });
  writeFileSync(join(cwd, 'b.txt'), lines('b').replace('b 150', 'changed'));
  copyFileSync(join(__dirname, '../../media/icon.png'), join(cwd, 'icon.png'));
  return cwd;
}

const call = fc.constantFrom(
  ['open_in_editor', { path: 'a.txt' }],
  ['open_in_editor', { path: 'c.txt', line: 100, end_line: 110 }],
  ['open_in_editor', { path: 'typed.txt', line: 1, end_line: 1 }],
  ['open_in_editor', { path: 'icon.png' }],
  ['show_diff', { path: 'b.txt' }],
  ['show_diff', { path: 'typed.txt', against: 'p.svg' }],
  ['show_image', { path: 'p.svg' }],
  ['show_image', { path: 'q.svg' }],
);

const sequence = fc.record({
  steps: fc.array(fc.tuple(fc.nat(2), call), { minLength: 2, maxLength: 3 }),
  atOnce: fc.boolean(),
  afresh: fc.constantFrom(true, false, false, false, false),
});

/**
 * Three agents run seeded sequences of openings while the user types in a file, which they may open too. After
 * each, Ctrl+S must save that file with every keystroke. Gives the number of keystrokes.
 */
export async function openWhileTyping(window, count) {
  const cwd = thingsToOpen();
  const { keyboard } = window.page;
  await window.set('files.autoSave', 'off');
  const agents = [];
  while (agents.length < 3) agents.push(await window.agent({}, { cwd }));
  const mine = join(cwd, 'typed.txt');
  writeFileSync(mine, '');
  await window.edit(mine);
  afterTest(() => window.run((api) => api.workspace.saveAll()));
  let keystrokes = 0;
  for (const one of fc.sample(sequence, count)) {
    if (one.afresh)
      await window.run((api) => api.commands.executeCommand('workbench.action.closeEditorsInOtherGroups'));
    // Each sequence's text replaces the last, since a long line slows the editor down.
    await keyboard.press('ControlOrMeta+A');
    let typed = '';
    let going = true;
    const typeOne = () => ((typed += keystrokes++ % 10), keyboard.type(typed.at(-1), { delay: 40 }));
    const typing = (async () => {
      while (going) await typeOne();
      await typeOne();
    })();
    const results = [];
    try {
      for (const [who, [tool, args]] of one.steps) {
        results.push(agents[who].call(tool, args));
        if (!one.atOnce) await results.at(-1);
      }
      const notOpened = (await Promise.all(results)).filter(({ note }) => note);
      assert.deepEqual(notOpened, [], JSON.stringify(one));
    } finally {
      going = false;
      await typing;
    }
    await keyboard.press('ControlOrMeta+S');
    await waitFor(
      `"${typed}" to be saved after ${JSON.stringify(one)}`,
      () => readFileSync(mine, 'utf8') === typed,
    );
    assert.equal((await window.fronts())[0], 'typed.txt*');
  }
  return keystrokes;
}
