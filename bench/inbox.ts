import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../scripts/wait';
import { settleMs } from '../src/base/pace';
import { Window } from '../test/support/window';
import { watchLoop, watchTimers } from './host-probes';
import { median, report } from './measure';
import { standInAgent } from './stand-in';

const windowCount = 5;
const agentsInEach = 20;
const idleWatchMs = 130_000;

async function standIns(window) {
  const agents = [];
  for (let n = 0; n < agentsInEach; n++) {
    const hook = await standInAgent(window);
    await hook('UserPromptSubmit', { prompt: `Task ${n} of ${window.name}` });
    await hook(n % 10 ? 'Stop' : 'PermissionRequest', { last_assistant_message: 'An answer. '.repeat(300) });
    agents.push({ hook });
  }
  return agents;
}

/** When the status bar next says this count, by the page's own clock. */
const countedAt = (window, count) =>
  window.page.evaluate(
    `new Promise((resolve) => {
      const bar = document.querySelector('.part.statusbar');
      const look = () => bar.textContent.includes(' ${count} agents need you') && resolve(Date.now());
      new MutationObserver(look).observe(bar, { subtree: true, childList: true, characterData: true });
      look();
    })`,
  );

async function benchWindows({ editor, window: first }) {
  const windows = [first];
  while (windows.length < windowCount) windows.push(await Window.open(editor, `window-${windows.length}`));
  const timers = await Promise.all(windows.map(watchTimers));
  const agents = [];
  for (const window of windows) {
    await window.setFocus(window === first);
    await window.command('termspan.agents.focus');
    agents.push(await standIns(window));
  }
  const waiting = (windowCount * agentsInEach) / 10;
  await Promise.all(windows.map((window) => countedAt(window, waiting)));

  const lags = [];
  for (let round = 0; round < 20; round++) {
    const owner = round % windowCount;
    for (const [event, count] of [
      ['PermissionRequest', waiting + 1],
      ['Stop', waiting],
    ]) {
      await delay(1_500);
      const counted = Promise.all(windows.map((window) => countedAt(window, count)));
      await agents[owner][1].hook(event);
      const times = await counted;
      lags.push(Math.max(...times.filter((_, at) => at !== owner)) - times[owner]);
    }
  }
  report('A change, to the count in the last of 4 other windows, beyond its own', median(lags), 'ms', {
    most: 100,
  });
  report('The same, at worst of 40', Math.max(...lags), 'ms');

  await waitFor('the user to be away', () => first.run((api) => !api.window.state.active), 180_000);
  await delay(settleMs + 5_000);
  await Promise.all(timers.map((fired) => fired()));
  await delay(idleWatchMs);
  const fired = (await Promise.all(timers.map((one) => one()))).flat();
  if (fired.length === 0) throw new Error('No timer of Termspan was seen at all.');
  const shortest = Math.min(...fired.filter((ms) => ms > 0));
  report('Idle with 100 agents: the fastest timer', 60_000 / shortest, 'a minute', { most: 1 });
  report(
    'Idle: timers that fire in a window, with those of no delay',
    (fired.length / windowCount) * (60_000 / idleWatchMs),
    'a minute',
  );
  for (const window of windows) await window.reset();
  for (const window of windows.slice(1)) await window.page.close({ runBeforeUnload: true });
}

function writeConversations(home, cwd, count, bytes) {
  const line = (record) => `${JSON.stringify(record)}\n`;
  const step = line({
    type: 'assistant',
    cwd,
    gitBranch: 'main',
    message: { content: 'Some wörds. '.repeat(150) },
  });
  const steps = step.repeat(Math.ceil(bytes / Buffer.byteLength(step)));
  return Array.from({ length: count }, (_, n) => {
    const [folder, text] = [n % 10 < 2 ? cwd : `/elsewhere/${n % 40}`, `Conversation ${n}`];
    const [path, head] =
      n % 2
        ? [
            `.claude/projects/${folder.replace(/\W/g, '-')}/bench-${n}.jsonl`,
            line({ type: 'user', cwd: folder, message: { content: text } }),
          ]
        : [
            `.codex/sessions/2020/01/${10 + (n % 20)}/rollout-${n}.jsonl`,
            line({ type: 'session_meta', payload: { id: `bench-${n}`, cwd: folder } }) +
              line({ payload: { item: { type: 'UserMessage', content: text } } }),
          ];
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), head + steps, { flush: true });
    return join(home, path);
  });
}

async function benchResume({ editor, window }) {
  const files = writeConversations(editor.profile.home, window.folder, 2_000, 500_000);
  // Termspan's own list would be there at once, and is not what is measured.
  rmSync(join(editor.profile.home, '.termspan', 'conversations.json'), { force: true });
  const picker = window.picker('Resume a Conversation');
  const runs = [];
  while (runs.length < 5) {
    await delay(1_000);
    const longestPause = await watchLoop(window);
    const began = performance.now();
    await window.command('termspan.resumeAgent');
    // A closed picker can keep its rows.
    await window.page.waitForFunction(() => {
      const list = document.querySelector('.quick-input-list');
      return list?.checkVisibility() && /Conversation \d/.test(list.textContent);
    });
    const first = performance.now() - began;
    await window.page.waitForFunction(
      (count) =>
        document.querySelector('.quick-input-list [aria-setsize]')?.getAttribute('aria-setsize') >= count,
      files.length,
    );
    const all = performance.now() - began;
    runs.push({ first, all, pause: (await longestPause()).busy });
    await window.page.keyboard.press('Escape');
    await picker.waitFor({ state: 'hidden' });
  }
  const of = (field) => runs.map((run) => run[field]);
  report('Resume over 2,000 conversations of 1 GB: first entries', median(of('first')), 'ms', { most: 300 });
  report('The same: all entries', median(of('all')), 'ms');
  report('The same: longest pause in five openings', Math.max(...of('pause')), 'ms', { most: 50 });
  for (const file of files) rmSync(file);
}

export async function benchInbox(running) {
  await benchResume(running);
  await benchWindows(running);
}
