import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shared, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';

const svg = (width, inside = '') =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20">${inside}</svg>`;

describe('files, images and notifications', () => {
  usesEditor();
  const write = (name, content) => (
    writeFileSync(join(shared.window.folder, name), content),
    join(shared.window.folder, name)
  );
  const picture = () => shared.window.page.frameLocator('iframe.webview').frameLocator('#active-frame');
  const selections = () =>
    shared.window.run((api) =>
      api.window.visibleTextEditors.map(({ selection: { start, end } }) => [
        start.line + 1,
        start.character + 1,
        end.line + 1,
      ]),
    );

  it('opens a file at a position, from the working directory first', async () => {
    const sub = join(shared.window.folder, 'sub dir');
    mkdirSync(sub, { recursive: true });
    write('a.txt', 'outer\n');
    const path = write('sub dir/a.txt', '\ufeffone\r\ntwo\r\nthree\r\n');
    const odd = write('a.txt:2', 'odd');
    const agent = await shared.window.agent({}, { cwd: sub });
    assert.deepEqual(await agent.call('open_in_editor', { path: 'a.txt:2:3', end_line: 3 }), {
      path,
      line: 2,
    });
    await waitFor('the selection', async () => String(await selections()) === '2,3,3');
    assert.match(
      (await agent.call('open_in_editor', { path: `file://${encodeURI(path)}`, line: 99 })).note,
      /ends at line 3/,
    );
    assert.equal((await agent.call('open_in_editor', { path: 'a.txt:2' })).path, odd);
    await agent.fails(
      'open_in_editor',
      { path: 'none.txt' },
      /Looked at: .*sub dir.none.txt, .*project.none.txt/,
    );
    await agent.fails('open_in_editor', { path: '.' }, /focus: true/);
    assert.equal((await agent.call('open_in_editor', { path: '.', focus: true })).path, sub);
  });

  for (const [where, location] of [
    ['the panel', 1],
    ['the editor area', 2],
  ]) {
    it(`loses no keystroke typed in ${where} to a file, an image or a toast`, async () => {
      write('b.txt', 'b\n');
      write('b.svg', svg(10));
      const agent = await shared.window.agent();
      const allArrived = await (await shared.window.terminal({ location })).typeHere();
      await agent.call('open_in_editor', { path: 'b.txt', line: 1 });
      await agent.call('show_image', { path: 'b.svg' });
      await picture().getByText('10 × 20').waitFor();
      await agent.call('notify_user', { message: 'hello' });
      await agent.call('open_in_editor', { path: 'b.txt' });
      await agent.call('show_image', { path: 'b.svg' });
      await allArrived();
    });
  }

  it('leaves the file that the user types in, and its cursor, alone', async () => {
    const { window } = shared;
    const agent = await window.agent();
    const path = write('mine.txt', '\nsecond\n');
    write('other.txt', 'other\n');
    await agent.call('open_in_editor', { path, line: 1, focus: true });
    await window.page.locator('.monaco-editor.focused').waitFor();
    for (const name of ['other.txt', 'mine.txt:2']) {
      await Promise.all([
        window.page.keyboard.type('0123456789', { delay: 30 }),
        agent.call('open_in_editor', { path: name }),
      ]);
    }
    const text = () =>
      window.run(
        (api, name) => api.workspace.textDocuments.find(({ fileName }) => fileName === name).getText(),
        path,
      );
    await waitFor('the text', async () => (await text()) === '01234567890123456789\nsecond\n', 5_000);
    await window.run((api) => api.workspace.saveAll());
  });

  it('shows an image by its content in one panel, inertly, and follows a rewrite', async () => {
    const agent = await shared.window.agent();
    copyFileSync(join(__dirname, '../../media/icon.png'), join(shared.window.folder, 'icon.dat'));
    assert.equal((await agent.call('show_image', { path: 'icon.dat' })).width, 256);
    await picture().getByText('256 × 256').waitFor();
    const caption = '<script>document.body.remove()</script> [x](command:workbench.action.quit) $(bug)';
    write('chart', svg(30, '<script>parent.document.body.remove()</script>'));
    await agent.call('show_image', { path: 'chart', caption });
    await picture().getByText('30 × 20').waitFor();
    assert.equal(await picture().locator('#caption').textContent(), caption);
    write('chart', svg(40));
    await picture().getByText('40 × 20').waitFor();
    await picture().getByLabel('Zoom in').click();
    assert.equal(
      await picture()
        .locator('img')
        .evaluate((image) => image.clientWidth),
      60,
    );
    write('fake.png', 'text');
    await agent.fails('show_image', { path: 'fake.png' }, /not a PNG/);
    await agent.fails('show_image', { path: 'https://example.com/a.png' }, /is a URL/);
  });

  it('heads a toast with the title, keeps it inert, and leads to a terminal that has moved', async () => {
    const { window } = shared;
    const agent = await window.agent();
    await agent.terminal.show();
    await agent.call('set_session_title', { title: 'Builder' });
    await window.command('workbench.action.terminal.moveToEditor');
    await window.page.locator('.tab', { hasText: 'Builder' }).waitFor();
    await (await window.terminal()).show();
    await agent.call('notify_user', {
      message: '[x](command:workbench.action.quit) <script> $(bug)\x1b[31m',
      level: 'warning',
    });
    const toast = window.toast('Builder: [x]');
    assert.match(await toast.innerText(), /\(command:workbench.action.quit\) <script> \$\(bug\)\[31m/);
    assert.equal(await toast.locator('.notification-list-item-message a').count(), 0);
    await toast.getByRole('button', { name: 'Show' }).click();
    await waitFor('its terminal', agent.terminal.isActive);
  });

  it('leads from a toast to its own half of a split', async () => {
    const { window } = shared;
    const left = await window.agent({ title: 'Left' });
    await left.terminal.show();
    await (await window.terminal({ splitFrom: left.terminal })).show();
    await left.call('notify_user', { message: 'from the left' });
    await window.toast('from the left').getByRole('button', { name: 'Show' }).click();
    await waitFor('its half', left.terminal.isActive);
  });

  it('merges a flood of notifications, and keeps the newest', async () => {
    const agent = await shared.window.agent();
    for (let n = 0; n < 20; n++) await agent.call('notify_user', { message: `flood ${n}.` });
    await shared.window.toast('flood 19.').waitFor();
    assert.ok((await shared.window.toast('flood').count()) <= 2);
  });
});
