import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { Checkpoints } from '../../src/review/checkpoint';
import { againstBranch, lastTurn, sinceStart } from '../../src/review/scopes';
import { Objects } from '../../src/review/store/objects';
import { storeLimits } from '../../src/review/store/store';
import { git, repository } from '../support/git';
import { agentIn, bytesIn, contentsOf, gitDriver, turnsIn, write } from '../support/review';
import { cleansUp, scratchFolder, waitFor } from '../support/scratch';

async function made(files = { a: '0\n', b: '0\n' }, options?) {
  const top = repository(scratchFolder(), files);
  const folder = scratchFolder();
  const turns = turnsIn(folder, options);
  return { top, folder, turns, at: (name) => join(top, name), agent: await agentIn(turns, top) };
}
const doubts = (changes) => Object.fromEntries(changes.map(({ path, doubt }) => [path, doubt ?? 'own']));
/** A time that lies after all that has been written, and before all that will be. */
async function boundary() {
  const at = Date.now() + 15;
  await waitFor('the clock', () => Date.now() > at + 15);
  return at;
}

describe("a turn's changes", () => {
  cleansUp();

  it('have the status, kind and counts that git gives, whether or not the agent commits', async () => {
    const long = Array.from({ length: 10 }, (_, n) => `line ${n}\n`).join('');
    for (const commits of [false, true]) {
      const { top, at, agent } = await made({
        edit: 'a\nb\n',
        gone: 'x\n',
        same: 'same\n',
        alike: long,
        bin: '\0a',
        huge: 'h\n'.repeat(600_000),
      });
      const changes = await agent.turn(() => {
        fs.renameSync(at('same'), at('moved'));
        for (const name of ['gone', 'alike']) fs.rmSync(at(name));
        write(top, {
          edit: 'a\nc\nd\n',
          'new/alike': `${long}more\n`,
          bin: '\0b',
          added: 'n\n',
          huge: 'i\n',
        });
        if (commits)
          for (const args of [
            ['add', '-A'],
            ['commit', '-qm', 'turn'],
          ])
            git(top, ...args);
      });
      assert.deepEqual(
        changes.map(({ path, status, from, kind, added, removed }) =>
          [path, status, from, kind, added, removed].join(),
        ),
        [
          'added,added,,text,1,0',
          'bin,modified,,binary,,',
          'edit,modified,,text,2,1',
          'gone,deleted,,text,0,1',
          'huge,modified,,text,,',
          'moved,renamed,same,text,0,0',
          'new/alike,renamed,alike,text,1,0',
        ],
      );
    }
  });

  it('include files that git is told to skip, and none that a sparse checkout leaves out', async () => {
    const { top, at, agent } = await made({
      assumed: '0',
      skipped: '0',
      'sparse/a': '0',
      gone: '0',
      reset: '0',
    });
    git(top, 'read-tree', 'HEAD');
    git(top, 'update-index', '--assume-unchanged', 'assumed');
    git(top, 'update-index', '--skip-worktree', 'skipped', 'sparse/a');
    fs.rmSync(at('sparse'), { recursive: true });
    write(top, { assumed: 'mine', skipped: 'mine' });
    const before = contentsOf(top);
    const changes = await agent.turn(() =>
      write(top, { assumed: '1', skipped: '1', reset: '1', 'sparse/a': '1' }),
    );
    assert.deepEqual(
      changes.map(({ path, status }) => `${path} ${status}`),
      ['assumed modified', 'reset modified', 'skipped modified', 'sparse/a added'],
    );
    await agent.go('undo');
    assert.deepEqual(contentsOf(top), before);
  });

  it("mark the files of another agent's turn in any window, whether that has ended or not", async () => {
    const { top, folder, agent } = await made();
    const other = await agentIn(turnsIn(folder), top, { agent: { pid: 2, start: 'alive' } });
    const crashed = await agentIn(turnsIn(folder), top, { agent: { pid: 3, start: 'gone' } });
    await crashed.begin();
    await agent.turns.store.trim();
    await other.turn(() => write(top, { a: 'earlier' }));
    const changes = await agent.turn(async () => {
      write(top, { a: 'own' });
      assert.deepEqual(doubts(await other.turn(() => write(top, { b: 'other' }))), { b: 'agent' });
      await other.begin();
      write(top, { c: 'either' });
    });
    assert.deepEqual(doubts(changes), { a: 'own', b: 'agent', c: 'agent' });
  });

  it('mark the files of an agent that has crashed during the turn, and all where nothing is known of the start', async () => {
    const { top, folder, turns, agent } = await made();
    const crashed = await agentIn(turnsIn(folder), top, { agent: { pid: 3, start: 'gone' } });
    const changes = await agent.turn(async () => {
      write(top, { a: 'own' });
      await crashed.begin();
      write(top, { b: 'other' });
      await turns.store.trim();
    });
    assert.deepEqual(doubts(changes), { a: 'own', b: 'agent' });
    write(top, { mine: '' });
    await turnsIn(folder, { git: gitDriver({ paths: () => ['/usr/bin/false'] }) }).begin(agent.id, {
      at: Date.now(),
    });
    await agent.end();
    assert.deepEqual(doubts(await agent.changes()), { mine: 'outside' });
  });

  it("mark all where another agent's overlapping turn cannot be read", async () => {
    const { top, folder, agent } = await made();
    const other = await agentIn(turnsIn(folder), top, { agent: { pid: 2, start: 'alive' } });
    await other.begin();
    fs.rmSync(join(folder, other.id, 'objects'), { recursive: true });
    assert.deepEqual(doubts(await agent.turn(() => write(top, { a: '1' }))), { a: 'agent' });
  });

  it('mark what the user has saved through a link, or moved with its folder, in another window', async () => {
    const { top, folder, agent } = await made();
    const link = join(scratchFolder(), 'link');
    fs.symlinkSync(top, link);
    const changes = await agent.turn(async () => {
      write(top, { a: '1', b: '1', 'dir/c': '1' });
      await turnsIn(folder).saves.add([join(link, 'a'), join(link, 'dir'), '/elsewhere']);
    });
    assert.deepEqual(doubts(changes), { a: 'user', b: 'own', 'dir/c': 'user' });
  });

  it('mark what changed after a turn whose end was seen late', async () => {
    const { top, turns, agent } = await made();
    await agent.begin();
    write(top, { a: '1' });
    const stoppedAt = (await boundary()) - 2_000;
    write(top, { b: '1' });
    await turns.end(agent.id, stoppedAt);
    assert.deepEqual(doubts(await agent.changes()), { a: 'own', b: 'outside' });
  });

  for (const [what, hasBaseline, isQuick, basis, expected] of [
    ['is seen before its first edit', true, false, 'seen', { b: 'own' }],
    ['has edited before it is seen', true, true, 'standIn', { a: 'outside', b: 'own' }],
    ['has edited before any checkpoint', false, true, 'late', {}],
  ]) {
    it(`count from the right place if an agent that cannot be held ${what}`, async () => {
      const { top, turns, agent } = await made();
      if (hasBaseline) await turns.baseline(agent.id);
      write(top, { a: 'mine' });
      const at = await boundary();
      if (isQuick) write(top, { b: '1' });
      await agent.begin({ at, isExact: true, heldUntil: undefined });
      assert.equal((await agent.journal()).open.basis, basis);
      write(top, { b: '1' });
      await agent.end();
      assert.deepEqual(doubts(await agent.changes()), expected);
    });
  }

  it('are given for the running turn, since the start, and against a base', async () => {
    const { top, turns, agent } = await made();
    assert.deepEqual((await sinceStart(turns, agent.id)).changes, []);
    git(top, 'checkout', '-qb', 'topic');
    write(top, { before: 'mine' });
    await agent.turn(() => {
      write(top, { a: '1', b: '1' });
      git(top, 'commit', '-qam', 'turn');
    });
    write(top, { b: 'mine', between: 'mine' });
    assert.deepEqual(doubts((await sinceStart(turns, agent.id)).changes), {
      a: 'own',
      b: 'outside',
      between: 'outside',
    });
    await agent.begin();
    assert.deepEqual(doubts((await lastTurn(turns, agent.id)).changes), { a: 'own', b: 'own' });
    write(top, { c: '1' });
    assert.deepEqual(doubts((await lastTurn(turns, agent.id)).changes), { c: 'own' });
    assert.deepEqual(doubts((await sinceStart(turns, agent.id, 'own')).changes), {
      a: 'own',
      b: 'outside',
      c: 'own',
    });
    assert.deepEqual(
      (await againstBranch(turns, agent.id, 'main')).changes.map(({ path }) => path),
      ['a', 'b', 'before', 'between', 'c'],
    );
    await assert.rejects(againstBranch(turns, agent.id, 'nowhere'), /no commit in common with nowhere/);
    await turns.store.sweep(agent.id);
  });

  it('are missing, with the reason, where git fails, and the next turn is whole', async () => {
    const { top, at, agent } = await made();
    const broken = (isBroken) =>
      fs.renameSync(...(isBroken ? [at('.git/HEAD'), at('.git/H')] : [at('.git/H'), at('.git/HEAD')]));
    broken(true);
    await agent.begin();
    assert.match((await agent.journal()).lastTurn.problem, /git .* failed/);
    broken(false);
    await agent.turn(() => write(top, { a: '1' }));
    broken(true);
    await agent.begin();
    assert.equal((await agent.journal()).open.basis, 'standIn');
    await agent.end();
    assert.match((await agent.journal()).lastTurn.problem, /git .* failed/);
    broken(false);
    assert.deepEqual(doubts(await agent.turn(() => write(top, { b: '1' }))), { b: 'own' });
  });
});

