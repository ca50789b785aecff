import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { removeFile, writeVersion } from '../../src/review/restore';
import { Disk } from '../../src/review/disk';
import { hashOf } from '../../src/review/store/objects';
import { carryOut, newsOf, tidyUp } from '../../src/review/undo';
import { git, lacking, repository } from '../support/git';
import { agentIn, contentsOf, turnsIn, write } from '../support/review';
import { cleansUp, cleanUp, scratchFolder, waitFor } from '../support/scratch';

async function made(files, prepare?) {
  const top = repository(join(scratchFolder(), 'top'), files);
  prepare?.(top);
  const folder = scratchFolder();
  const turns = turnsIn(folder);
  const at = (name) => join(top, name);
  return {
    top,
    folder,
    turns,
    at,
    read: (name) => fs.readFileSync(at(name), 'utf8'),
    agent: await agentIn(turns, top),
  };
}

describe('undoing a turn', () => {
  cleansUp();

  const names = [
    'a.txt',
    'b.txt',
    'crlf.bat',
    'run.sh',
    'src',
    'src/c.txt',
    'src/deep/d.txt',
    'A.TXT',
    'with space.txt',
    '-dash',
    '日本語/é.txt',
    'new\nline',
    'q"uo\\te',
    ':(glob)*',
    'x.log',
    'build/out',
    '.gitignore',
    'nested/n.txt',
  ];
  const contents = [
    '',
    'one\n',
    'one\ntwo\n',
    'one\r\ntwo\r\n',
    'mixed\r\nends\n',
    'no end',
    '\ufeffbom\n',
    '*.log\n',
    Buffer.from('\ufeffwide\r\n', 'utf16le'),
    Buffer.from('caf\xe9\n', 'latin1'),
    Buffer.from([0, 13, 10, 10, 255]),
  ];
  const name = fc.constantFrom(...names);
  const edit = fc.oneof(
    { weight: 6, arbitrary: fc.tuple(fc.constant('write'), name, fc.constantFrom(...contents)) },
    { weight: 2, arbitrary: fc.tuple(fc.constant('remove'), name) },
    fc.tuple(fc.constant('chmod'), name, fc.constantFrom(0o755, 0o644)),
    fc.tuple(fc.constant('link'), name, fc.constantFrom('a.txt', 'nowhere', '../outside')),
    fc.tuple(fc.constant('move'), name, name),
  );
  const staging = fc.oneof(
    fc.tuple(fc.constantFrom('add', 'assume'), name),
    fc.tuple(fc.constantFrom('addAll', 'commit')),
  );
  const steps = (maxLength, minLength = 0) =>
    fc.array(fc.oneof({ weight: 4, arbitrary: edit }, staging), { minLength, maxLength });

  function play(top, list) {
    const clear = (path) => {
      for (let folder = dirname(path); folder !== '.'; folder = dirname(folder))
        if (fs.existsSync(join(top, dirname(folder))) && !isFolder(folder))
          attempt(() => fs.unlinkSync(join(top, folder)));
      fs.mkdirSync(join(top, dirname(path)), { recursive: true });
      if (!isFile(path)) fs.rmSync(join(top, path), { recursive: true, force: true });
    };
    const stats = (path) => attempt(() => fs.lstatSync(join(top, path)));
    const isFolder = (path) => path === '.' || (isFolder(dirname(path)) && stats(path)?.isDirectory());
    const isFile = (path) => isFolder(dirname(path)) && stats(path)?.isFile();
    const actions = {
      write(path, content) {
        clear(path);
        fs.writeFileSync(join(top, path), content);
      },
      remove(path) {
        if (isFolder(dirname(path))) fs.rmSync(join(top, path), { recursive: true, force: true });
      },
      chmod(path, mode) {
        if (isFile(path)) fs.chmodSync(join(top, path), mode);
      },
      link(path, target) {
        clear(path);
        fs.rmSync(join(top, path), { force: true });
        fs.symlinkSync(target, join(top, path));
      },
      move(from, to) {
        if (!isFile(from)) return;
        clear(to);
        fs.renameSync(join(top, from), join(top, to));
      },
      add: (path) => git(top, '--literal-pathspecs', 'add', '-f', '--', path),
      assume: (path) => git(top, 'update-index', '--assume-unchanged', '--', path),
      addAll: () => git(top, 'add', '-A'),
      commit: () => git(top, 'commit', '-qam', 'more'),
    };
    for (const [action, ...args] of list) attempt(() => actions[action](...args));
  }
  function attempt(action) {
    try {
      return action();
    } catch {
      return undefined;
    }
  }

  it('puts back the bytes of a random turn in a random repository, touches nothing else, and can be redone', async function () {
    this.timeout(600_000);
    const seen = { restored: 0, left: 0, kept: 0 };
    const scenario = fc.record({
      autocrlf: fc.constantFrom('false', 'true', 'input'),
      attributes: fc.constantFrom('', '* text=auto\n*.bat eol=crlf\n'),
      committed: steps(14, 8),
      isCheckedOut: fc.boolean(),
      hasNested: fc.boolean(),
      isUnborn: fc.nat(7),
      dirty: steps(6),
      turn: steps(8, 2),
      later: fc.array(edit, { maxLength: 3 }),
      picksAll: fc.boolean(),
    });
    const holds = async (given) => {
      const root = scratchFolder();
      const top = join(root, 'top');
      write(root, {
        'outside/c.txt': 'outside',
        'top/.gitignore': '*.log\nbuild/\n',
        'top/.gitattributes': given.attributes,
      });
      git(top, 'init', '-q');
      git(top, 'config', 'core.autocrlf', given.autocrlf);
      if (given.hasNested) repository(join(top, 'nested'), { 'n.txt': 'nested' });
      play(top, given.isUnborn ? [...given.committed, ['addAll'], ['commit']] : []);
      if (given.isCheckedOut) {
        for (const path of ['a.txt', 'crlf.bat', 'src'])
          fs.rmSync(join(top, path), { recursive: true, force: true });
        attempt(() => git(top, 'checkout', '--', '.'));
      }
      play(top, given.dirty);
      const agent = await agentIn(turnsIn(scratchFolder()), top);
      const hidden = git(
        top,
        'ls-files',
        '-z',
        '--others',
        '--ignored',
        '--exclude-standard',
        '--directory',
      ).split('\0');
      const before = contentsOf(top);
      await agent.begin();
      assert.deepEqual(contentsOf(top), before, 'a checkpoint writes nothing');
      play(top, given.turn);
      const after = contentsOf(top);
      await agent.end();
      const journal = await agent.journal();
      assert.equal(journal.lastTurn?.problem, undefined);
      hidden.push(...git(top, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard').split('\0'));
      const isVisible = (path) =>
        !/(^|\/)\.git\//.test(path) &&
        !(given.hasNested && path.startsWith('nested/')) &&
        !hidden.some((one) => one === path || (one.endsWith('/') && path.startsWith(one)));
      const differing = (a, b) => Object.keys({ ...a, ...b }).filter((path) => a[path] !== b[path]);
      const changed = differing(before, after);
      if (journal.turns.length === 0) return assert.deepEqual(changed.filter(isVisible), []);

      play(top, given.later);
      const edited = contentsOf(top);
      const { plan, left, failed } = await agent.go('undo', given);
      const undone = contentsOf(top);
      const named = new Set(
        plan.items.flatMap((item) =>
          item.path in left || failed.some(({ path }) => path === item.path) ? item.paths : [],
        ),
      );
      for (const path of differing(edited, undone)) {
        assert.ok(changed.includes(path), `${path} is the turn's`);
        assert.equal(undone[path], before[path], `${path} is as before`);
        assert.ok(given.picksAll || edited[path] === after[path], `${path} had not been edited since`);
        seen.restored++;
      }
      for (const path of changed.filter(isVisible))
        assert.ok(undone[path] === before[path] || named.has(path), `${path} is restored or named`);
      seen.left += named.size;
      seen.kept += differing(after, edited).filter((path) => undone[path] === edited[path]).length;
      if ((await agent.journal()).turns[0].undone) await agent.go('redo');
      assert.deepEqual(contentsOf(top), edited, 'redo');
      assert.deepEqual(Object.keys(contentsOf(join(root, 'outside'))), ['c.txt']);
    };
    const numRuns = Number(process.env.TERMSPAN_TEST_RUNS ?? 100);
    await fc.assert(
      fc.asyncProperty(scenario, (given) => holds(given).finally(cleanUp)),
      { numRuns, endOnFailure: true },
    );
    assert.ok(
      seen.restored > numRuns && seen.restored > 4 * seen.left && seen.kept > 10,
      JSON.stringify(seen),
    );
  });

  it('leaves the files that a line of .gitignore had ignored', async () => {
    const { top, agent } = await made({ '.gitignore': '.env\nnode_modules/\n' });
    write(top, { '.env': 'secret', 'node_modules/x/index.js': 'x' });
    const before = contentsOf(top);
    const changes = await agent.turn(() => write(top, { '.gitignore': '' }));
    assert.deepEqual(
      changes.map(({ path }) => path),
      ['.gitignore'],
    );
    await agent.go('undo');
    assert.deepEqual(contentsOf(top), before);
  });

  it('leaves a file that was moved in from where no checkpoint looks, since it is the only copy', async () => {
    const { top, at, read, agent } = await made({ '.gitignore': '*.env\n', config: 'old' });
    write(top, { 'a.env': 'secret', 'b.env': 'other' });
    await agent.turn(() => {
      fs.renameSync(at('a.env'), at('backup'));
      fs.renameSync(at('b.env'), at('config'));
    });
    const { left } = await agent.go('undo');
    assert.match(`${left.backup}; ${left.config}`, /older than the turn.*; .*older than the turn/);
    assert.deepEqual([read('backup'), read('config')], ['secret', 'other']);
  });

  it('leaves what has changed since, is unsaved or was saved by the user, unless it is picked', async () => {
    const { top, at, read, agent, turns } = await made({ since: '0', unsaved: '0', saved: '0', plain: '0' });
    await agent.turn(async () => {
      write(top, { since: '1', unsaved: '1', saved: '1', plain: '1' });
      await turns.saves.add([at('saved')]);
    });
    write(top, { since: 'mine' });
    const { left, done } = await agent.go('undo', { unsaved: [at('unsaved')] });
    assert.deepEqual(done, ['plain']);
    assert.deepEqual(left, {
      saved: 'you changed it too',
      since: 'it has changed since',
      unsaved: 'it has unsaved edits',
    });
    await assert.rejects(agent.plan('undo'), /No turn with changes is left/);
    await agent.go('undo', { path: 'since', picksAll: true });
    assert.equal(read('since'), '0');
    await turns.store.sweep(agent.id);
    await agent.go('redo');
    assert.deepEqual([read('since'), read('plain')], ['mine', '1']);
    await assert.rejects(agent.plan('redo'), /Nothing has been undone/);
  });

  it('goes back turn by turn, forward again, and tells the agent what differs from what it knows', async () => {
    const { top, read, agent } = await made({ a: '0', b: '0' });
    await agent.turn(() => write(top, { a: '1' }));
    await agent.turn(() => write(top, { a: '2', b: '2' }));
    await agent.turn(() => undefined);
    const states = [];
    for (const direction of ['undo', 'undo', 'redo', 'redo']) {
      await agent.go(direction);
      states.push([read('a') + read('b'), newsOf(await agent.journal())?.replace(/.*: |\. Read.*/g, '')]);
    }
    assert.deepEqual(
      states.map(([state]) => state),
      ['10', '00', '10', '22'],
    );
    assert.deepEqual([states[0][1], states[3][1]], ['"a", "b"', '"a"']);
  });

  it('lets a redo replace a later edit only if it is picked, and can then bring that back too', async () => {
    const { top, read, agent, turns } = await made({ a: '0' });
    await agent.turn(() => write(top, { a: '1' }));
    await agent.go('undo');
    write(top, { a: 'mine' });
    git(top, 'commit', '--amend', '-m', 'again');
    assert.deepEqual((await agent.go('redo')).left, { a: 'it has changed since' });
    await agent.go('redo', { picksAll: true });
    assert.equal(read('a'), '1');
    await turns.store.sweep(agent.id);
    await agent.go('redo');
    assert.equal(read('a'), 'mine');
  });

  it('passes over a turn of which nothing can be undone', async () => {
    const { top, read, agent } = await made({ a: '0' });
    await agent.turn(() => write(top, { a: '1' }));
    await agent.turn(() => write(top, { big: Buffer.alloc(11 * 2 ** 20) }));
    assert.deepEqual([(await agent.go('undo')).plan.isEarlier, read('a')], [true, '0']);
  });

  it('leaves a file that changes while the dialog is open, or just before it is replaced', async () => {
    const { top, read, agent, turns } = await made({ a: '0', b: '0' });
    await agent.turn(() => write(top, { a: '1', b: '1' }));
    const plan = await agent.plan('undo');
    write(top, { a: 'mine' });
    assert.deepEqual(await carryOut(turns, plan, plan.items), {
      done: ['b'],
      failed: [{ path: 'a', why: 'It has changed just now.' }],
    });
    const seen = await new Disk(top).see('a');
    write(top, { a: 'newer' });
    await assert.rejects(removeFile(top, 'a', seen, 0), /just now/);
    await assert.rejects(writeVersion(top, 'a', seen, { is: 'link', target: 'x' }), /just now/);
    assert.deepEqual([read('a'), fs.readdirSync(top)], ['newer', ['.git', 'a', 'b']]);
  });

  it('is refused during a turn, also one that began while the dialog was open', async () => {
    const { top, read, agent, turns } = await made({ a: '0' });
    await agent.turn(() => write(top, { a: '1' }));
    const plan = await agent.plan('undo');
    await agent.begin();
    await assert.rejects(agent.plan('undo'), /middle of a turn/);
    await assert.rejects(carryOut(turns, plan, plan.items), /middle of a turn/);
    assert.equal(read('a'), '1');
  });

  for (const [what, during, after] of [
    ['another branch in the turn', ['checkout', '-qb', 'other'], ['status']],
    ['another branch afterwards', ['status'], ['checkout', '-qb', 'other']],
    ['an amended commit', ['commit', '-qam', 'turn'], ['commit', '--amend', '-m', 'again']],
    ['a reset', ['commit', '-qam', 'turn'], ['reset', '--soft', 'HEAD~']],
  ]) {
    it(`is refused after ${what}`, async () => {
      const { top, agent } = await made({ a: '0' });
      await agent.turn(() => {
        write(top, { a: '1' });
        git(top, ...during);
      });
      git(top, ...after);
      await assert.rejects(agent.plan('undo'), /HEAD has moved/);
    });
  }

  it("takes back a turn's commit in the files, with their line ends, and moves neither HEAD nor the index", async () => {
    const { top, read, agent } = await made({ a: 'one\ntwo\n' }, (folder) => {
      git(folder, 'config', 'core.autocrlf', 'true');
      fs.rmSync(join(folder, 'a'));
      git(folder, 'checkout', 'a');
    });
    await agent.turn(() => {
      write(top, { a: 'three\n' });
      git(top, 'commit', '-qam', 'turn');
    });
    const own = contentsOf(join(top, '.git'));
    await agent.go('undo');
    assert.deepEqual([read('a'), contentsOf(join(top, '.git'))], ['one\r\ntwo\r\n', own]);
  });

  const filtered = (top) => {
    git(top, 'config', 'filter.rot.clean', 'tr a-z b-za');
    write(top, { '.gitattributes': '*.x filter=rot\n', 'a.x': 'abcd' });
    // A file that is as new as the index is read by git, and then differs with the filter off.
    fs.utimesSync(join(top, 'a.x'), 1, 1);
    git(top, 'add', '.');
    git(top, 'commit', '-qm', 'filtered');
  };
  for (const [what, prepare, why, more] of [
    ['that git filters', filtered, /filters it/],
    ['whose filter the turn has removed', filtered, /converts it/, { '.gitattributes': '' }],
    [
      'with mixed line ends that git has evened out',
      (top) => {
        write(top, { 'a.x': 'a\r\nb\n' });
        git(top, '-c', 'core.autocrlf=true', 'commit', '-qam', 'x');
        git(top, 'config', 'core.autocrlf', 'true');
      },
      /converts it/,
    ],
    ['over 10 MB', (top) => write(top, { 'a.x': Buffer.alloc(11 * 2 ** 20) }), /larger than 10 MB/],
    ['that a partial clone lacks', (top) => lacking(top, 'HEAD:a.x'), /repository lacks/],
  ]) {
    it(`names and leaves a file ${what}`, async () => {
      const { top, read, agent } = await made({ 'a.x': 'x', b: '0' }, prepare);
      await agent.turn(() => write(top, { 'a.x': 'new', b: '1', ...more }));
      assert.match((await agent.go('undo', { picksAll: true })).left['a.x'], why);
      assert.deepEqual([read('a.x'), read('b')], ['new', '0']);
    });
  }

  it('keeps permissions, a hard link, and a folder that was there empty, and removes the folders of the turn', async () => {
    const { top, at, agent } = await made({ key: '0', tool: '0' });
    fs.chmodSync(at('key'), 0o600);
    write(top, { secret: '0' });
    fs.chmodSync(at('secret'), 0o400);
    fs.linkSync(at('tool'), at('twin'));
    fs.mkdirSync(at('empty'));
    const before = contentsOf(top);
    await agent.turn(() => {
      fs.rmSync(at('secret'));
      write(top, { key: '1', tool: '1', 'empty/new/deep/file': '' });
    });
    assert.deepEqual((await agent.go('undo')).failed, []);
    assert.deepEqual([contentsOf(top), fs.readdirSync(at('empty'))], [before, []]);
  });

  it('writes through no link, and over no folder that holds a file', async () => {
    const { top, at, agent } = await made({ 'src/a': '0', b: '1', '.gitignore': '*.log' });
    const outside = scratchFolder();
    await agent.turn(() => ['src', 'b'].map((name) => fs.rmSync(at(name), { recursive: true })));
    fs.symlinkSync(outside, at('src'));
    write(top, { 'b/x.log': 'mine' });
    const { failed } = await agent.go('undo');
    assert.match(failed.map(({ why }) => why).join(), /folder with other files.*src is no longer a folder/);
    assert.deepEqual([fs.readdirSync(outside), fs.readdirSync(at('b'))], [[], ['x.log']]);
  });

  it('leaves a submodule, a nested repository, a pipe and a name that is not UTF-8', async () => {
    const { top, at, agent } = await made({ a: '0', pipe: '0' }, (folder) => {
      git(
        folder,
        '-c',
        'protocol.file.allow=always',
        'submodule',
        'add',
        repository(scratchFolder(), { s: '0' }),
        'sub',
      );
      git(folder, 'commit', '-qm', 'sub');
      repository(join(folder, 'nested'), { n: '0' });
    });
    await agent.turn(() => {
      for (const name of ['nested/.git', 'sub/.git', 'pipe']) fs.rmSync(at(name), { recursive: true });
      git(top, 'rm', '-q', '--cached', 'sub');
      execFileSync('mkfifo', [at('pipe')]);
      if (process.platform === 'linux')
        fs.writeFileSync(Buffer.concat([Buffer.from(at('x')), Buffer.from([0xff])]), '');
      write(top, { a: '1', 'sub/s': '1' });
    });
    assert.deepEqual((await agent.go('undo', { picksAll: true })).done, ['a']);
    const { skipped } = (await agent.journal()).turns[0];
    assert.equal(skipped, process.platform === 'linux' ? 2 : 1);
    await agent.turn(() => repository(at('made'), { m: '' }));
    assert.equal((await agent.journal()).lastTurn.skipped, skipped + 1);
  });

  it('refuses a damaged copy, and removes the draft that a killed undo has left', async () => {
    const { top, folder, at, read, agent, turns } = await made({ a: '0' });
    write(top, { a: 'dirty' });
    await agent.turn(() => write(top, { a: '1' }));
    write(join(folder, agent.id, 'objects'), { [hashOf(Buffer.from('dirty'))]: 'dir\0\0' });
    assert.match((await agent.go('undo')).failed[0].why, /no longer stored/);
    const draft = `.termspan-${hashOf(Buffer.from('a')).slice(0, 12)}.tmp`;
    write(top, { [draft]: 'half' });
    await tidyUp(turns, agent.id);
    await waitFor('the draft to go', () => !fs.existsSync(at(draft)));
    assert.equal(read('a'), '1');
  });
});
