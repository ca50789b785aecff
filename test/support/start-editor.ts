import { findEditor } from '../../scripts/editor/find';
import { ScratchEditor } from '../../scripts/editor/scratch-editor';
import { packageExtension } from '../../scripts/package';
import { ensureAgents } from '../../scripts/programs';
import { agentEnvironment, configureAgents, quietPowerShell } from './agents';
import { startModel } from './model';
import { Window } from './window';

/** A real editor with the packaged extension, and the real agents on PATH, on a scripted model. */
export async function startEditor({ prepare, folder = 'project', ...options } = {}) {
  const model = await startModel();
  const editor = new ScratchEditor(await findEditor(), {
    vsix: await packageExtension(),
    env: { ...agentEnvironment(model.url), ...quietPowerShell },
    path: ensureAgents(),
    ...options,
  });
  const close = () => (model.close(), editor.close());
  try {
    configureAgents(editor.profile.home, model.url, [
      editor.folder('project'),
      editor.folder('repository'),
      editor.profile.root,
    ]);
    await prepare?.(editor);
    return { editor, model, close, window: await Window.open(editor, folder) };
  } catch (error) {
    await close();
    throw error;
  }
}
