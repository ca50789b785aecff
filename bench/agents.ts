import { realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { ensureAgents } from '../scripts/programs';
import { waitFor } from '../scripts/wait';
import { builtInAgents } from '../src/agents/registry';
import { manners } from '../test/support/agents';
import { median, race, report } from './measure';

const callsInTurn = 20;

/** The gap between Claude Code's requests to the model, while it reads a small file over and over in a background tab. */
async function benchToolCalls({ editor, window, model }) {
  const file = join(window.folder, 'small.txt');
  writeFileSync(file, 'small');
  // Termspan follows a Claude Code even without its plugin, so the baseline runs under a name that it does not know.
  const unknown = join(editor.profile.root, 'baseline');
  symlinkSync(realpathSync(join(ensureAgents()[0], 'claude')), unknown);
  await window.showAgents();
  const front = await window.terminal();
  const start = async (command) => {
    const terminal = await window.terminal();
    await terminal.show();
    await terminal.send(command);
    await window.shows(manners.claude.ready);
    return terminal;
  };
  const bare = await start(`env -u CLAUDE_CODE_PLUGIN_DIRS ${unknown}`);
  const ours = await start('claude');
  await window.connected(manners.claude.ready);

  const gapIn = (terminal) => async () => {
    const prompt = `read ${model.scripts.size}x`;
    let begin;
    const begun = new Promise((resolve) => (begin = resolve));
    const call = ['Read', { file_path: file }];
    model.scripts.set(prompt, [() => begun.then(() => call), ...Array(callsInTurn).fill(call)]);
    await terminal.show();
    await window.tell(prompt);
    await front.show();
    // A real model takes a while, in which the editor comes to rest.
    await delay(1_000);
    begin();
    const requests = () => model.requests.filter(({ word, tools }) => word === prompt && tools.length > 0);
    await waitFor('the turn', () => requests().length > callsInTurn + 1, 60_000);
    const times = requests().map(({ at }) => at);
    await delay(1_000);
    return median(times.slice(2).map((at, index) => at - times[index + 1]));
  };
  const gaps = await race(7, { ours: gapIn(ours), bare: gapIn(bare) });
  const rows = await window.page.locator('.part.sidebar .monaco-list-row[aria-level="1"]').count();
  if (rows !== 1) throw new Error('Termspan followed the baseline too.');
  report("Claude Code's quick tool call", gaps.ours, 'ms', {
    against: 'without Termspan',
    base: gaps.bare,
    most: 1.3,
  });
  await window.reset();
}

/** From the model's answer, which makes a real agent in a background tab ask, until the row and the count say so. */
async function benchPermissionPrompt({ window, model }, { id, title }) {
  const { ready, shell } = manners[id];
  const call = id === 'codex' ? ['set_session_title', { title: 'Asked' }] : shell('touch made');
  const times = [];
  while (times.length < 3) {
    await window.showAgents();
    let answer;
    const answered = new Promise((resolve) => (answer = () => resolve(call)));
    const prompt = `bench ${id} ${times.length}`;
    model.scripts.set(prompt, [() => answered]);
    await window.command('termspan.newAgent', id);
    await window.maximisePanel();
    // Gemini CLI has no server before Set Up.
    await (id === 'gemini' ? window.shows(ready) : window.connected(ready));
    await window.tell(prompt);
    await window.row(/working/).waitFor();
    await waitFor('its request', () =>
      model.requests.some(({ word, tools }) => word === prompt && tools.length),
    );
    await (await window.terminal()).show();
    // A real model takes a while, in which the editor comes to rest.
    await delay(2_000);
    const began = performance.now();
    answer();
    await window.page.waitForFunction(() =>
      ['.part.sidebar', '.part.statusbar'].every((part) =>
        /needs you/.test(document.querySelector(part).textContent),
      ),
    );
    times.push(performance.now() - began);
    await window.reset();
  }
  const most = id === 'claude' || id === 'codex' ? 300 : 1_000;
  report(`${title}'s permission prompt, to its row and the count`, median(times), 'ms', { most });
}

export async function benchAgents(running) {
  await benchToolCalls(running);
  for (const agent of builtInAgents) await benchPermissionPrompt(running, agent);
}
