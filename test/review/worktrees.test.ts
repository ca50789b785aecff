import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import { branchAt } from '../../src/git/branch';
import { branchesOf } from '../../src/git/worktrees';
import { baseOf, discard, removeMerged, worktreeStateOf } from '../../src/review/worktrees/finishing';
import { makeWorktree, StillSettingUp } from '../../src/review/worktrees/making';
import { commitAndMerge, obstacleTo } from '../../src/review/worktrees/merging';
import { WorktreeRecords } from '../../src/review/worktrees/records';
import { git, gitEnvironment, repository } from '../support/git';
import { contentsOf, gitDriver, write } from '../support/review';
import { cleansUp, scratchFolder } from '../support/scratch';

function made(files = { a: 'a\n' }) {
  const root = scratchFolder();
  write(root, { 'home/.gitconfig': '[user]\nname = t\nemail = t@example.com\n' });
  const driver = gitDriver({ env: { ...gitEnvironment, HOME: join(root, 'home') } });
  const parts = { git: driver, records: new WorktreeRecords(join(root, 'home'), driver) };
  const top = repository(join(root, 'top'), files);
  return {
    root,
    top,
    parts,
    ...parts,
    make: (branch, more) =>
      makeWorktree(parts, { cwd: top, branch, signal: new AbortController().signal, ...more }),
    standing: async (path) => worktreeStateOf(driver, await parts.records.at(path)),
    branches: () => git(top, 'branch', '--format=%(refname:short)').split('\n'),
  };
}
const read = (folder, name) => fs.readFileSync(join(folder, name), 'utf8');
function commit(top, files, message = 'more') {
  write(top, files);
  git(top, 'add', '-A');
  git(top, 'commit', '-qm', message);
}
function addSubmodule(top, source, path) {
  git(top, '-c', 'protocol.file.allow=always', 'submodule', 'add', source, path);
  git(top, '-c', 'protocol.file.allow=always', 'submodule', 'update', '--init', '--recursive');
  git(top, 'commit', '-qm', path);
}

