import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { branchAt } from '../../src/git/branch';
import { readArguments, readCommands } from '../../src/git/confinement';
import { Git } from '../../src/git/git';
import { commitOf, findBlob, readBlob } from '../../src/git/revisions';
import { againstCommit } from '../../src/review/scopes';
import { findProgram } from '../../src/system/programs';
import { git, gitEnvironment, gitProgram, lacking, repository } from '../support/git';
import { agentIn, turnsIn } from '../support/review';
import { cleansUp, scratchFolder } from '../support/scratch';

const lazyFetch = ['cat-file', 'blob', 'HEAD:a.txt'];
const newCommit = ['commit', '-a', '--allow-empty', '-m', 'x'];

/**
 * What git-config(1), gitattributes(5) and githooks(5) let a repository name as a program: the settings, with
 * RUN for the program, and a plain git command that shows that they do run it. `from` is the address of a
 * promisor remote that has an object which the repository lacks.
 */
const entries = [
  { set: { 'remote.origin.uploadpack': 'RUN' }, from: '.', shownBy: lazyFetch },
  { set: { 'core.sshCommand': 'RUN' }, from: 'ssh://example.invalid/x', shownBy: lazyFetch },
  { set: { 'core.gitProxy': 'RUN' }, from: 'git://example.invalid/x', shownBy: lazyFetch },
  { set: { 'protocol.ext.allow': 'always' }, from: 'ext::RUN', shownBy: lazyFetch },
  { set: { 'remote.origin.vcs': 'x', 'alias.remote-x': '!RUN' }, from: '.', shownBy: lazyFetch },
  {
    set: { 'core.alternateRefsCommand': 'RUN' },
    alternates: true,
    shownBy: ['rev-list', '--alternate-refs'],
  },
  { set: { 'credential.helper': '!RUN' }, shownBy: ['credential', 'fill'] },
  { set: { 'core.askPass': 'RUN' }, shownBy: ['credential', 'fill'] },
  { set: { 'core.fsmonitor': 'RUN' }, shownBy: ['rev-parse', ':a.txt'] },
  { set: {}, hooks: '.git/hooks', shownBy: newCommit },
  { set: { 'core.hooksPath': 'hooks' }, hooks: 'hooks', shownBy: newCommit },
  {
    set: { 'hook.x.command': 'RUN', 'hook.x.event': 'reference-transaction' },
    since: 54,
    shownBy: newCommit,
  },
  { set: { 'filter.x.clean': 'RUN' }, shownBy: ['diff'] },
  { set: { 'filter.x.clean': 'RUN', 'filter.x.required': 'true' }, shownBy: ['status'] },
  { set: { 'filter.x.smudge': 'RUN' }, shownBy: ['cat-file', '--filters', 'HEAD:a.txt'] },
  { set: { 'filter.x.process': 'RUN' }, shownBy: ['cat-file', '--filters', 'HEAD:a.txt'] },
  { set: { 'diff.x.textconv': 'RUN' }, shownBy: ['cat-file', '--textconv', 'HEAD:a.txt'] },
  { set: { 'diff.x.command': 'RUN' }, shownBy: ['diff'] },
  { set: { 'diff.external': 'RUN' }, shownBy: ['diff'] },
  { set: { 'merge.x.driver': 'RUN' }, diverged: true, shownBy: ['merge', 'other'] },
  { set: { 'core.editor': 'RUN' }, shownBy: ['commit', '-a'] },
  { set: { 'sequence.editor': 'RUN' }, shownBy: ['rebase', '-i', '--autostash', '--root'] },
  { set: { 'gpg.program': 'RUN', 'commit.gpgSign': 'true' }, shownBy: newCommit },
  { set: { 'trailer.x.command': 'RUN' }, shownBy: ['interpret-trailers', '--trailer', 'x=y'] },
  { set: { 'diff.tool': 'x', 'difftool.x.cmd': 'RUN' }, shownBy: ['difftool', '-y'] },
  { set: { 'alias.x': '!RUN', 'alias.cat-file': '!RUN', 'help.autocorrect': '-1' }, shownBy: ['x'] },
  {
    set: { 'core.pager': 'RUN', 'pager.cat-file': 'RUN', 'pager.rev-parse': 'true' },
    onTty: true,
    shownBy: ['log'],
  },
];

const hooks = ['pre-commit', 'post-checkout', 'post-index-change', 'reference-transaction', 'pre-auto-gc'];

