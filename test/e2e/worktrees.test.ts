import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { manners } from '../support/agents';
import {
  acceptSetUp,
  script,
  shared,
  showSequences,
  trustCodexHooks,
  usesOwnEditor,
} from '../support/editor';
import { git, repository } from '../support/git';
import { write } from '../support/review';
import {
  allow,
  comment,
  diffOf,
  inFront,
  line,
  pressOn,
  shot,
  thread,
  viewAtRest,
} from '../support/reviewing';
import { afterTest, waitFor } from '../support/scratch';

describe('worktrees, from a task to a merge', () => {
  usesOwnEditor({
    prepare(editor) {
      const library = repository(join(editor.profile.root, 'library'), { 'lib.txt': 'library\n' });
      const top = repository(editor.folder('project'), {
        ...{ 'app.txt': 'one\ntwo\n', '.gitignore': '.env\nnode_modules/\n' },
        'test.sh': 'cat .env node_modules/dep vendor/lib.txt\n',
      });
      git(top, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'vendor');
      git(top, 'commit', '-qm', 'Add a library');
      write(top, { '.env': 'KEY=1\n', 'node_modules/dep': 'installed\n' });
      write(editor.profile.home, { '.gitconfig': '[user]\nname = t\nemail = t@example.com\n' });
    },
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
  });
  const treeOf = (branch) => join(`${window.folder}.worktrees`, branch);
  const read = (folder, name) => readFileSync(join(folder, name), 'utf8');
  const branches = () => git(window.folder, 'branch', '--format=%(refname:short)').split('\n');

  async function begin(id, task, branch) {
    await window.command('termspan.newAgentInWorktree', id);
    await window.answer('What should', task);
    await window.picker('new branch from main').waitFor();
    if (branch) await window.page.keyboard.type(branch);
    await window
      .picker(branch ?? 'new branch')
      .locator('.monaco-list-row.focused', { hasText: branch })
      .waitFor();
    await window.page.keyboard.press('Enter');
  }
  async function finish(choice, which) {
    await window.command('termspan.finishWorktree');
    if (which) await window.choose('Finish Worktree', which);
    await window.choose('It stays as it is', choice);
  }

  it('says once what a new tree lacks, lists it when its agent has gone, and names what a discard loses', async () => {
    const played = script(manners.gemini.shell('echo draft > draft.txt'));
    await begin('gemini', `Try ${played.word}`);
    await window
      .toast(/lacks what git ignores: \.env, node_modules\/.*\.worktreeinclude.*termspan\.worktreeSetup/)
      .waitFor();
    await window.maximisePanel();
    await allow('gemini');
    await line('1 file +1 −0');
    const branch = `try-${played.word}`;
    await finish('Keep');
    await (await window.activeTerminal()).with((terminal) => terminal.dispose());
    await (await line(new RegExp(`^${branch}`))).click();
    await inFront(/Against main/);
    await diffOf('draft.txt').waitFor();
    await window.reload();
    await window.command('notifications.clearAll');
    await pressOn(branch, 'Finish Worktree');
    await window.choose('It stays as it is', 'Discard');
    await window.dialog().getByText('1 uncommitted file, lost for good: draft.txt').waitFor();
    await shot('worktree-discard');
    await window.press('Discard');
    await window.row(branch).waitFor({ state: 'hidden' });
    assert.deepEqual([existsSync(`${window.folder}.worktrees`), branches()], [false, ['main']]);
  });

  it('takes Claude Code and Codex through set-up, review, a fix, an undo, a merge and a conflict', async () => {
    write(window.folder, { '.worktreeinclude': '\ufeff# Secrets\r\n.env\r\n' });
    afterTest(() => rmSync(join(window.folder, '.worktreeinclude')));
    await window.set('termspan.worktreeSetup', 'mkdir node_modules && echo installed > node_modules/dep', 2);
    const first = script(manners.claude.shell('sh test.sh && echo claude > app.txt'));
    await begin('claude', `First ${first.word}`, 'fix/a');
    await window.dialog().getByText('mkdir node_modules').waitFor();
    assert.equal(existsSync(treeOf('fix-a')), false);
    await window.press('Allow');
    await window.rowIn('needs you', 'First.*').waitFor();
    await window.maximisePanel();
    await allow('claude');
    assert.match((await first.request(1)).conversation, /KEY=1\\ninstalled\\nlibrary/);

    git(window.folder, 'branch', 'fix-a');
    const second = script(manners.codex.shell('echo codx > app.txt'));
    await begin('codex', `Second ${second.word}`, 'fix-a');
    await trustCodexHooks();
    await allow('codex');
    await window.rowIn('finished', 'Second.*').waitFor();
    const codex = await window.activeTerminal();
    await window.page.locator('.part.sidebar').getByText('1 file +1 −2').nth(1).waitFor();
    await viewAtRest();
    await window.rowIn('finished', 'Second.*').click({ button: 'right' });
    await window.menu('Choose What to Compare');
    await window.choose('Changes of', 'Branch Against main');
    const fix = script(manners.codex.shell('echo codex > app.txt'));
    await comment('app.txt', 'codx', `A typo: ${fix.prompt}`);
    await thread('A typo').getByRole('button', { name: 'Send Comments' }).click();
    await fix.request(0);
    await codex.show();
    await allow('codex');
    await diffOf('app.txt').getByText('codex').waitFor();
    await thread('A typo').getByText('Outdated').waitFor();
    await shot('worktree-review');
    await window.rowIn('finished', 'Second.*').waitFor();
    const more = script(manners.codex.shell('echo extra > extra.txt'));
    await window.tell(more.prompt);
    await allow('codex');
    await pressOn('1 file +1 −0', 'Undo Turn');
    await window.press('Undo');
    await waitFor('the undo', () => !existsSync(join(treeOf('fix-a-2'), 'extra.txt')));
    const told = script();
    await codex.show();
    await window.tell(told.prompt);
    assert.match((await told.request(0)).conversation, /has undone your changes.*extra\.txt/);
    await window.rowIn('finished', 'Second.*').waitFor();

    write(window.folder, { 'test.sh': 'mine\n' });
    await finish('Commit and Merge into main', 'fix/a');
    await window.toast(/uncommitted changes to test\.sh, and is left as it is/).waitFor();
    assert.deepEqual(
      [read(window.folder, 'test.sh'), read(window.folder, 'app.txt')],
      ['mine\n', 'one\ntwo\n'],
    );
    git(window.folder, 'commit', '-qm', 'Mine', 'test.sh');
    await finish('Commit and Merge into main', 'fix/a');
    await window.answer('The commit message', 'By Claude');
    await window
      .dialog()
      .getByText(/Files that git ignores or skips go with it: \.env, node_modules/)
      .waitFor();
    await shot('worktree-merge');
    await window.press('Merge');
    await window.toast('fix/a is merged into main. Its worktree has been removed.').waitFor();
    assert.deepEqual([read(window.folder, 'app.txt'), existsSync(treeOf('fix-a'))], ['claude\n', false]);

    await finish('Commit and Merge into main');
    await window.answer('The commit message', 'By Codex');
    await window.press('Merge');
    const mergeEditor = window.page.locator('.merge-editor');
    await mergeEditor.getByText('codex').first().waitFor();
    await shot('worktree-conflict');
    await window.run((api) => api.commands.executeCommand('notifications.clearAll'));
    await mergeEditor.getByText('Accept Incoming', { exact: true }).click();
    await mergeEditor.getByText('0 Conflicts Remaining').waitFor();
    // With the result unsaved, Complete Merge asks whether to save it.
    await waitFor('the result to be saved', () =>
      window.run(async (api) => {
        await api.commands.executeCommand('workbench.action.files.save');
        return !api.window.tabGroups.activeTabGroup.activeTab.isDirty;
      }),
    );
    await window.page.getByText('Complete Merge').click();
    await mergeEditor.waitFor({ state: 'hidden' });
    await waitFor('the file to be staged', () => git(window.folder, 'ls-files', '--unmerged') === '');
    await finish('Commit and Merge into main');
    await window.press('Merge');
    await window.toast('fix-a is merged into main. Its worktree has been removed.').waitFor();
    assert.deepEqual([git(window.folder, 'show', 'HEAD:app.txt'), branches()], ['codex', ['fix-a', 'main']]);
  });

  it("runs no command of a workspace's that the user has declined, and asks again when it changes", async () => {
    const before = branches();
    await window.set('termspan.worktreeSetup', 'echo changed > ../../ran', 2);
    await begin('claude', '', 'declined');
    await window.dialog().getByText('echo changed').waitFor();
    await window.page.keyboard.press('Escape');
    await window.toast('No worktree was made').waitFor();
    await window.set('termspan.worktreeSetup', null, 2);
    await window.set('termspan.worktreeSetup', 'exit 4');
    await begin('claude', '', 'failing');
    await window.answerToast('ended with code 4', 'Give Up');
    await window.toast('No agent was started').waitFor();
    assert.deepEqual([existsSync(join(window.folder, '../ran')), branches()], [false, before]);
  });

  it("gives start_agent's worktrees the same set-up, and leaves nothing of a launch that fails", async () => {
    const before = branches();
    const parent = await window.agent();
    await parent.terminal.show();
    await window.set('termspan.agents', [{ id: 'broken', command: 'false' }]);
    const start = { prompt: script().prompt, cwd: window.folder, worktree: 'sibling' };
    await window.set('termspan.worktreeSetup', 'echo No such package; exit 3');
    await parent.fails(
      'start_agent',
      { ...start, agent: 'claude' },
      /worktreeSetup ended with code 3[^]*No such package/,
    );
    await window.set('termspan.worktreeSetup', 'echo made > lock.json');
    await parent.fails('start_agent', { ...start, agent: 'broken' }, /exited at once/);
    assert.deepEqual([existsSync(treeOf('sibling')), branches()], [false, before]);
    const { cwd, branch } = await parent.call('start_agent', { ...start, agent: 'claude' });
    assert.deepEqual(
      [cwd, branch, read(cwd, 'lock.json'), read(cwd, 'vendor/lib.txt')],
      [treeOf('sibling'), 'sibling', 'made\n', 'library\n'],
    );
    assert.ok(await parent.terminal.isActive());
  });
});
