import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import { readingMs } from '../../src/tools/confirm/queue';
import { pressOnRow } from '../editor/rows';
import { artifacts } from '../places';

export const thingsToTry = `Things to try in the editor:
  1. "Upgrade zod (demo)" needs you. Answer it from its row in the Agents view.
  2. Under "Fix login (demo)", click "2 files" to review its changes.
  3. Comment on a line there, and run "Termspan: Send Comments".
  4. Run "Termspan: Undo Turn".`;

/** Tries the first two of those, for a machine with no display, and gives the paths of its screenshots. */
export async function takeTour(page: Page): Promise<string[]> {
  const row = (text: string): Locator =>
    page.locator('.part.sidebar .monaco-list-row', { hasText: text }).first();
  const paths: string[] = [];
  const photograph = async (name: string): Promise<void> => {
    const path = join(artifacts, `${name}.png`);
    await page.screenshot({ path, animations: 'disabled' });
    paths.push(path);
  };

  await page.frameLocator('iframe.webview').frameLocator('#active-frame').getByText('360 × 200').waitFor();
  await row('Upgrade the tests too?').waitFor();
  await widenTabs(page);
  await photograph('demo-inbox');

  await pressOnRow(row('Upgrade zod (demo)'), 'Answer Agent');
  const yes = page.locator('.quick-input-widget .monaco-list-row', { hasText: 'Yes' });
  await yes.waitFor();
  // Termspan takes a quicker answer for a stray click.
  await delay(readingMs);
  await yes.click();
  await row('You answered: Yes').waitFor();

  await row('2 files').click();
  await page.locator('.multiDiffEntry .view-line', { hasText: 'isLocal(next)' }).first().waitFor();
  await photograph('demo-review');
  return paths;
}

/** Drags the edge of the terminals' tab list, which is too narrow at first to show whole titles. */
export async function widenTabs(page: Page): Promise<void> {
  const tabs = await page.locator('.part.panel .tabs-container').boundingBox();
  if (!tabs) throw new Error('The list of terminal tabs is not on the screen.');
  const y = tabs.y + tabs.height - 20;
  await page.mouse.move(tabs.x, y);
  await page.mouse.down();
  await page.mouse.move(tabs.x - 110, y, { steps: 4 });
  await page.mouse.up();
}
