import { setTimeout as delay } from 'node:timers/promises';

import { median, report } from './measure';

const cases = [
  ['claude', 'Claude Code', /for shortcuts/, ['Bash', { command: 'touch made' }]],
  ['codex', 'Codex', /OpenAI Codex[^]*scripted/, ['set_session_title', { title: 'Asked' }]],
];

/** From the model's answer, which makes a real agent in a background tab ask, until the row and the count say so. */
export async function benchAgents({ window, model }) {
  const { page } = window;
  for (const [id, name, ready, call] of cases) {
    const times = [];
    while (times.length < 3) {
      await window.showAgents();
      let answer;
      const answered = new Promise((resolve) => (answer = () => resolve(call)));
      const prompt = `bench ${id} ${times.length}`;
      model.scripts.set(prompt, [() => answered]);
      await window.command('termspan.newAgent', id);
      await window.connected(ready);
      await window.tell(prompt);
      await window.row(/working/).waitFor();
      await (await window.terminal()).show();
      // A real model takes a while, in which the editor comes to rest.
      await delay(2_000);
      const began = performance.now();
      answer();
      await page.waitForFunction(() =>
        ['.part.sidebar', '.part.statusbar'].every((part) =>
          /needs you/.test(document.querySelector(part).textContent),
        ),
      );
      times.push(performance.now() - began);
      await window.reset();
    }
    report(`${name}'s permission prompt, to its row and the count`, median(times), 'ms', { most: 1_000 });
  }
}
