import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { manners } from '../support/agents';
import { acceptSetUp, gate, script, shared, showSequences, usesOwnEditor } from '../support/editor';
import { git, repository } from '../support/git';
import { contentsOf, write } from '../support/review';
import {
  allow,
  comment,
  diffOf,
  edits,
  inFront,
  line,
  pressOn,
  shot,
  thread,
  unfold,
} from '../support/reviewing';
import { afterTest, scratchFolder, waitFor } from '../support/scratch';
import { Window } from '../support/window';

/** Claude Code offers the model these only after a search. */
const tool = (name) => `mcp__plugin_termspan_termspan__${name}`;
const login = 'export function login(user) {\n  const token = issue(user);\n  return token;\n}\n';

describe("reviewing real agents' changes in the user's own checkout", () => {
  usesOwnEditor({
    prepare: (editor) =>
      repository(editor.folder('project'), {
        ...{
          'src/login.js': login,
          'notes.txt': 'notes\n',
          'old.txt': 'to be renamed\n',
          'gone.txt': 'gone\n',
        },
        ...{ 'logo.bin': Buffer.from([0, 1, 2]), '.gitignore': '.env\n' },
      }),
  });
  let window;
  before(async function () {
    this.timeout(200_000);
    window = shared.window;
    await acceptSetUp();
  });
  beforeEach(async () => {
    await showSequences();
    await window.showAgents();
    afterTest(() => (git(window.folder, 'checkout', '.'), git(window.folder, 'clean', '-fdq')));
  });
  const at = (name) => join(window.folder, name);
  const read = (name) => readFileSync(at(name), 'utf8');
  const panel = () => window.page.locator('.part.panel .xterm:visible');

  async function start(id) {
    await window.command('termspan.newAgent', id);
    await window.maximisePanel();
    const terminal = await window.connected(manners[id].ready);
    await window.rowIn('ready', '.*').waitFor();
    return terminal;
  }
  async function back(terminal) {
    await terminal.show();
    await window.maximisePanel();
  }
  const resultOf = async (played, step) => (await played.request(step)).conversation.replaceAll('\\"', '"');

  it("takes Claude Code through an edit, a comment, a reload, a fix and an undo, beside the user's own edits", async () => {
    write(window.folder, { 'notes.txt': 'my own notes\n', '.env': 'secret' });
    const terminal = await start('claude');
    const own = contentsOf(at('.git/objects'));
    await edits(
      'claude',
      "sed -i.bak 's/return token/return token.value/' src/login.js && rm src/login.js.bak && echo test > src/login.test.js",
    );
    await unfold('2 files +2 −1');
    await line(/login\.test\.js.*\+1 −0 · added/);
    await window.command('termspan.showChanges');
    await inFront(/Last Turn/);
    await comment('login.js', 'token.value', 'This can be null.');
    await panel().waitFor();
    await line(/1 comment.*1 not sent/);
    await shot('review-comment');

    await window.reload();
    await thread('This can be null.').waitFor();
    write(window.folder, { 'src/login.js': `// Mine.\n${read('src/login.js')}` });
    await window.rowIn('finished', '.*').waitFor();
    const fix = script(
      [tool('get_review'), {}],
      manners.claude.shell("sed -i.bak 's/token.value/token?.value/' src/login.js && rm src/login.js.bak"),
      [
        tool('annotate_diff'),
        {
          notes: [
            { reply_to: 'c1', text: 'Guarded [now](command:x).' },
            { path: 'src/login.js', line: 3, text: 'Note `issue` here.' },
          ],
          resolve: ['c1'],
        },
      ],
    );
    await comment('login.test.js', 'test', fix.prompt);
    await diffOf('login.test.js').locator('.editor.modified .view-line').getByText('test').first().dblclick();
    await window.page.locator('.part.editor .title').getByRole('button', { name: 'Send Comments' }).click();
    assert.match(
      (await fix.request(0)).conversation,
      /Comment c1 on src\/login\.js:4\\n```\\n {2}return token\.value;\\n```\\nThis can be null\./,
    );
    const review = await resultOf(fix, 1);
    assert.match(review, /"path":"src\/login.js","status":"modified","added":2,"removed":1,"shared":true/);
    assert.match(
      review,
      /"id":"c1","path":"src\/login.js","line":4,"end_line":4,"author":"user","text":"This can be null.","resolved":false/,
    );
    assert.match(review, /"selection":\{"path":"src\/login.test.js","line":1,.*?"text":"test"/);
    assert.doesNotMatch(review, /"path":"notes\.txt/);
    await back(terminal);
    await allow('claude');
    assert.match(await resultOf(fix, 3), /"ids":\["c3","c4"\]/);
    await line('1 file +1 −1');
    await window.command('termspan.showChanges', 'all');
    await inFront(/Since It Began/);
    await diffOf('About These Changes')
      .getByText(/login\.js.may.be.someone.else/)
      .waitFor();
    await thread('Note `issue` here.').waitFor();
    // The editor folds a resolved thread.
    await diffOf('login.js').locator('.comment-range-glyph.comment-thread').click();
    await thread('Guarded [now](command:x).')
      .getByText(/Outdated · Resolved/)
      .waitFor();
    await shot('review-answers');

    await pressOn('1 file +1 −1', 'Undo Turn');
    await window.dialog().getByText('Restore: src/login.js').waitFor();
    await shot('review-undo');
    await window.press('Undo');
    await line(/1 file \+1 −1.*undone/);
    assert.equal(read('src/login.js'), `// Mine.\n${login.replace('return token', 'return token.value')}`);
    await back(terminal);
    const held = gate();
    const next = script(held.step);
    afterTest(held.open);
    await window.tell(next.prompt);
    assert.match(
      await resultOf(next, 0),
      /The user has undone your changes to these files in .*: \\*"src\/login.js/,
    );
    await window.command('termspan.redoTurn');
    await window.toast('in the middle of a turn').waitFor();
    held.open();
    await window.rowIn('finished', '.*').waitFor();
    await window.command('termspan.redoTurn');
    await window.press('Redo');
    await waitFor('the redo', () => read('src/login.js').includes('token?.value'));
    assert.deepEqual(
      [read('notes.txt'), read('.env'), contentsOf(at('.git/objects'))],
      ['my own notes\n', 'secret', own],
    );
  });

  it("marks what may be the other agent's or the user's, when Gemini and Codex share the checkout, and undoes only the rest", async () => {
    const gemini = await start('gemini');
    const held = gate();
    afterTest(held.open);
    await edits('gemini', 'echo gemini > gemini.txt', held.step);
    await window.command('termspan.newAgent', 'codex');
    await window.shows(/Continue without trusting/);
    await window.page.keyboard.press('ArrowUp', { delay: 300 });
    await window.page.keyboard.press('Enter');
    await window.connected(manners.codex.ready);
    await edits('codex', 'echo codex > codex.txt');
    await line(/1 file \+1 −0.*1 maybe not its own/);
    await window.edit(at('notes.txt'));
    await window.page.keyboard.type('my ');
    await window.run((api) => api.window.activeTextEditor.document.save());
    held.open();
    await unfold(/3 files \+3 −1.*2 maybe not its own/);
    await line(/codex\.txt.*maybe not its own/);
    await pressOn('3 files', 'Undo Turn');
    await window.dialog().getByText('codex.txt: another agent worked here meanwhile').waitFor();
    await window.dialog().getByText('notes.txt: you changed it too').waitFor();
    await shot('review-shared');
    await window.press('Undo');
    await waitFor('the undo', () => !existsSync(at('gemini.txt')));
    assert.deepEqual([read('codex.txt'), read('notes.txt')], ['codex\n', 'my notes\n']);

    await pressOn(/codex\.txt.*maybe/, 'Undo This File');
    await window.press('Choose Files…');
    await window.pick('codex.txt');
    await window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
    await window.press('Undo');
    await waitFor('the picked file', () => !existsSync(at('codex.txt')));
    await back(gemini);
    const next = script();
    await window.tell(next.prompt);
    assert.match((await next.request(0)).conversation, /The user has undone your changes.*gemini\.txt/);

    await edits('gemini', 'echo gemni > gemini.txt');
    await pressOn(/^1 file \+1 −0$/, 'Show Changes');
    const fix = script(manners.gemini.shell('echo gemini > gemini.txt'));
    await comment('gemini.txt', 'gemni', `A typo: ${fix.prompt}`);
    await window.command('termspan.sendComments');
    assert.match((await fix.request(0)).conversation, /Comment c1 on gemini\.txt:1/);
    await back(gemini);
    await allow('gemini');
    await line('1 file +1 −1');
  });

  for (const id of ['opencode', 'pi', 'copilot', 'qwen']) {
    it(`counts and undoes a turn of ${id}`, async () => {
      const terminal = await start(id);
      write(window.folder, { 'gone.txt': 'mine\n' });
      await edits(id, 'echo one >> notes.txt');
      await line(/^\d files? \+\d −\d/);
      await window.rowIn('finished', '.*').waitFor();
      await window.command('termspan.undoTurn');
      await window.dialog().getByText('Restore: notes.txt').waitFor();
      const isTold = /is told with its next prompt/.test(await window.dialog().innerText());
      await window.press('Undo');
      await line(/(?<!partly )undone/);
      assert.deepEqual(
        [read('notes.txt'), read('gone.txt'), isTold],
        ['notes\n', 'mine\n', id === 'opencode' || id === 'pi'],
      );
      await back(terminal);
      const next = script();
      await window.tell(next.prompt);
      assert.equal(/has undone your changes/.test((await next.request(0)).conversation), isTold);
    });
  }

  it('shows each kind of file for what it is, and lets no note and no show_diff take a key or the panel', async () => {
    await start('claude');
    const command =
      'mv old.txt new.txt; rm gone.txt; printf "\\0\\3" > logo.bin; ln -s notes.txt link; head -c 11000000 /dev/zero > big.dat; echo more >> notes.txt';
    await edits('claude', command);
    await unfold('6 files +1 −1');
    for (const text of [
      /big\.dat.*added · large/,
      /gone\.txt.*deleted/,
      /link.*added · link/,
      /logo\.bin.*binary/,
      /new\.txt.*renamed from old\.txt/,
    ])
      await line(text);
    await window.command('termspan.showChanges');
    await diffOf('big.dat')
      .getByText(/Large.file.of.11,000,000.bytes/)
      .waitFor();
    await diffOf('link')
      .getByText(/Symbolic.link.to.notes\.txt/)
      .waitFor();
    await shot('review-kinds');
    await (await line(/^notes\.txt/)).click();
    await inFront(/: notes\.txt/);

    const held = gate([
      tool('annotate_diff'),
      {
        notes: [
          { path: 'notes.txt', line: 2, text: 'Why this line' },
          { path: 'notes.txt', line: 1 },
        ],
      },
    ]);
    const next = script(
      held.step,
      [tool('show_diff'), {}],
      [tool('show_diff'), { path: 'notes.txt', line: 2 }],
    );
    await (await window.activeTerminal()).show();
    await window.tell(next.prompt);
    await next.request(0);
    const allArrived = await (await window.terminal()).typeHere();
    held.open();
    await thread('Why this line').first().waitFor();
    assert.match(await resultOf(next, 2), /"path":"new.txt","status":"renamed".*waits on your row/);
    await next.request(3);
    await allArrived();
    await panel().waitFor();
    await shot('review-note');
    await window.answerToast('wants to show changes in project', 'Open');
    await inFront(/Its Changes/);
  });

  it("shows, comments on and undoes another window's agent, and knows of that window's unsaved edits", async () => {
    await start('claude');
    await edits('claude', 'echo one >> notes.txt; echo two >> gone.txt');
    await line('2 files');
    await window.set('files.autoSave', 'off');
    await window.edit(at('gone.txt'));
    await window.page.keyboard.type('unsaved ');
    afterTest(() => window.command('workbench.action.revertAndCloseActiveEditor'));
    const other = await Window.open(shared.editor, 'repository');
    shared.window = other;
    afterTest(() => ((shared.window = window), other.page.close()));
    await other.command('termspan.agents.focus');
    await (await line('2 files')).click();
    await comment('gone.txt', 'two', 'From afar');
    await thread('From afar').getByText('From afar').hover();
    await thread('From afar').getByRole('button', { name: 'Edit Comment' }).click();
    await other.page.locator('.review-comment .monaco-editor.focused').waitFor();
    await other.page.keyboard.type(', edited');
    await other.page.locator('.review-comment').getByRole('button', { name: 'Save' }).click();
    await window.row('1 comment').locator('.monaco-tl-twistie').click();
    await window.row(/gone\.txt:2.*From afar, edited/).waitFor();
    await pressOn('2 files', 'Undo Turn');
    await other.dialog().getByText('gone.txt: it has unsaved edits').waitFor();
    await other.press('Undo');
    await window.row(/2 files.*undone/).waitFor();
    assert.deepEqual([read('notes.txt'), read('gone.txt')], ['notes\n', 'gone\ntwo\n']);
  });

  it('says that there are no checkpoints outside a repository, and takes none while they are off', async () => {
    const outside = await window.terminal({ cwd: scratchFolder() });
    await outside.send('gemini');
    await line('No checkpoints: not in a git repository');
    await outside.with((terminal) => terminal.dispose());
    await window.set('termspan.checkpoints', false);
    await start('claude');
    const played = await edits('claude', 'echo off > off.txt', [tool('get_review'), {}]);
    assert.match(await resultOf(played, 2), /Checkpoints are off/);
    await window.rowIn('finished', '.*').waitFor();
    assert.equal(await window.row('1 file').count(), 0);
  });
});
