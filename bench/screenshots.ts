import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts, root, runCommand } from '../scripts/places';
import { waitFor } from '../scripts/wait';
import { repository } from '../test/support/git';
import { startEditor } from '../test/support/start-editor';
import { drawReview } from './review-picture';

/** Claude Code lists only the tools that are always loaded, so the others are called by their full names. */
const plugin = 'mcp__plugin_termspan_termspan__';
const themes = {
  dark: 'Default Dark Modern',
  light: 'Default Light Modern',
  contrast: 'Default High Contrast',
};

/** Three real Claude Code processes on the scripted model: one finished, one working, one at its permission prompt. */
runCommand(async () => {
  const settings = {
    'termspan.alerts': ['needs_you'],
    'workbench.editor.enablePreview': false,
  };
  const running = await startEditor({ settings });
  const { window, model, close } = running;
  const { page } = window;
  const drag = async (x, y, toX, toY) => {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(toX, toY, { steps: 4 });
    await page.mouse.up();
  };
  try {
    for (const name of ['login.js', 'chart.svg'])
      copyFileSync(join(root, 'scripts/demo/project', name), join(window.folder, name));
    repository(window.folder, { 'README.md': '# Shop\n' });
    await window.offer('Set up Termspan');
    await window.reset();
    await window.showAgents();
    let ask;
    const asking = new Promise(
      (resolve) => (ask = () => resolve(['Bash', { command: 'npm install zod@4' }])),
    );
    const terminals = [];
    for (const [prompt, title, ...steps] of [
      [
        'fix the open redirect',
        'Fix login redirect',
        [`${plugin}open_in_editor`, { path: 'login.js:4' }],
        [`${plugin}show_image`, { path: 'chart.svg', caption: 'Before and after the fix' }],
      ],
      ['write the release notes', 'Release notes', () => new Promise(() => undefined)],
      ['move to zod 4', 'Upgrade zod', () => asking],
    ]) {
      model.scripts.set(prompt, [['set_session_title', { title }], ...steps]);
      const terminal = await window.terminal();
      await terminal.show();
      await terminal.send('claude');
      await window.connected(/for shortcuts/);
      await window.tell(prompt);
      await terminal.named(new RegExp(title));
      terminals.push(terminal);
    }
    await terminals[0].show();
    await drag(800, 511, 800, 400);
    const tabs = await page.locator('.tabs-container.has-text, .terminal-tabs-entry').first().boundingBox();
    await drag(tabs.x, 700, 1040, 700);
    await page.frameLocator('iframe.webview').frameLocator('#active-frame').getByText('360 × 200').waitFor();
    ask();
    await window.toast('Needs you').waitFor();
    for (const [name, theme] of Object.entries(themes)) {
      await window.set('workbench.colorTheme', theme);
      await waitFor(
        'the theme',
        async () =>
          (await window.run((api) => api.window.activeColorTheme.kind)) ===
          { light: 1, dark: 2, contrast: 3 }[name],
      );
      const path =
        name === 'dark' ? join(root, 'docs/images/agents.png') : join(artifacts, `agents-${name}.png`);
      await page.screenshot({ path, animations: 'disabled' });
      console.log(path);
    }
    await drawReview(running);
  } finally {
    await close();
  }
});
