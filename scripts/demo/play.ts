import { execFileSync } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWindows } from '../../src/system/platform';
import { commandLine } from '../../src/system/shells';
import type { Driver } from '../editor/drivers';
import type { ScratchEditor } from '../editor/scratch-editor';
import { waitFor } from '../wait';

const agent = join(__dirname, 'claude');

/** The editor's settings for the demo. They make its rows say "Demo agent", and New Agent start another. */
export const demoSettings = {
  'termspan.agents': [{ id: 'claude', title: 'Demo agent', command: process.execPath, args: [agent] }],
};

/** Each demo agent's prompt, and the name of its tab once it has done its part. */
const parts: [prompt: string, tab: string][] = [
  ['fix the open redirect', '✓ Fix login (demo)'],
  ['write the release notes', '◐ Write notes (demo)'],
  ['move to zod 4', '🔔 Upgrade zod (demo)'],
];

/** Makes the demo's project, which is a git repository, and gives its folder. */
export function createProject(editor: ScratchEditor): string {
  const folder = editor.folder('demo');
  cpSync(join(__dirname, 'project'), folder, { recursive: true });
  const author = ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.com'];
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    [...author, 'commit', '-m', 'Start'],
  ])
    execFileSync('git', args, { cwd: folder, env: editor.profile.env, stdio: 'pipe' });
  return folder;
}

/** Starts the demo agents in background tabs, and resolves once each tab has its title. */
export async function startAgents(editor: ScratchEditor, driver: Driver): Promise<void> {
  await waitFor('the termspan command', () =>
    existsSync(join(editor.profile.home, '.termspan', 'install.json')),
  );
  await driver.run((api) => api.commands.executeCommand('termspan.agents.focus'));
  await openTerminal(driver, true);
  for (const [prompt, tab] of parts) {
    await openTerminal(driver, false);
    const line = commandLine(isWindows ? 'powershell' : 'bash', [process.execPath, agent, '--', prompt]);
    await driver.run((api, text) => api.window.terminals.at(-1)?.sendText(text), line);
    await waitFor(`the tab "${tab}"`, () =>
      driver.run((api, name) => api.window.terminals.at(-1)?.name === name, tab),
    );
    console.log(`A background tab now reads: ${tab}`);
  }
}

async function openTerminal(driver: Driver, isShown: boolean): Promise<void> {
  await driver.run((api, show) => {
    const terminal = api.window.createTerminal();
    if (show) terminal.show();
  }, isShown);
  await waitFor('a shell', () => driver.run((api) => Boolean(api.window.terminals.at(-1)?.shellIntegration)));
}
