import { join } from 'node:path';
import { pressOnRow } from '../../scripts/editor/rows';
import { artifacts } from '../../scripts/places';
import { manners } from './agents';
import { answerPrompt, script, shared } from './editor';
import { waitFor } from './scratch';

export const shot = (name) =>
  shared.window.page.screenshot({ path: join(artifacts, `${name}.png`), animations: 'disabled' });

/** The line of the Agents view that has this text, once it is there. */
export async function line(text) {
  const found = shared.window.row(text);
  await found.waitFor();
  return found;
}

export async function unfold(text) {
  const found = await line(text);
  if ((await found.getAttribute('aria-expanded')) === 'false')
    await found.locator('.monaco-tl-twistie').click();
}

/** Longer than the Agents view holds back a minor change. */
const stillMs = 1_500;

/**
 * Waits until the Agents view has stopped changing. While the editor redraws a tree, it does not tell a button's or
 * a menu's command which row was meant.
 */
export const viewAtRest = () =>
  shared.window.page.locator('.part.sidebar').evaluate(async (view, ms) => {
    let hasChanged = true;
    const observer = new MutationObserver(() => (hasChanged = true));
    observer.observe(view, { childList: true, subtree: true });
    while (hasChanged) {
      hasChanged = false;
      await new Promise((resolve) => setTimeout(resolve, ms));
    }
    observer.disconnect();
  }, stillMs);

/** Presses a button that a line shows while the mouse is over it. */
export async function pressOn(text, name) {
  const found = await line(text);
  await viewAtRest();
  await pressOnRow(found, name);
}

/** A file's part of the multi-file diff. */
export const diffOf = (name) =>
  shared.window.page.locator('.multiDiffEntry:visible', {
    has: shared.window.page.locator('.header', { hasText: name }),
  });

export const inFront = (label) =>
  waitFor(`the tab ${label}`, async () => (await shared.window.fronts()).some((front) => label.test(front)));

/** Comments on a line of the multi-file diff, with the mouse and the keyboard. */
export async function comment(name, code, text) {
  const { page } = shared.window;
  const editor = diffOf(name).locator('.editor.modified');
  const target = editor.locator('.view-line', { hasText: code }).last();
  const box = page.locator('.review-widget .comment-form .monaco-editor.focused');
  await waitFor('the comment box', async () => {
    // On a busy machine, the box of an earlier click can come after that try has given up.
    if (await box.isVisible()) return true;
    await target.hover({ position: { x: 20, y: 8 } });
    await editor.locator('.comment-range-glyph.line-hover').click({ timeout: 1_000 });
    await box.waitFor({ timeout: 2_000 });
    return true;
  });
  await page.keyboard.type(text);
  await page
    .locator('.review-widget')
    .getByRole('button', { name: 'Add Comment' })
    .locator('visible=true')
    .last()
    .click();
  await thread(text).getByText('Not sent').waitFor();
}

export const thread = (text) => shared.window.page.locator('.review-widget:visible', { hasText: text });

/** Has the agent in the active terminal run a shell command, and lets it. */
export async function edits(id, command, ...more) {
  const played = script(manners[id].shell(command), ...more);
  await shared.window.tell(played.prompt);
  await allow(id);
  await played.request(1);
  return played;
}

export const allow = (id) => answerPrompt(manners[id].asks, 'Enter');
