import assert from 'node:assert/strict';
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { shared, usesEditor } from '../support/editor';
import { repository } from '../support/git';
import { openWhileTyping, thingsToOpen } from '../support/openings';
import { scratchFolder, waitFor } from '../support/scratch';

describe('what agents open', () => {
  usesEditor();
  let cwd;
  beforeEach(() => (cwd = thingsToOpen()));
  const agents = async (count) => {
    const all = [];
    while (all.length < count) all.push(await shared.window.agent({}, { cwd }));
    return all;
  };
  const tabs = () =>
    shared.window.run((api) => api.window.tabGroups.all.map((group) => group.tabs.map(({ label }) => label)));

  // "npm run stress" goes on to 200.
  it('takes no keystroke and no Ctrl+S from the file that the user types in', async function () {
    this.timeout(300_000);
    assert.ok((await openWhileTyping(shared.window, 30)) >= 60);
  });

  it('gives each agent one place, which outlasts a reload, and has a fourth wait', async () => {
    const { window } = shared;
    await window.showAgents();
    const [one, two, three, four] = await agents(4);
    await window.edit(join(cwd, 'mine.txt'));
    await one.call('open_in_editor', { path: 'a.txt' });
    await two.call('show_diff', { path: 'b.txt' });
    await three.call('show_image', { path: 'p.svg' });
    assert.deepEqual(await window.fronts(), ['mine.txt*', 'a.txt', 'HEAD ↔ b.txt', 'p.svg']);
    await window.page.screenshot({ path: join(artifacts, 'places.png') });
    await three.call('show_image', { path: 'q.svg' });
    await two.call('open_in_editor', { path: 'c.txt' });
    await one.call('show_diff', { path: 'b.txt' });
    await waitFor('one tab each', async () => String(await tabs()) === 'mine.txt,HEAD ↔ b.txt,c.txt,q.svg');

    assert.match((await four.call('open_in_editor', { path: 'a.txt' })).note, /not open.*waits on your row/);
    await window.row('waits to be opened').click();
    await waitFor('what waited', async () => (await window.fronts())[0] === 'a.txt*');

    await window.reload();
    await waitFor('the terminals', async () =>
      (await one.call('list_terminals')).terminals.some(({ self }) => self),
    );
    await one.call('open_in_editor', { path: 'b.txt' });
    assert.deepEqual((await window.fronts()).slice(0, 3), ['a.txt*', 'b.txt', 'c.txt']);
  });

  it('neither covers nor closes a tab that the user has scrolled or clicked in', async () => {
    const { window } = shared;
    const [agent] = await agents(1);
    await window.edit(join(cwd, 'mine.txt'));
    await agent.call('open_in_editor', { path: 'a.txt' });
    const line = (text) => window.page.locator('.view-line', { hasText: new RegExp(`^${text}$`) });
    await line('a.5').hover();
    // A slow reader: what moves just after an opening is taken for the editor's own doing.
    for (let turn = 0; turn < 10; turn++) {
      await window.page.mouse.wheel(0, 50);
      await window.page.waitForTimeout(250);
    }
    await agent.call('open_in_editor', { path: 'b.txt' });
    assert.deepEqual(await window.fronts(), ['mine.txt*', 'a.txt', 'b.txt']);
    await line('b.5').click();
    await line('mine.5').click();
    await agent.call('show_image', { path: 'p.svg' });
    await agent.call('open_in_editor', { path: 'c.txt' });
    assert.deepEqual(await tabs(), [['mine.txt'], ['a.txt'], ['b.txt'], ['p.svg', 'c.txt']]);
  });

  it('keeps to one image panel in an empty window, until the user zooms in it', async () => {
    const [agent] = await agents(1);
    for (const path of ['p.svg', 'q.svg']) await agent.call('show_image', { path });
    await waitFor('one panel', async () => String(await tabs()) === 'q.svg');
    await shared.window.page
      .frameLocator('iframe.webview')
      .frameLocator('#active-frame')
      .getByLabel('Zoom in')
      .click();
    await waitFor('a second panel', async () => {
      await agent.call('show_image', { path: 'q.svg' });
      return (await tabs()).length === 2;
    });
  });

  it('takes the keyboard when asked to only if the user is neither typing nor in another terminal', async () => {
    const { window } = shared;
    const [agent] = await agents(1);
    const args = { path: 'a.txt', line: 1, end_line: 200, focus: true };
    const allArrived = await (await window.terminal()).typeHere();
    assert.match((await agent.call('open_in_editor', args)).note, /keyboard stays/);
    await agent.fails('open_in_editor', { path: window.folder, focus: true }, /keyboard stays/);
    await allArrived();

    await agent.terminal.show();
    assert.equal((await agent.call('open_in_editor', { path: 'mine.txt', focus: true })).note, undefined);
    await window.page.locator('.monaco-editor.focused').waitFor();
    await waitFor('a refusal', async () => {
      await window.page.keyboard.press('ArrowDown');
      return (await agent.call('open_in_editor', { path: 'mine.txt', focus: true })).note;
    });
    assert.deepEqual(await window.fronts(), ['mine.txt*']);
  });

  it("does not widen its column at the cost of the user's", async () => {
    const { window } = shared;
    const [agent] = await agents(1);
    await window.edit(join(cwd, 'mine.txt'));
    await agent.call('open_in_editor', { path: 'a.txt' });
    const layout = (first) =>
      window.run(async (api, id) => {
        if (id) await api.commands.executeCommand(id);
        return (await api.commands.executeCommand('vscode.getEditorLayout')).groups.map(({ size }) => size);
      }, first);
    const widths = await layout('workbench.action.minimizeOtherEditors');
    assert.ok(widths[0] > 2 * widths[1]);
    await agent.call('open_in_editor', { path: 'c.txt', line: 5 });
    await agent.call('show_diff', { path: 'b.txt' });
    assert.deepEqual(await layout(), widths);
  });

  for (const [encoding, setting, bytes] of [
    ['Latin-1', 'iso88591', (text) => Buffer.from(text, 'latin1')],
    ['UTF-16', 'utf8', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ]) {
    it(`shows both sides of a ${encoding} file as the editor does`, async () => {
      const { window } = shared;
      await window.set('files.encoding', setting);
      const folder = repository(scratchFolder(), { 'é b.txt': bytes('été old\n') });
      writeFileSync(join(folder, 'é b.txt'), bytes('été new\n'));
      await (await window.agent()).call('show_diff', { path: join(folder, 'é b.txt') });
      for (const text of [/^été.old$/, /^été.new$/])
        await window.page
          .locator('.monaco-diff-editor .view-line:visible', { hasText: text })
          .first()
          .waitFor();
    });
  }

  it('compares pictures, and gives an error and no tab for a diff that the editor cannot show', async () => {
    const [agent] = await agents(1);
    const folder = repository(scratchFolder(), {
      'was.bin': Buffer.alloc(99),
      'icon.png': readFileSync(join(cwd, 'icon.png')),
    });
    writeFileSync(join(folder, 'was.bin'), 'text now\n');
    truncateSync(join(cwd, 'a.txt'), 60 * 2 ** 20);
    await agent.fails('show_diff', { path: 'a.txt' }, /larger than 50 MB/);
    await agent.fails('show_diff', { path: 'c.txt', against: 'a.txt' }, /larger than 50 MB/);
    await agent.fails('show_diff', { path: join(folder, 'was.bin') }, /HEAD of .* is binary/);
    await agent.fails('show_diff', { path: 'c.txt', against: '--output=x' }, /neither a file nor a revision/);
    await agent.fails('show_diff', { path: 'icon.png' }, /HEAD of .* is no picture/);
    assert.deepEqual(await tabs(), [[]]);
    await agent.call('show_diff', { path: join(folder, 'icon.png') });
    for (const side of [0, 1]) {
      const image = shared.window.page
        .frameLocator('iframe.webview')
        .nth(side)
        .frameLocator('#active-frame')
        .locator('img');
      await waitFor('the picture', () => image.evaluate(({ naturalWidth }) => naturalWidth === 256));
    }
  });
});
