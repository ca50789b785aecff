import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../../scripts/wait';

/** Four agents set 500 titles, half by each route, while the user goes from tab to tab and types in each. */
export async function titles({ editor, window }) {
  let [keystrokes, strays] = [0, 0];
  for (const bySequence of [true, false]) {
    await window.reset();
    await window.set('terminal.integrated.tabs.allowAgentCliTitle', bySequence);
    const tabs = [];
    for (const letter of 'WXYZ') {
      const [terminal, { command, client }] = [await window.terminal(), await window.puppet()];
      const file = join(editor.profile.root, `keys-${terminal.id}`);
      await terminal.send(`${command} & stty -icanon; cat > ${file}`);
      await waitFor('cat', () => existsSync(file));
      tabs.push({ letter, terminal, file, agent: await client, typed: '' });
    }
    let going = true;
    const user = (async () => {
      for (let turn = 0; going; turn++) {
        const tab = tabs[(turn * 3) % 4];
        await tab.terminal.show();
        const keys = '0123456789'.repeat(5).slice(0, 2 + ((turn * 17) % 45));
        await window.page.keyboard.type(keys, { delay: 10 });
        tab.typed += keys;
        const name = await tab.terminal.name();
        if (/^[W-Z]\d/.test(name) && !name.startsWith(tab.letter)) strays++;
      }
    })();
    await Promise.all(
      tabs.map(async (tab, at) => {
        for (let n = at; n < 250; n += 4) {
          await tab.agent.call('set_session_title', { title: (tab.last = `${tab.letter}${n}`) });
          await delay(100 + ((n * 37) % 400));
        }
      }),
    );
    going = false;
    await user;
    for (const { terminal, last, file, typed } of tabs) {
      await terminal.show();
      await terminal.named(last);
      assert.equal(readFileSync(file, 'utf8'), typed, 'a keystroke was lost');
      keystrokes += typed.length;
    }
  }
  return `every tab ends with its own last title; ${keystrokes} keystrokes, none lost; a wrong title was glimpsed ${strays} times`;
}
