import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { afterTest, cleanUp, waitFor } from './scratch';
import { startEditor } from './start-editor';

/** An editor takes many seconds to start, so suites share one. */
export const shared = {};
let starting;

after(() => shared.close?.());

/** Gives the suite's tests `shared`, with the window as new before each. */
export function usesEditor() {
  before(async function () {
    this.timeout(300_000);
    Object.assign(shared, await (starting ??= startEditor()));
  });
  afterEach(async function () {
    const { state, title } = this.currentTest;
    const path = join(artifacts, `failed-${title.replace(/\W+/g, '-').slice(0, 60)}.png`);
    if (state === 'failed') await shared.window.page.screenshot({ path });
    await cleanUp();
    await shared.window.reset();
  });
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

/** Makes this program the default terminal profile for the rest of the test. */
export async function useShell(path) {
  const system = process.platform === 'darwin' ? 'osx' : 'linux';
  const choose = (name) =>
    shared.window.run(
      (api, key, value) => api.workspace.getConfiguration().update(key, value, 1),
      `terminal.integrated.defaultProfile.${system}`,
      name,
    );
  await shared.window.set(`terminal.integrated.profiles.${system}`, { [path]: { path } });
  await choose(path);
  afterTest(() => choose('bash'));
  await waitFor('the profile', () =>
    shared.window.run((api, name) => api.env.shell.split('/').pop() === name, path),
  );
}

export const showSequences = () => shared.window.set('terminal.integrated.tabs.title', '${sequence}');