describe("a read by git's driver", () => {
  cleansUp();
  const minor = Number(/\.(\d+)/.exec(git('/', 'version'))[1]);

  function trapped({ set, from, hooks: hookFolder, alternates, diverged }) {
    const folder = scratchFolder();
    const [top, mark, run] = ['top', 'MARK', 'run'].map((name) => join(folder, name));
    writeFileSync(run, `#!/bin/sh\n: >${mark}\nexit 1\n`, { mode: 0o755 });
    repository(top, { 'a.txt': 'a\n', '.gitattributes': '*.txt filter=x diff=x merge=x\n' });
    for (const branch of diverged ? [['-b', 'other'], ['main']] : []) {
      git(top, 'checkout', ...branch);
      appendFileSync(join(top, 'a.txt'), `${branch}\n`);
      git(top, ...newCommit);
    }
    if (!diverged) writeFileSync(join(top, 'a.txt'), 'b\n');
    if (alternates)
      writeFileSync(
        join(top, '.git/objects/info/alternates'),
        join(repository(join(folder, 'alternate'), { b: '' }), '.git/objects'),
      );
    if (from) lacking(top, 'HEAD:a.txt', from.replace('RUN', run));
    if (hookFolder) mkdirSync(join(top, hookFolder), { recursive: true });
    for (const name of hookFolder ? hooks : []) cpSync(run, join(top, hookFolder, name));
    for (const [key, value] of Object.entries(set)) git(top, 'config', key, value.replace('RUN', run));
    return { folder, top, mark };
  }

  /** Every read that the driver has, with what an agent could choose for it. */
  async function readEverything(driver, top) {
    const file = join(top, 'a.txt');
    const reads = {
      'cat-file': [
        ['blob', 'HEAD:a.txt'],
        ['blob', ':a.txt'],
      ],
      'check-attr': [['-z', 'filter', 'a.txt']],
      'check-ref-format': [
        ['--branch', '@{-1}'],
        ['--branch', '@{upstream}'],
      ],
      config: [['-z', '--list']],
      'diff-tree': [['-r', '-z', '--name-only', 'HEAD', 'HEAD']],
      'for-each-ref': [['--format=%(refname)', '--sort=-committerdate']],
      'ls-files': [['-z', '-v', '--stage', '--debug']],
      'ls-tree': [['--long', '-z', 'HEAD', '--', 'a.txt']],
      'merge-base': [['HEAD', 'other']],
      'rev-parse': ['HEAD:a.txt^{commit}', ':a.txt', ':/first', `${'1'.repeat(40)}^{commit}`].map((one) => [
        '--verify',
        one,
      ]),
      status: [['-z', '--porcelain=v2']],
      'symbolic-ref': [['--quiet', 'HEAD']],
    };
    assert.deepEqual(Object.keys(reads), readCommands, 'Add the new read here.');
    const outcomes = await Promise.allSettled([
      ...Object.entries(reads).flatMap(([command, all]) =>
        all.map((args) => driver.read(top, command, ...args)),
      ),
      commitOf(driver, file, 'HEAD').then(async (commit) =>
        readBlob(driver, await findBlob(driver, file, commit)),
      ),
      branchAt(driver, top),
      agentIn(turnsIn(scratchFolder(), { git: driver }), top).then(async (agent) => {
        await agent.turn(() => undefined);
        await againstCommit(agent.turns, agent.id, 'HEAD');
      }),
    ]);
    // Many of these reads fail in a trapped repository, but a driver that can run none would prove nothing.
    assert.ok(
      outcomes.some(({ value }) => Buffer.isBuffer(value) && value.length > 0),
      'a read gives output',
    );
    return { hasTakenCheckpoints: outcomes.at(-1).status === 'fulfilled' };
  }

  const driverOf = (path = gitProgram) => new Git({ paths: () => [path], env: gitEnvironment });

  function runPlainly(top, args, onTty) {
    const command = [findProgram(gitProgram), '-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args];
    const underScript =
      process.platform === 'darwin'
        ? ['-q', '/dev/null', ...command]
        : ['-qc', command.join(' '), '/dev/null'];
    const [program, ...rest] = onTty ? ['script', ...underScript] : command;
    const env = { ...gitEnvironment, TERM: 'xterm', GIT_TERMINAL_PROMPT: '0', GIT_NO_LAZY_FETCH: '0' };
    spawnSync(program, rest, { cwd: top, env, input: 'url=https://example.invalid\n', timeout: 20_000 });
  }

  for (const entry of entries) {
    it(`does not run ${Object.keys(entry.set).join(', ') || 'a hook'}`, async () => {
      const { top, mark } = trapped(entry);
      await readEverything(driverOf(), top);
      assert.ok(!existsSync(mark));
      runPlainly(top, entry.shownBy, entry.onTty);
      assert.equal(existsSync(mark), minor >= (entry.since ?? 0), 'plain git runs it');
    });
  }

  for (const entry of entries.filter(({ from }) => from)) {
    it(`does not run ${Object.keys(entry.set)[0]} with a git that is too old for GIT_NO_LAZY_FETCH`, async () => {
      const { folder, top, mark } = trapped(entry);
      const old = join(folder, 'git');
      writeFileSync(
        old,
        `#!/bin/sh\nunset GIT_NO_LAZY_FETCH\n: >${old}.ran\nexec ${findProgram(gitProgram)} "$@"\n`,
        { mode: 0o755 },
      );
      await readEverything(driverOf(old), top);
      assert.deepEqual([existsSync(`${old}.ran`), existsSync(mark)], [true, false]);
    });
  }

  it('never takes a folder of ordinary files for a repository, alone or inside a clone', async () => {
    const { folder, top, mark } = trapped(entries[0]);
    const clone = repository(join(folder, 'clone'), { 'bare/a.txt': 'committed\n' });
    for (const bare of [join(folder, 'bare'), join(clone, 'bare')]) {
      cpSync(join(top, '.git'), bare, { recursive: true });
      writeFileSync(join(bare, 'a.txt'), '');
    }
    await assert.rejects(commitOf(driverOf(), join(folder, 'bare/a.txt'), 'HEAD'), {
      kind: 'unknownRevision',
    });
    assert.equal(
      await commitOf(driverOf(), join(clone, 'bare/a.txt'), 'HEAD'),
      git(clone, 'rev-parse', 'HEAD'),
    );
    assert.ok(!existsSync(mark));
    runPlainly(join(folder, 'bare'), lazyFetch);
    assert.ok(existsSync(mark), 'plain git runs it');
  });

  it("does not run a submodule's filter, or one whose name could not be turned off", async () => {
    const { folder, top, mark } = trapped({ set: { 'filter.x.clean': 'RUN' } });
    const parent = repository(join(folder, 'parent'), { 'a.txt': 'a\n' });
    cpSync(top, join(parent, 'sub'), { recursive: true });
    git(parent, 'update-index', '--add', '--cacheinfo', `160000,${git(top, 'rev-parse', 'HEAD')},sub`);
    await readEverything(driverOf(), parent);
    git(top, 'config', '--rename-section', 'filter.x', 'filter.x=y');
    writeFileSync(join(top, '.gitattributes'), '*.txt filter=x=y\n');
    await assert.rejects(driverOf().read(top, 'status'), /a filter whose name/);
    assert.ok(!existsSync(mark));
    runPlainly(parent, ['status']);
    assert.ok(existsSync(mark), 'plain git runs it');
  });

  it('writes nothing in the repository', async () => {
    const { top } = trapped({ set: {} });
    const state = () =>
      readdirSync(top, { recursive: true }).map((name) => [name, statSync(join(top, name)).mtimeMs]);
    const before = state();
    assert.ok((await readEverything(driverOf(), top)).hasTakenCheckpoints);
    assert.deepEqual(state(), before);
  });

  it('quotes nothing of a file that the repository includes as its configuration', async () => {
    const { folder, top } = trapped({ set: { 'include.path': '../../secret' } });
    writeFileSync(join(folder, 'secret'), '[core]\nignoreCase = hunter2\n');
    assert.throws(() => git(top, 'rev-parse', 'HEAD'), /hunter2/);
    await assert.rejects(
      driverOf().read(top, 'rev-parse', 'HEAD'),
      ({ message }) => !/hunter2/.test(message),
    );
  });

  for (const [command, ...args] of [
    ['diff'],
    ['status', '-v'],
    ['config', 'core.pager', 'x'],
    ['cat-file', '--textconv', 'HEAD:a'],
    ['cat-file', '--', '--filters'],
    ['toString'],
  ]) {
    it(`refuses git ${[command, ...args].join(' ')}`, () =>
      assert.throws(() => readArguments(command, args), /is not a read/));
  }
});
