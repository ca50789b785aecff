import { join } from 'node:path';
import { findEditor } from '../../scripts/editor/find';
import { ScratchEditor } from '../../scripts/editor/scratch-editor';
import { vsixPath } from '../../scripts/package';
import { artifacts } from '../../scripts/places';
import { ensureAgents } from '../../scripts/programs';
import { agentEnvironment, configureAgents } from './agents';
import { startModel } from './model';
import { cleanUp } from './scratch';
import { Window } from './window';

/** A real editor with the packaged extension, and the real agents on PATH, on a scripted model. */
export async function startEditor(options = {}) {
  const model = await startModel();
  const editor = new ScratchEditor(await findEditor(), {
    vsix: vsixPath(),
    env: agentEnvironment(model.url),
    path: [ensureAgents()],
    ...options,
  });
  const close = () => (model.close(), editor.close());
  try {
    configureAgents(editor.profile.home, model.url, [editor.folder('project'), editor.profile.root]);
    return { editor, model, close, window: await Window.open(editor, 'project') };
  } catch (error) {
    await close();
    throw error;
  }
}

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

export const showSequences = () => shared.window.set('terminal.integrated.tabs.title', '${sequence}');
