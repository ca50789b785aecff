import type { Locator } from 'playwright-core';
import { waitFor } from '../wait';

/**
 * Presses a button that a row shows while the mouse is over it. The mouse follows the row, which moves when a
 * line above it comes or goes.
 */
export async function pressOnRow(row: Locator, name: string): Promise<void> {
  await waitFor(`the button "${name}"`, async () => {
    await row.hover();
    await row.getByRole('button', { name }).click({ timeout: 5_000 });
    return true;
  });
}