describe('a checkpoint', () => {
  cleansUp();

  it('names what is past its limits of time and size, and keeps the rest', async () => {
    const top = repository(scratchFolder(), { a: '0' });
    write(top, { a: '1', big: 'x'.repeat(200) });
    const taking = { top, objects: new Objects(scratchFolder()), ms: 9_000, maxBytes: 100 };
    const { files, unknown, skipped } = await new Checkpoints(gitDriver()).take(taking);
    assert.deepEqual([files.map(([path]) => path), unknown, skipped], [['a'], ['big'], 1]);
    await assert.rejects(new Checkpoints(gitDriver()).take({ ...taking, ms: 0 }), { kind: 'timedOut' });
  });

  it('keeps 10,000 changed files, the tracked ones first', async function () {
    this.timeout(120_000);
    const top = repository(scratchFolder(), { tracked: '0' });
    write(top, {
      tracked: '1',
      ...Object.fromEntries(Array.from({ length: 10_005 }, (_, n) => [`new/${n}`, ''])),
    });
    const taking = { top, objects: new Objects(scratchFolder()), ms: 100_000, maxBytes: 100 };
    const { files, skipped } = await new Checkpoints(gitDriver()).take(taking);
    assert.deepEqual([files.length, files.at(-1)[0], skipped], [10_000, 'tracked', 6]);
  });

  it('copies nothing of a 2 GB file, is private, and adds nothing for a turn that changes nothing', async () => {
    const { top, at, folder, agent } = await made();
    write(top, { huge: '', dirty: 'mine' });
    fs.truncateSync(at('huge'), 2 ** 31);
    await agent.turn(() => undefined);
    const size = bytesIn(folder);
    await agent.turn(() => undefined);
    assert.ok(size < 50_000 && bytesIn(folder) === size, `${size} bytes`);
    const modes = fs
      .readdirSync(folder, { recursive: true })
      .map((name) => fs.statSync(join(folder, name)).mode & 0o77);
    assert.deepEqual([...new Set(modes)], [0]);
  });
});

