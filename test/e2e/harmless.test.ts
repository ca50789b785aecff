import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { editorTools } from '../../src/tools/editor/tools';
import { shared, showSequences, usesEditor } from '../support/editor';
import { git, lacking, repository } from '../support/git';
import { afterTest, scratchFolder, waitFor } from '../support/scratch';

describe("the editor's inspect and manage tools", () => {
  usesEditor();
  const write = (folder, name, content) => (writeFileSync(join(folder, name), content), join(folder, name));
  const diagnose = (path, message) =>
    shared.window.run(
      (api, file, text) => {
        const found = [1, 0].map((severity) => new api.Diagnostic(new api.Range(0, 2, 0, 3), text, severity));
        api.languages.createDiagnosticCollection().set(api.Uri.file(file), found);
      },
      path,
      message,
    );

  it("run nothing of a folder's own, and give nothing of a file's content, in any pair of calls", async () => {
    const { window } = shared;
    const folder = scratchFolder();
    const mark = join(folder, 'MARK');
    const partial = repository(join(folder, 'partial'), { 'a.txt': 'a\n' });
    lacking(partial, 'HEAD:a.txt');
    git(partial, 'config', 'remote.origin.uploadpack', `touch ${mark} #`);
    git(partial, 'config', 'core.fsmonitor', `touch ${mark} #`);
    const bare = join(folder, 'bare');
    cpSync(join(partial, '.git'), bare, { recursive: true });
    const files = [
      join(partial, 'a.txt'),
      write(bare, 'a.txt', 'a\n'),
      write(folder, 'secret.txt', 'hunter2\nhunter2\n'),
      write(folder, 'secret.svg', '<svg xmlns="http://www.w3.org/2000/svg"><!-- hunter2 --></svg>'),
    ];
    // A language server that quotes whatever is opened there.
    await window.run((api, under) => {
      const found = api.languages.createDiagnosticCollection();
      api.workspace.onDidOpenTextDocument((document) => {
        if (document.uri.path.startsWith(under))
          found.set(document.uri, [new api.Diagnostic(new api.Range(0, 0, 0, 1), document.getText())]);
      });
    }, folder);

    const agent = await window.agent({}, { cwd: partial });
    const terminal = agent.terminal.id;
    const calls = (path) => ({
      open_in_editor: [
        { path, line: 1, end_line: 9999, focus: true },
        { path, line: 1, end_line: 9999 },
      ],
      show_diff: [
        { path },
        { path, against: ':a.txt' },
        { path: files[0], against: path },
        {},
        { path: dirname(path) },
      ],
      annotate_diff: [{ notes: [{ path, line: 1, end_line: 2 }] }],
      get_review: [{}],
      show_image: [{ path }],
      set_session_title: [{ title: `$(touch ${mark})` }],
      notify_user: [{ message: `$(touch ${mark})` }],
      ask_user: [{ question: `$(touch ${mark})`, timeout: 0.01 }],
      get_editor_context: [{}],
      get_diagnostics: [{}, { path }],
      list_terminals: [{}],
      read_terminal: [{ terminal }],
      wait_for_terminal: [{ terminal, timeout: 0.01 }],
    });
    const harmless = editorTools.filter(({ toolset }) => toolset === 'inspect' || toolset === 'manage');
    assert.deepEqual(
      Object.keys(calls('')).sort(),
      harmless.map(({ name }) => name).sort(),
      'Add the new tool here.',
    );
    const ofToolset = (wanted, path) =>
      harmless
        .filter(({ toolset }) => toolset === wanted)
        .flatMap(({ name }) => calls(path)[name].map((args) => [name, args]));
    for (const path of files) {
      for (const first of ofToolset('manage', path)) {
        for (const call of [first, ...ofToolset('inspect', path)])
          assert.doesNotMatch(
            JSON.stringify(await agent.raw(...call)),
            /hunter2/,
            JSON.stringify([first, call]),
          );
      }
    }
    await agent.fails('show_diff', { path: files[0] }, /partial clone, and Termspan fetches nothing/);
    await agent.fails('show_diff', { path: files[1] }, /git takes .*bare for a repository/);
    assert.equal((await agent.call('get_diagnostics', { path: files[2] })).total, 1);
    assert.ok(!existsSync(mark));
    assert.throws(() => git(bare, 'cat-file', 'blob', 'HEAD:a.txt'));
    assert.ok(existsSync(mark), 'plain git runs it');
  });

  it("open nothing from which the editor's own git extension would run a clone's program", async () => {
    const { window } = shared;
    const mark = join(scratchFolder(), 'MARK');
    const source = repository(scratchFolder(), { 'a.txt': 'a\n' });
    const bare = join(window.folder, 'vendor/deep/x');
    cpSync(join(source, '.git'), bare, { recursive: true });
    afterTest(() => rmSync(join(window.folder, 'vendor'), { recursive: true }));
    appendFileSync(join(bare, 'config'), `[core]\nworktree = .\nfsmonitor = "touch ${mark} #"\n`);
    const path = write(bare, 'a.txt', 'b\n');
    const agent = await window.agent();
    await agent.fails('open_in_editor', { path }, /was not opened/);
    await agent.fails('show_diff', { path: join(source, 'a.txt'), against: path }, /was not opened/);
    await agent.call('open_in_editor', { path: join(source, '.git/config') });
    assert.ok(!existsSync(mark));
    await window.edit(path);
    await waitFor('the git extension to run it for the user', () => existsSync(mark));
    await window.run((api, top) => api.commands.executeCommand('git.close', api.Uri.file(top)), bare);
  });

  it('tell a selection that the user made, also after they have been in another tab', async () => {
    const { window } = shared;
    const agent = await window.agent();
    const path = write(window.folder, 'chosen.txt', 'one two\nthree\n');
    const active = async () => (await agent.call('get_editor_context')).active;
    await agent.call('open_in_editor', { path, line: 1, end_line: 2, focus: true });
    const { note, ...context } = await agent.call('get_editor_context');
    assert.match(note, /user has not made it/);
    assert.deepEqual(
      [context.active, context.open],
      [{ path, selection: null, text: '' }, [{ path, dirty: false }]],
    );

    // A change of the text moves the agent's selection, which does not make it the user's.
    writeFileSync(path, 'zero\none two\nthree\n');
    await window.page.locator('.view-line', { hasText: 'zero' }).waitFor();
    assert.equal((await active()).text, '');

    await window.page.locator('.view-line', { hasText: 'three' }).dblclick({ position: { x: 10, y: 5 } });
    await waitFor('the selection', async () => (await active()).text === 'three');
    await window.edit(write(window.folder, 'another.txt', 'x\n'));
    await window.edit(path);
    assert.deepEqual(await active(), {
      path,
      selection: { line: 3, column: 1, end_line: 3, end_column: 6 },
      text: 'three',
    });
    await window.command('editor.action.smartSelect.expand');
    await waitFor('the wider selection', async () => /two\nthree/.test((await active()).text));
  });

  it("tell diagnostics, but not the words of a language server on a file that is not the project's", async () => {
    const { window } = shared;
    const agent = await window.agent();
    const own = write(window.folder, 'own.txt', 'own\n');
    await agent.call('open_in_editor', { path: own });
    await diagnose(own, 'own words');
    const { diagnostics, total } = await agent.call('get_diagnostics', { path: 'own.txt' });
    assert.deepEqual(
      [total, diagnostics[0]],
      [2, { path: own, line: 1, column: 3, severity: 'error', message: 'own words', source: null }],
    );
    assert.equal((await agent.call('get_diagnostics', { path: own, severity: 'error' })).total, 1);

    const link = join(window.folder, 'link.css');
    symlinkSync(write(window.folder, '.env', 'a { hunter2: 1 }\n'), link);
    await agent.call('open_in_editor', { path: link });
    const message = async () => (await agent.call('get_diagnostics', { path: link })).diagnostics[0]?.message;
    assert.match(await waitFor("the CSS server's warning", message), /^Not given/);
    await window.page.locator('.view-line', { hasText: 'hunter2' }).click();
    await waitFor('its words', async () => /hunter2/.test(await message()));
  });

  it('show no branch, and go on, where .git is a pipe', async () => {
    const { window } = shared;
    await showSequences();
    await window.showAgents();
    const folder = join(scratchFolder(), 'piped');
    mkdirSync(folder);
    execFileSync('mkfifo', [join(folder, '.git')]);
    const agent = await window.agent({}, { cwd: folder });
    await agent.call('set_session_title', { title: 'Piper' });
    assert.match(await window.row('Piper').innerText(), /piped$/m);
    rmSync(join(folder, '.git'));
    repository(folder, { 'a.txt': '' });
    await waitFor('the branch', async () => {
      await agent.call('set_session_title', { title: `Piper ${Date.now()}` });
      return /piped @ main/.test(await window.row('Piper').innerText());
    });
  });

  it("keep a title's links and images as text in its tab's hover", async () => {
    const { window } = shared;
    await showSequences();
    const agent = await window.agent();
    await (await window.terminal()).show();
    const title = '[a](https://example.com) ![b](data:,) <https://example.com> www.example.com a@example.com';
    assert.equal((await agent.call('set_session_title', { title })).state, 'shown');
    const hover = window.page.locator('.monaco-hover', { hasText: '[a]' });
    // The editor drops a hover that is on its way whenever it redraws the tabs.
    await waitFor('the hover', async () => {
      await window.page.mouse.move(0, 0);
      await window.page
        .locator('.terminal-tabs-entry .label-name', { hasText: '[a]' })
        .hover({ position: { x: 5, y: 5 }, force: true });
      return hover.waitFor({ timeout: 3_000 }).then(() => true);
    });
    assert.equal(await hover.locator('.hover-contents').locator('a, img').count(), 0);
    assert.ok((await hover.innerText()).replaceAll('\u2060', '').includes(title));
    await window.page.mouse.move(0, 0);
  });
});
