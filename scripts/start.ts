import { randomBytes } from 'node:crypto';
import { createProject, demoSettings, startAgents } from './demo/play';
import { takeTour, thingsToTry } from './demo/tour';
import { findEditor, hasDisplay } from './editor/find';
import { ScratchEditor } from './editor/scratch-editor';
import { packageExtension } from './package';
import { runCommand } from './places';
import { ensurePrograms } from './programs';

/** The longest that a timer can wait. A person may take any time to open code-server's address. */
const forever = 2 ** 31 - 1;

runCommand(async () => {
  const program = await findEditor();
  const isHeadless = program.kind === 'server' && !hasDisplay();
  ensurePrograms(isHeadless ? ['git', 'chromium'] : ['git']);
  const password = randomBytes(12).toString('hex');
  const vsix = await packageExtension();
  const editor = new ScratchEditor(program, { vsix, password, machineSettings: demoSettings });
  const interrupted = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
  const show = async (): Promise<void> => {
    const folder = createProject(editor);
    const isOpenedByUser = program.kind === 'server' && !isHeadless;
    if (isOpenedByUser) console.log(`Open ${await editor.url(folder)}\nPassword: ${password}`);
    const page = isOpenedByUser ? undefined : await editor.open(folder);
    await startAgents(editor, await editor.driver('demo', undefined, isOpenedByUser ? forever : undefined));
    if (page && isHeadless) {
      console.log(`There is no display, so the demo plays itself:\n${(await takeTour(page)).join('\n')}`);
      return;
    }
    console.log(`${thingsToTry}\nPress Ctrl-C here to close the editor and remove its scratch profile.`);
    await interrupted;
  };
  try {
    await Promise.race([show(), interrupted]);
  } finally {
    await editor.close();
  }
});