describe('the store', () => {
  cleansUp();

  it('keeps the last turns of an agent, and they can still be undone', async () => {
    const { top, at, agent } = await made(undefined, { limits: { ...storeLimits, turns: 2 } });
    for (const text of '1234') await agent.turn(() => write(top, { a: text }));
    await agent.go('undo');
    await agent.go('undo');
    await assert.rejects(agent.plan('undo'), /No turn with changes is left/);
    assert.equal(fs.readFileSync(at('a'), 'utf8'), '2');
  });

  it("stays within its size by dropping the oldest, whoever's it is", async () => {
    const limits = { ...storeLimits, bytes: 800_000 };
    const { top, folder, turns, agent } = await made(undefined, { limits });
    const ended = await agentIn(turnsIn(folder, { limits }), top, { agent: { pid: 2, start: 'gone' } });
    await ended.turn(() => write(top, { b: randomBytes(90_000) }));
    for (let turn = 0; turn < 12; turn++) {
      await agent.turn(() => write(top, { a: randomBytes(90_000) }));
      assert.ok(bytesIn(folder) <= limits.bytes);
      await turns.store.trim();
    }
    assert.deepEqual([...(await turns.store.all()).keys()], [agent.id]);
    assert.deepEqual((await agent.go('undo')).done, ['a']);
  });

  it('drops what is older than its days, what holds nothing, and no journal of a later release', async () => {
    const { top, folder, turns, agent } = await made();
    await agent.turn(() => write(top, { a: '1' }));
    const hoursAgo = (hours) => Date.now() - hours * 3_600_000;
    const aged = async (hours, change) => {
      const { id } = await agentIn(turns, top, { agent: { pid: hours, start: 'gone' } });
      await turns.store.update(id, (journal) => ({ ...journal, ...change, updatedAt: hoursAgo(hours) }));
      return id;
    };
    const recent = await aged(5, { turns: [{ endedAt: hoursAgo(5) }] });
    await Promise.all([aged(400, { turns: [{}] }), aged(2)]);
    write(folder, { 'aaa/journal.json': '{"version":2}', 'bbb/objects/x': '' });
    for (const name of ['aaa', 'bbb'])
      fs.utimesSync(join(folder, name), new Date(hoursAgo(2)), new Date(hoursAgo(2)));
    await turns.store.update(agent.id, (journal) => ({
      ...journal,
      base: { ...journal.base, at: 0 },
      turns: [{ ...journal.turns[0], endedAt: 1 }],
    }));
    await turns.store.trim();
    assert.deepEqual(fs.readdirSync(folder).sort(), [agent.id, recent, 'aaa'].sort());
    assert.deepEqual((await agent.journal()).turns, []);
    await assert.rejects(turns.store.get('bbb'), /no longer stored/);
    assert.throws(() => turns.store.folderOf('../x'), /no journal/);
  });

  it('gives a resumed conversation its journal, but not while its first process runs', async () => {
    const { top, turns } = await made();
    const owner = (pid, start) => ({ agent: { pid, start }, kind: 'claude', conversation: 'c1' });
    const first = await agentIn(turns, top, owner(5, 'gone'));
    await first.turn(() => write(top, { a: '1' }));
    await agentIn(turns, top, { ...owner(5, 'gone'), conversation: 'cleared' });
    assert.equal((await agentIn(turns, top, owner(6, 'alive'))).id, first.id);
    assert.notEqual((await agentIn(turns, top, owner(7, 'alive'))).id, first.id);
  });
});