describe('making a worktree', () => {
  cleansUp();

  it("runs the repository's hooks, and starts at the same place, or at the top if that is not committed", async () => {
    const { top, make, git: driver } = made({ 'sub/a': 'a' });
    fs.writeFileSync(join(top, '.git/hooks/post-checkout'), '#!/bin/sh\n: >hooked', { mode: 0o755 });
    fs.mkdirSync(join(top, 'untracked'));
    const { cwd } = await make('fix/login', { cwd: join(top, 'sub') });
    assert.deepEqual([cwd, fs.existsSync(join(cwd, '../hooked'))], [`${top}.worktrees/fix-login/sub`, true]);
    assert.deepEqual([await branchAt(driver, top), await branchAt(driver, cwd)], ['main', 'fix/login']);
    assert.equal(
      (await make('fix-login', { cwd: join(top, 'untracked') })).cwd,
      `${top}.worktrees/fix-login-2`,
    );
  });

  it("goes beside the main repository from a worktree, a submodule and a bare layout's root", async () => {
    const { root, top, make, standing } = made();
    const first = await make('first');
    assert.equal((await make('second', { cwd: first.cwd })).cwd, `${top}.worktrees/second`);
    assert.deepEqual((await standing(`${top}.worktrees/second`)).target, {
      path: first.cwd,
      branch: 'first',
    });
    addSubmodule(top, repository(join(root, 'lib'), { l: 'l' }), 'vendor/lib');
    const inner = await make('inner', { cwd: join(top, 'vendor/lib') });
    assert.deepEqual([inner.cwd, read(inner.cwd, 'l')], [`${top}.worktrees/lib-inner`, 'l']);
    assert.equal((await standing(inner.cwd)).target.path, join(top, 'vendor/lib'));

    const layout = join(root, 'layout');
    git(root, 'clone', '-q', '--bare', join(root, 'lib'), join(layout, '.bare'));
    write(layout, { '.git': 'gitdir: ./.bare\n' });
    const lone = await make('lone', { cwd: layout });
    await assert.rejects(standing(lone.cwd), /no other checkout to merge into/);
    git(layout, 'worktree', 'add', 'main', 'main');
    assert.deepEqual(
      [lone.cwd, (await make('two', { cwd: join(layout, 'main') })).cwd],
      [`${layout}.worktrees/lone`, `${layout}.worktrees/two`],
    );
    git(root, 'clone', '-q', '--bare', join(root, 'lib'), 'named.git');
    git(join(root, 'named.git'), 'worktree', 'add', join(root, 'checkout'), 'main');
    assert.equal(
      (await make('three', { cwd: join(root, 'checkout') })).cwd,
      join(root, 'named.worktrees/three'),
    );
  });

  it("takes an existing branch or a remote's, and keeps the user's branch when it is taken back", async () => {
    const { root, top, make, branches, git: driver } = made();
    git(top, 'branch', 'mine');
    git(repository(join(root, 'remote'), { r: 'r' }), 'branch', 'theirs');
    git(top, 'remote', 'add', '-f', 'origin', join(root, 'remote'));
    assert.deepEqual((await branchesOf(driver, top)).sort(), ['main', 'mine', 'theirs']);
    const trees = [await make('mine'), await make('theirs'), await make('fresh')];
    assert.equal(read(trees[1].cwd, 'r'), 'r');
    for (const tree of trees) await tree.takeBack();
    assert.deepEqual([branches(), fs.existsSync(`${top}.worktrees`)], [['main', 'mine'], false]);
  });

  for (const [what, branch, why, prepare] of [
    ['an invalid name', 'a..b', /not a valid branch name/],
    ['a name that is an option', '-b', /not a valid branch name/],
    ['a branch that is checked out', 'main', /main is checked out in/],
    ['a name below a branch', 'main/x', /git: /],
    [
      'a hook that fails',
      'x',
      /No!/,
      (top) =>
        fs.writeFileSync(join(top, '.git/hooks/post-checkout'), '#!/bin/sh\necho No! >&2; exit 1', {
          mode: 0o755,
        }),
    ],
    [
      'a list in UTF-16',
      'x',
      /Save it as UTF-8/,
      (top) => write(top, { '.worktreeinclude': Buffer.from('\ufeff.env', 'utf16le') }),
    ],
    ['a set-up that fails', 'x', /Set-up/],
    ['no commit', 'x', /no commit yet/, (top) => git(top, 'checkout', '-q', '--orphan', 'none')],
  ]) {
    it(`leaves nothing after ${what}`, async () => {
      const { top, make, branches, records } = made();
      prepare?.(top);
      await assert.rejects(make(branch, { setUp: () => Promise.reject(new Error('Set-up')) }), why);
      assert.deepEqual(
        [branches(), fs.existsSync(`${top}.worktrees`), await records.near([top, '/'])],
        [['main'], false, []],
      );
    });
  }

  it('is not taken back once it has been worked in', async () => {
    const { make } = made();
    const tree = await make('x', { setUp: async ({ path }) => write(path, { lock: 'set up' }) });
    write(tree.cwd, { lock: 'worked in' });
    await tree.takeBack();
    assert.equal(read(tree.cwd, 'lock'), 'worked in');
  });

  it('stays after a failed set-up if the user may have worked there, and while that still runs', async () => {
    const { top, make } = made();
    const failing =
      (error) =>
      async ({ path }) => {
        write(path, { work: '' });
        throw error;
      };
    await assert.rejects(
      make('users', { isUsers: true, setUp: failing(new Error('Cancelled.')) }),
      /Cancelled. The worktree holds changes, so it is kept/,
    );
    await assert.rejects(make('slow', { setUp: failing(new StillSettingUp('Running')) }), /Running$/);
    await assert.rejects(make('agents', { setUp: failing(new Error('Failed')) }), /Failed$/);
    assert.deepEqual(fs.readdirSync(`${top}.worktrees`), ['slow', 'users']);
  });

  it('copies nothing over a file that the branch has committed', async () => {
    const { top, make } = made({ config: 'committed' });
    git(top, 'branch', 'old');
    git(top, 'rm', '-q', 'config');
    commit(top, { '.gitignore': 'config', '.worktreeinclude': 'config' });
    write(top, { config: 'local' });
    assert.equal(read((await make('old')).cwd, 'config'), 'committed');
  });

  it("fetches a submodule's commit from its remote where the checkout's copy lacks it", async () => {
    const { root, top, make } = made();
    const lib = repository(join(root, 'lib'), { l: 'old' });
    addSubmodule(top, lib, 'lib');
    commit(lib, { l: 'new' });
    git(top, 'update-index', '--cacheinfo', `160000,${git(lib, 'rev-parse', 'HEAD')},lib`);
    git(top, 'commit', '-qm', 'newer');
    fs.appendFileSync(join(root, 'home/.gitconfig'), '[protocol "file"]\nallow = always\n');
    const { cwd, notes } = await make('x');
    assert.deepEqual([read(cwd, 'lib/l'), notes], ['new', []]);
  });

  it('copies no secret to a branch that would commit it', async () => {
    const { top, make } = made();
    git(top, 'branch', 'old');
    commit(top, { '.gitignore': '.env', '.worktreeinclude': '.env' });
    write(top, { '.env': 'secret' });
    const { cwd, notes } = await make('old');
    assert.deepEqual(
      [fs.existsSync(join(cwd, '.env')), notes],
      [false, ['Not copied, since this branch does not ignore them: .env.']],
    );
  });

  it('copies what is both named and ignored, as it is', async () => {
    const { top, make } = made({ '.gitignore': '*.env\nnode_modules/\ndist/\n', 'tracked.txt': 'committed' });
    write(top, {
      '.worktreeinclude': '\ufeff# Secrets\r\n*.env\r\n!no.env\r\nnode_modules/\r\n*.txt\r\n',
      'my app/é.env': 'KEY',
      'no.env': '',
      'dist/x': '',
      'untracked.txt': '',
      'tracked.txt': 'dirty',
      'node_modules/x/cli': 'run',
    });
    fs.chmodSync(join(top, 'my app/é.env'), 0o600);
    fs.symlinkSync('x/cli', join(top, 'node_modules/bin'));
    const { cwd, notes } = await make('x');
    const theirs = contentsOf(top);
    const own = contentsOf(cwd);
    const copied = ['my app/é.env', 'node_modules/bin', 'node_modules/x/cli'];
    assert.deepEqual(Object.keys(own).sort(), ['.git', '.gitignore', ...copied, 'tracked.txt']);
    assert.deepEqual(
      [copied.map((name) => own[name]), read(cwd, 'tracked.txt'), notes],
      [copied.map((name) => theirs[name]), 'committed', []],
    );
  });

  it('says once for a repository what it lacks', async () => {
    const { top, make } = made({ '.gitignore': '.env\n' });
    write(top, { '.env': '', 'app/.env': '', '.DS_Store': '' });
    assert.match((await make('one')).notes.join(), /lacks what git ignores: \.env, app\/\.env\. Name files/);
    assert.deepEqual((await make('two')).notes, []);
  });

  it('fills nested submodules from the checkout, with commits that were never pushed, and names one that fails', async () => {
    const { root, top, make } = made();
    const lib = repository(join(root, 'lib'), { l: 'l' });
    addSubmodule(lib, repository(join(root, 'deep'), { d: 'd' }), 'deep');
    addSubmodule(top, lib, 'my lib');
    addSubmodule(top, join(root, 'deep'), 'other');
    commit(join(top, 'my lib'), { l: 'unpushed' });
    commit(top, {});
    git(top, 'submodule', 'deinit', 'other');
    for (const name of ['lib', 'deep']) fs.rmSync(join(root, name), { recursive: true });
    const own = contentsOf(join(top, 'my lib'));
    const { cwd, notes } = await make('x');
    assert.deepEqual(
      [
        read(cwd, 'my lib/l'),
        read(cwd, 'my lib/deep/d'),
        git(join(cwd, 'my lib'), 'remote', 'get-url', 'origin'),
      ],
      ['unpushed', 'd', lib],
    );
    assert.match(notes.join('|'), /^The submodule other was not set up[^|]*$/);
    assert.deepEqual(
      [
        contentsOf(join(top, 'my lib')),
        git(top, 'config', 'submodule.my lib.url'),
        git(top, 'status', '--short'),
      ],
      [own, lib, ''],
    );
  });
});

