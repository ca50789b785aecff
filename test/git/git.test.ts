import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isProjectFile } from '../../src/editor/showing/project-files';
import { branchAt, Branches } from '../../src/git/branch';
import { Git } from '../../src/git/git';
import { findBareAbove } from '../../src/git/layout';
import { commitOf, findBlob, readBlob } from '../../src/git/revisions';
import { addWorktree } from '../../src/git/worktrees';
import { git, gitEnvironment, gitProgram, lacking, repository } from '../support/git';
import { cleansUp, scratchFolder, waitFor } from '../support/scratch';

describe("git's driver", () => {
  cleansUp();
  const driverWith = (options) => new Git({ paths: () => [gitProgram], env: gitEnvironment, ...options });
  const driver = driverWith();
  const committed = async (file, using = driver) =>
    readBlob(using, await findBlob(using, file, await commitOf(using, file, 'HEAD')));
  const made = (files) => repository(join(scratchFolder(), 'my repo é'), files);

  for (const [name, bytes] of [
    ['latin1.txt', Buffer.from('été\r\n', 'latin1')],
    ['sub dir/utf16.txt', Buffer.from('\ufeffété\n', 'utf16le')],
    ['-n', Buffer.from([0, 255])],
    [':(glob)*[a]\n日本', Buffer.from('odd')],
  ]) {
    it(`gives the committed bytes of ${JSON.stringify(name)}`, async () => {
      const file = join(made({ [name]: bytes, other: 'x' }), name);
      writeFileSync(file, 'changed');
      assert.deepEqual(await committed(file), bytes);
    });
  }

  it('gives nothing for a new file, and follows a link to the file that the editor shows', async () => {
    const top = made({ a: 'old' });
    writeFileSync(join(top, 'new'), 'x');
    symlinkSync(join(top, 'a'), join(top, '../link'));
    assert.deepEqual(
      [String(await committed(join(top, 'new'))), String(await committed(join(top, '../link')))],
      ['', 'old'],
    );
  });

  it("ignores another repository's variables, which an editor that git opened has", async () => {
    const env = { ...gitEnvironment, GIT_DIR: join(made({ a: 'other' }), '.git') };
    assert.equal(String(await committed(join(made({ a: 'own' }), 'a'), driverWith({ env }))), 'own');
  });

  it('tells each kind of failure apart', async () => {
    const top = made({ a: 'a', lost: 'lost', large: Buffer.alloc(51 * 2 ** 20) });
    const file = join(top, 'a');
    for (const revision of ['nope', '--output=x', '^HEAD', 'HEAD:a', 'HEAD..HEAD'])
      await assert.rejects(commitOf(driver, file, revision), { kind: 'unknownRevision' }, revision);
    await assert.rejects(committed(join(top, 'large')), { kind: 'tooLarge' });
    lacking(top, 'HEAD:lost');
    await assert.rejects(committed(join(top, 'lost')), { kind: 'missingObject' });
    await assert.rejects(driver.topOf(scratchFolder()), { kind: 'notRepository' });
    await assert.rejects(committed(file, new Git({ env: { PATH: '.' } })), { kind: 'notInstalled' });
    rmSync(join(top, '.git/config'));
    execFileSync('mkfifo', [join(top, '.git/config')]);
    await assert.rejects(committed(file, driverWith({ readMs: 100 })), { kind: 'timedOut' });
  });

  it('takes the first program of git.path that is there', async () => {
    const top = made({ a: 'a' });
    const own = join(scratchFolder(), 'own git');
    writeFileSync(own, '#!/bin/sh\necho own', { mode: 0o755 });
    assert.equal(
      await commitOf(driverWith({ paths: () => ['/no/git', own] }), join(top, 'a'), 'HEAD'),
      'own',
    );
  });

  it('knows no branch at a detached HEAD, and passes on why git could not run', async () => {
    const top = made({ a: 'a' });
    git(top, 'checkout', '--detach');
    assert.equal(await branchAt(driver, top), undefined);
    await assert.rejects(
      addWorktree(new Git({ env: { PATH: scratchFolder() } }), top, 'other'),
      /git was not found/,
    );
  });

  it("asks git for the branch where HEAD is a reftable repository's stub", async () => {
    const top = made({ a: 'a' });
    writeFileSync(join(top, '.git/HEAD'), 'ref: refs/heads/.invalid\n');
    const knowing = { read: async () => Buffer.from('refs/heads/topic\n') };
    assert.deepEqual([await branchAt(knowing, top), await branchAt(driver, top)], ['topic', undefined]);
  });

  it("counts any worktree of a window's repository as the project's, but not a home full of dotfiles", async () => {
    const top = made({ 'app/a': 'a', 'lib/b': 'b' });
    const tree = join(scratchFolder(), 'tree');
    git(top, 'worktree', 'add', tree);
    const files = [join(top, 'app/a'), join(top, 'lib/b'), join(tree, 'lib/b'), join(made({ c: '' }), 'c')];
    const answers = (home) => Promise.all(files.map((file) => isProjectFile(file, [join(top, 'app')], home)));
    assert.deepEqual(await answers('/nonexistent'), [true, true, true, false]);
    assert.deepEqual(await answers(top), [true, false, false, false]);
  });

  it('finds a bare repository above a folder, but not past a work tree or inside a .git', async () => {
    const top = made({
      'x/HEAD': '',
      'x/objects/a': '',
      'x/refs/a': '',
      'y/HEAD': '',
      'y/commondir': '../x',
      'z/HEAD': '',
    });
    repository(join(top, 'x/tree'), { a: '' });
    const found = await Promise.all(
      ['x/refs', 'y', 'z', 'x/tree', '.git/hooks'].map((name) => findBareAbove(join(top, name))),
    );
    assert.deepEqual(found, [join(top, 'x'), join(top, 'y'), undefined, undefined, undefined]);
  });

  for (const pipe of ['.git', '.git/HEAD']) {
    it(`knows no branch where ${pipe} is a pipe`, async () => {
      const folder = scratchFolder();
      mkdirSync(join(folder, pipe, '..'), { recursive: true });
      execFileSync('mkfifo', [join(folder, pipe)]);
      assert.equal(await branchAt(driver, folder), undefined);
    });
  }

  it('tells a view when it has read a branch', async () => {
    const top = made({ a: 'a' });
    let changes = 0;
    const branches = new Branches(driver, () => changes++);
    assert.deepEqual([branches.at(top), branches.at(top)], [undefined, undefined]);
    await waitFor('the change', () => changes);
    assert.deepEqual([branches.at(top), changes], ['main', 1]);
  });
});
