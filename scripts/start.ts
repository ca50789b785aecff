import { randomBytes } from 'node:crypto';
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { commandLine } from '../src/system/shells';
import type { Driver } from './editor/drivers';
import { findEditor, hasDisplay } from './editor/find';
import { ScratchEditor } from './editor/scratch-editor';
import { packageExtension } from './package';
import { artifacts, runCommand } from './places';
import { ensurePrograms } from './programs';
import { waitFor } from './wait';

const forever = 2 ** 31;

async function runDemo(editor: ScratchEditor, driver: Driver): Promise<void> {
  await waitFor('the launcher', () => existsSync(join(editor.profile.home, '.termspan', 'install.json')));
  const openTerminal = async (): Promise<void> => {
    await driver.run((api) => api.window.createTerminal().show());
    await waitFor('a shell', () =>
      driver.run((api) => Boolean(api.window.terminals.at(-1)?.shellIntegration)),
    );
  };
  // The demo runs in the first terminal, behind the second.
  await openTerminal();
  await openTerminal();
  const tab = (): Promise<string | undefined> => driver.run((api) => api.window.terminals[0]?.name);
  console.log(`Background tab before: ${await tab()}`);
  const shell = process.platform === 'win32' ? 'powershell' : 'bash';
  const line = commandLine(shell, ['node', join(__dirname, 'demo', 'client.cjs')]);
  await driver.run((api, text) => api.window.terminals[0]?.sendText(text), line);
  await waitFor("the demo's title", async () => (await tab())?.includes('Demo'));
  console.log(`Background tab after:  ${await tab()}`);
}

async function photograph(page: Page): Promise<void> {
  await page.locator('.notification-toast', { hasText: 'The demo is done' }).waitFor();
  await page.frameLocator('iframe.webview').frameLocator('#active-frame').getByText('360 × 200').waitFor();
  const path = join(artifacts, 'demo.png');
  await page.screenshot({ path });
  console.log(`Screenshot: ${path}`);
}

runCommand(async () => {
  const program = await findEditor();
  const headless = program.kind === 'server' && !hasDisplay();
  if (headless) ensurePrograms(['chromium']);
  const password = randomBytes(12).toString('hex');
  const editor = new ScratchEditor(program, { vsix: await packageExtension(), password });
  const interrupted = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
  const show = async (): Promise<void> => {
    const folder = editor.folder('demo');
    cpSync(join(__dirname, 'demo', 'project'), folder, { recursive: true });
    if (program.kind === 'server') console.log(`Editor: ${await editor.url(folder)}\nPassword: ${password}`);
    const page = headless || program.kind === 'desktop' ? await editor.open(folder) : undefined;
    await runDemo(editor, await editor.driver('demo', undefined, page ? undefined : forever));
    if (page && headless) return photograph(page);
    console.log('Press Ctrl-C to close the editor and remove its scratch profile.');
    await interrupted;
  };
  try {
    await Promise.race([show(), interrupted]);
  } finally {
    await editor.close();
  }
});
