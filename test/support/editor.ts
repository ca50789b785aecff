import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { cleanUp, waitFor } from './scratch';
import { startEditor } from './start-editor';

/** An editor takes many seconds to start, so suites share one. */
export const shared = {};
let starting;
let closeShared;

// The screenshots use this file too, with no test runner.
globalThis.after?.(() => closeShared?.());

/** Gives the suite's tests `shared`, with the window as new before each. */
export function usesEditor() {
  before(async function () {
    this.timeout(300_000);
    Object.assign(shared, await (starting ??= startEditor().then(pastFirstRun)));
  });
  resetsWindow();
}

/** For a suite that changes its editor for good, or needs its first run. */
export function usesOwnEditor(options?) {
  let own;
  before(async function () {
    this.timeout(300_000);
    own = await startEditor(options);
    Object.assign(shared, own);
  });
  after(() => own?.close());
  resetsWindow();
}

async function pastFirstRun(running) {
  closeShared = running.close;
  await dismissSetUp(running.window);
  return running;
}

/** Waits for the first run's offer, and clears it away unanswered. */
export async function dismissSetUp(window) {
  await window.offer('Set up Termspan');
  await window.reset();
}

function resetsWindow() {
  afterEach(async function () {
    const { state, title } = this.currentTest;
    const path = join(artifacts, `failed-${title.replace(/\W+/g, '-').slice(0, 60)}.png`);
    if (state === 'failed') await shared.window.page.screenshot({ path });
    await cleanUp();
    await shared.window.reset();
  });
}

/** Accepts the first run's offer, with every line ticked. */
export async function acceptSetUp() {
  const { window } = shared;
  await (await window.offer('Set up Termspan')).getByRole('button', { name: 'Set Up…' }).click();
  await window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await window.offer('Termspan is set up', 90_000);
  await window.reset();
}

/** Answers the question that Codex asks at its first start after Set Up. */
export async function trustCodexHooks() {
  const { window } = shared;
  await window.shows(/Trust all and continue/);
  await window.page.keyboard.press('ArrowDown', { delay: 300 });
  await window.page.keyboard.press('Enter');
}

/** Answers a permission prompt. An agent ignores a key that comes just as its prompt appears. */
export async function answerPrompt(asks, key) {
  const { window } = shared;
  await window.shows(asks);
  await window.page.keyboard.press('Shift', { delay: 700 });
  // While any toast is up, the editor takes Escape to hide it, and the terminal gets nothing.
  if (key === 'Escape') await window.run((api) => api.commands.executeCommand('notifications.hideToasts'));
  await window.page.keyboard.press(key);
}

/** A prompt on which the model makes these calls, and the requests that it then gets. */
export function script(...steps) {
  const { model } = shared;
  const word = `task${model.scripts.size}x`;
  model.scripts.set(word, steps);
  const requests = () =>
    model.requests.filter((request) => request.word === word && request.tools.length > 0);
  return {
    word,
    prompt: `do ${word}`,
    request: (at) => waitFor(`request ${at} to the model`, () => requests()[at], 60_000),
  };
}

export const tell = (prompt) => shared.window.tell(prompt);
export const connected = (ready) => shared.window.connected(ready);
export const useShell = (path) => shared.window.useShell(path);

/** Whether the editor shows agents' titles at its default settings, as VS Code 1.139 does and 1.99 does not. */
export const isCurrentEditor = () =>
  shared.window.run(
    (api) =>
      api.workspace.getConfiguration().inspect('terminal.integrated.tabs.allowAgentCliTitle').defaultValue ===
      true,
  );

/** Leaves current VS Code at its default settings, and gives an older one what Set Up would. */
export async function showSequences() {
  if (!(await isCurrentEditor())) await shared.window.set('terminal.integrated.tabs.title', '${sequence}');
}

/** Leaves the rename command as the only way to a tab. */
export async function hideSequences() {
  if (await isCurrentEditor()) await shared.window.set('terminal.integrated.tabs.allowAgentCliTitle', false);
}

/** A step of a script that waits until it is opened. */
export function gate(step?) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, step: () => opened.then(() => step) };
}