describe('finishing a worktree', () => {
  cleansUp();

  it('commits, merges, and removes the tree with its own branch', async () => {
    const { top, parts, make, standing, branches, records } = made({ a: 'a\n', '.gitignore': '*.log' });
    const { cwd } = await make('x', { task: 'Task' });
    commit(cwd, { b: 'b' }, 'Add b');
    write(cwd, { a: 'changed', 'new/c': 'c', 'x.log': '' });
    commit(top, { theirs: '' });
    write(top, { untracked: 'mine' });
    const told = await standing(cwd);
    assert.deepEqual(
      [told.commits, told.uncommitted, told.ignored, told.tree.task],
      [['Add b'], ['a', 'new/c'], ['x.log'], 'Task'],
    );
    await assert.rejects(removeMerged(parts, told), /changed meanwhile/);
    assert.deepEqual(await commitAndMerge(parts.git, told, '--amend'), { is: 'merged' });
    await removeMerged(parts, told);
    assert.deepEqual(
      [
        ['a', 'b', 'new/c', 'untracked'].map((name) => read(top, name)).join(),
        branches(),
        await records.near([top]),
      ],
      ['changed,b,c,mine', ['main'], []],
    );
    assert.equal(git(top, 'log', '-1', '--format=%s', 'HEAD^2'), '--amend');
  });

  it('stops at a conflict, and goes on once that is resolved', async () => {
    const { top, parts, make, standing } = made();
    const { cwd } = await make('x');
    commit(cwd, { a: 'theirs' });
    commit(top, { a: 'ours' });
    const merge = async () => commitAndMerge(parts.git, await standing(cwd), '');
    for (let round = 0; round < 2; round++) assert.deepEqual(await merge(), { is: 'conflict', paths: ['a'] });
    write(top, { a: 'both' });
    git(top, 'add', 'a');
    assert.deepEqual(
      [await merge(), git(top, 'log', '-1', '--format=%B')],
      [{ is: 'merged' }, "Merge branch 'x'"],
    );
  });

  for (const [what, prepare, why] of [
    [
      'a dirty main checkout',
      ({ top }) => write(top, { a: 'mine' }),
      /uncommitted changes to a, and is left as it is/,
    ],
    [
      "an ignored file of the user's that the branch has changed",
      ({ top, cwd }) => {
        commit(cwd, { a: 'agent' });
        git(top, 'rm', '-q', 'a');
        commit(top, { '.gitignore': 'a' });
        write(top, { a: 'secret' });
      },
      /would overwrite a/,
    ],
    [
      'a repository that was committed inside it',
      ({ cwd }) => {
        repository(join(cwd, 'app'), { i: '' });
        commit(cwd, {});
      },
      /work in app,/,
    ],
    [
      'another branch than its base checked out',
      ({ top }) => {
        git(top, 'branch', 'release');
        commit(top, { wip: '' });
        git(top, 'checkout', '-q', 'release');
      },
      /is on release, but this worktree was made from main/,
    ],
    ['a detached main checkout', ({ top }) => git(top, 'checkout', '--detach'), /is on no branch/],
    ['a rebase there', ({ top }) => fs.mkdirSync(join(top, '.git/rebase-merge')), /middle of a rebase/],
    [
      'a merge in the worktree',
      ({ top }) => write(top, { '.git/worktrees/x/MERGE_HEAD': '' }),
      /worktree is in the middle of a merge/,
    ],
    ['a repository inside it', ({ cwd }) => repository(join(cwd, 'inner'), { i: '' }), /work in inner\//],
    [
      "an ignored file of the user's in the way",
      ({ top }) => write(top, { '.git/info/exclude': 'b', b: 'mine' }),
      /would overwrite b/,
    ],
  ]) {
    it(`changes nothing in the main checkout with ${what}`, async () => {
      const { top, parts, make, standing } = made();
      const { cwd } = await make('x');
      commit(cwd, { b: 'b' });
      prepare({ top, cwd });
      const before = contentsOf(top);
      await assert.rejects(commitAndMerge(parts.git, await standing(cwd), 'Message'), why);
      assert.deepEqual(contentsOf(top), before);
    });
  }

  it('names work in a submodule, which neither a merge nor a commit would save', async () => {
    const { root, top, parts, make, standing } = made();
    addSubmodule(top, repository(join(root, 'lib'), { l: 'l' }), 'lib');
    const { cwd } = await make('x');
    const found = [(await standing(cwd)).repositories];
    write(cwd, { 'lib/l': 'dirty' });
    found.push((await standing(cwd)).repositories);
    commit(join(cwd, 'lib'), {});
    assert.deepEqual([...found, (await standing(cwd)).repositories], [[], ['lib'], ['lib']]);
    assert.match(await obstacleTo(parts.git, await standing(cwd)), /work in lib/);
    git(join(top, 'lib'), 'fetch', join(cwd, 'lib'), 'HEAD:refs/heads/saved');
    assert.deepEqual((await standing(cwd)).repositories, []);
  });

  it('says where a merge waits that a hook has refused', async () => {
    const { top, parts, make, standing } = made();
    const { cwd } = await make('x');
    commit(cwd, { b: '' });
    commit(top, { c: '' });
    fs.writeFileSync(join(top, '.git/hooks/commit-msg'), '#!/bin/sh\nexit 1', { mode: 0o755 });
    await assert.rejects(
      commitAndMerge(parts.git, await standing(cwd), ''),
      /staged in .*top, and waits for you/,
    );
  });

  it("names a file that git skips and a submodule's ignored one, follows no link, and leaves a locked worktree whole", async () => {
    const { root, top, parts, make, standing } = made();
    addSubmodule(top, repository(join(root, 'lib'), { '.gitignore': '*.db' }), 'lib');
    const { cwd } = await make('x');
    git(cwd, 'update-index', '--skip-worktree', 'a');
    write(cwd, { a: 'local', 'lib/data.db': '' });
    fs.symlinkSync(top, join(cwd, 'link'), 'junction');
    assert.deepEqual((await standing(cwd)).ignored, ['a', 'lib/data.db']);
    git(top, 'worktree', 'lock', cwd);
    await assert.rejects(discard(parts, await standing(cwd)), /locked/);
    assert.equal(read(cwd, 'a'), 'local');
    git(top, 'worktree', 'unlock', cwd);
    assert.deepEqual([await discard(parts, await standing(cwd)), read(top, 'a')], [undefined, 'a\n']);
  });

  it('discards only what the user was told of, and no branch that is not its own', async () => {
    const { top, parts, make, standing, branches, records } = made();
    const { cwd } = await make('x');
    write(cwd, { a: 'told' });
    const told = await standing(cwd);
    write(cwd, { a: 'written since' });
    await assert.rejects(discard(parts, told), /has changed since you were asked/);
    git(cwd, 'checkout', '-qb', 'users');
    const old = `${top}.worktrees/old`;
    git(top, 'worktree', 'add', old);
    assert.deepEqual((await records.near([top])).map(({ path }) => basename(path)).sort(), ['old', 'x']);
    assert.deepEqual(
      await Promise.all([old, cwd].map(async (path) => baseOf(parts.git, await records.at(path)))),
      ['main', 'main'],
    );
    for (const path of [cwd, old]) await discard(parts, await standing(path));
    assert.deepEqual([branches(), fs.existsSync(`${top}.worktrees`)], [['main', 'old', 'users', 'x'], false]);
  });
});
