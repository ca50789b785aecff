import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { shared, usesEditor } from '../support/editor';
import { shot } from '../support/reviewing';
import { scratchFolder, waitFor } from '../support/scratch';

const svg = (attributes) =>
  `<svg xmlns="http://www.w3.org/2000/svg" ${attributes}><circle cx="50%" cy="50%" r="20%" fill="teal"/></svg>`;

describe('the image panel', () => {
  usesEditor();
  let path;
  const panel = () => shared.window.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  const drawnWidth = () =>
    panel()
      .locator('img')
      .evaluate((image) => image.clientWidth);

  async function show(attributes, size) {
    path = join(scratchFolder(), 'plot.svg');
    writeFileSync(path, svg(attributes));
    const agent = await shared.window.agent();
    await agent.call('show_image', { path, caption: 'A plot' });
    await panel().getByText(size).waitFor();
  }

  /** The part of the image that lies at a point of the panel, in percent. With no point, at the view's centre. */
  const partAt = (point?) =>
    panel()
      .locator('main')
      .evaluate((main, given) => {
        const view = main.getBoundingClientRect();
        const image = main.firstElementChild.getBoundingClientRect();
        const { x, y } = given ?? {
          x: view.left + main.clientWidth / 2,
          y: view.top + main.clientHeight / 2,
        };
        return [(x - image.left) / image.width, (y - image.top) / image.height].map((part) =>
          Math.round(part * 100),
        );
      }, point);

  it('zooms about the centre of the view, and about a click', async () => {
    await show('width="4000" height="3000"', '4000 × 3000');
    const fitted = await drawnWidth();
    for (let step = 0; step < 4; step++) await panel().getByLabel('Zoom in').click();
    assert.ok((await drawnWidth()) > 4 * fitted);
    assert.deepEqual(await partAt(), [50, 50]);

    await panel().getByRole('button', { name: 'Fit' }).click();
    const { left, top, width, height } = await panel()
      .locator('img')
      .evaluate((image) => image.getBoundingClientRect().toJSON());
    await panel()
      .locator('img')
      .click({ position: { x: width * 0.75, y: height * 0.25 } });
    assert.equal(await drawnWidth(), 4000);
    assert.deepEqual(await partAt({ x: left + width * 0.75, y: top + height * 0.25 }), [75, 25]);
  });

  for (const size of ['', 'width="100%" height="100%"']) {
    it(`draws an SVG with a viewBox and ${size || 'no size'} at the size of the viewBox`, async () => {
      await show(`viewBox="0 0 240 120" ${size}`, '240 × 120');
      assert.equal(await drawnWidth(), 240);
    });
  }

  it('draws an SVG with a tiny viewBox large enough to see', async () => {
    await show('viewBox="-1 -1 2 1"', '200 × 100');
    assert.equal(await drawnWidth(), 200);
  });

  it('follows a file whose folder is removed and made again, whatever is pressed while it is broken', async () => {
    await show('width="200" height="100"', '200 × 100');
    rmSync(dirname(path), { recursive: true });
    await panel().getByText('has been deleted').waitFor();
    mkdirSync(dirname(path));
    writeFileSync(path, '<svg');
    await panel().getByText('is not a whole image').waitFor();
    await panel().getByLabel('Zoom in').click();
    writeFileSync(path, svg('width="300" height="100"'));
    await panel().getByText('300 × 100').waitFor();
    assert.equal(await drawnWidth(), 300);
  });

  it('keeps the picture of a deleted file and says so, until the file is back', async () => {
    await show('width="200" height="100"', '200 × 100');
    rmSync(path);
    await panel().getByText('has been deleted').waitFor();
    assert.equal(await drawnWidth(), 200);
    await shot('image-deleted');
    writeFileSync(path, svg('width="300" height="100"'));
    await panel().getByText('300 × 100').waitFor();
    assert.equal(await panel().getByRole('status').isVisible(), false);
  });

  it('comes back after a reload, and leaves no empty editor group', async () => {
    const { window } = shared;
    const mine = join(scratchFolder(), 'mine.txt');
    writeFileSync(mine, 'mine');
    await window.edit(mine);
    await show('width="200" height="100"', '200 × 100');
    await window.reload();
    await panel().getByText('200 × 100').waitFor();
    assert.equal(await panel().locator('#caption').textContent(), 'A plot');
    assert.deepEqual(await window.fronts(), ['mine.txt*', 'plot.svg']);
    writeFileSync(path, svg('width="300" height="100"'));
    await waitFor('the new picture', async () => (await drawnWidth()) === 300);
  });
});
