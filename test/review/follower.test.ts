import assert from 'node:assert/strict';
import { mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '../../src/base/clock';
import { Comments } from '../../src/review/comments';
import { Follower } from '../../src/review/follower';
import { lastTurn } from '../../src/review/scopes';
import { carryOut } from '../../src/review/undo';
import { planFor } from '../../src/review/undo-plan';
import { agentAwaitingHook } from '../../src/roster/intake';
import { git, repository } from '../support/git';
import { claudeIn } from '../support/inbox';
import { turnsIn, write } from '../support/review';
import { afterTest, cleansUp, scratchFolder, waitFor } from '../support/scratch';

describe('following an agent', () => {
  cleansUp();

  async function made({
    top = repository(scratchFolder(), { a: '0', b: '0' }),
    folder = scratchFolder(),
  } = {}) {
    const window = claudeIn();
    const from = window.sighting({ cwd: top });
    const run = { ...window, top, folder, isOn: true, from };
    run.load = () => {
      run.follower?.dispose();
      run.turns = turnsIn(folder, { isAlive: async () => true });
      run.comments = new Comments(run.turns.store);
      const follower = new Follower({
        ...window,
        ...run,
        clock: systemClock,
        isOn: () => run.isOn,
      });
      run.follower = follower;
      afterTest(async () => {
        await follower.settled();
        follower.dispose();
      });
    };
    run.hook = (name, more) => window.hook(name, { cwd: top, ...more }, { from });
    run.prompt = async (ms = 9_000) => {
      const { at } = await run.hook('UserPromptSubmit', { prompt: 'Do\nit' });
      return run.follower.hold('t1', { at, until: at + ms, prompt: 'Do\nit' });
    };
    run.stop = async () => {
      await run.hook('Stop');
      await run.follower.settled();
    };
    run.id = () => run.follower.journalOf('t1');
    run.changed = async () =>
      (await lastTurn(run.turns, await run.id())).changes.map(({ path, doubt }) =>
        [path, doubt].join(' ').trim(),
      );
    run.says = (text) => waitFor(text, () => JSON.stringify(run.follower.summaryOf('t1')).includes(text));
    run.load();
    await run.hook('SessionStart');
    await run.follower.settled();
    return run;
  }

  it('holds each turn for its checkpoint, refuses an undo during it, and tells of one with the next prompt, once', async () => {
    const run = await made();
    write(run.top, { b: 'mine' });
    assert.equal(await run.prompt(), undefined);
    write(run.top, { a: '1' });
    await assert.rejects(run.follower.journalAtRest('t1'), /middle of a turn/);
    await run.stop();
    await run.says('1 file +1 −1');
    const id = await run.follower.journalAtRest('t1');
    const other = turnsIn(run.folder);
    const plan = await planFor(other, id, { direction: 'undo', unsaved: [] });
    assert.deepEqual([plan.turn.basis, plan.turn.prompt], ['held', 'Do it']);
    await carryOut(other, plan, plan.items);
    await run.says('undone');
    assert.match(await run.prompt(), /undone your changes .*"a"/);
    await run.stop();
    assert.equal(await run.prompt(), undefined);
  });

  it('does not split a turn at text that is sent during it, and does at a prompt that follows with no rest', async () => {
    const run = await made();
    run.status('busy');
    await run.prompt();
    write(run.top, { a: '1' });
    await run.prompt();
    write(run.top, { b: '1' });
    await run.hook('Stop');
    assert.equal(run.roster.get('t1').phase, 'working');
    await run.prompt();
    const { turns, open } = await run.turns.store.get(await run.id());
    assert.deepEqual([turns.map(({ totals }) => totals.files), open.basis], [[2], 'held']);
  });

  it("takes the start again when the hook follows the agent's own sign of work", async () => {
    const run = await made();
    write(run.top, { b: 'mine' });
    run.status('busy');
    await run.id();
    await run.prompt();
    write(run.top, { a: '1' });
    assert.deepEqual(await run.changed(), ['a']);
  });

  it('lets the agent go when its time is up', async () => {
    const run = await made();
    let release;
    const blocking = run.turns.store.update(
      await run.id(),
      (journal) =>
        new Promise((resolve) => {
          release = () => resolve(journal);
        }),
    );
    await waitFor("the journal's lock", () => release);
    await run.prompt(50);
    write(run.top, { a: '1' });
    release();
    await blocking;
    await run.stop();
    assert.deepEqual(
      [await run.changed(), (await run.turns.store.get(await run.id())).turns[0].basis],
      [['a'], 'standIn'],
    );
  });

  it('closes a turn that ended during a reload, and finds one that lay wholly within it', async () => {
    const run = await made();
    await run.prompt();
    run.follower.dispose();
    write(run.top, { a: '1' });
    await run.hook('Stop');
    run.load();
    assert.deepEqual(await run.changed(), ['a']);
    run.follower.dispose();
    await run.hook('UserPromptSubmit', { prompt: 'Again' });
    await waitFor('the clock', () => Date.now() > run.roster.get('t1').since + 15);
    write(run.top, { b: '1' });
    await run.hook('Stop');
    run.load();
    assert.deepEqual(await run.changed(), ['b']);
  });

  it('splits two turns that come with no hook and no rest, and takes a turn that only a transcript shows for work', async () => {
    const run = await made();
    const report = (...reports) =>
      run.roster.dispatch('t1', {
        type: 'reported',
        reports: reports.map((one) => ({ source: 'transcript', at: Date.now(), ...one })),
      });
    report({ turn: 'running', prompt: 'One' });
    await run.follower.settled();
    write(run.top, { a: '1' });
    const later = Date.now() + 4_000;
    report({ turn: 'finished', at: later }, { turn: 'running', prompt: 'Two', at: later + 1 });
    await assert.rejects(run.follower.journalAtRest('t1'), /middle of a turn/);
    assert.equal((await run.turns.store.get(await run.id())).turns.length, 1);
  });

  it('lets the user close a turn whose end nothing will tell, with all its files in doubt', async () => {
    const run = await made();
    const { key, terminal, shell, agent, cwd } = run.roster.get('t1');
    run.roster.add({ key, terminal, shell, agent, cwd, name: 'Gemini', kind: 'gemini' });
    run.roster.dispatch('t1', {
      type: 'reported',
      reports: [{ source: 'title', at: Date.now(), activity: 'busy' }],
    });
    await run.follower.settled();
    assert.equal(
      run.roster.dispatch('t1', { type: 'restored', place: { terminal, shell }, reports: [] }).phase,
      'unknown',
    );
    write(run.top, { a: '1' });
    await run.follower.journalAtRest('t1');
    assert.deepEqual(await run.changed(), ['a outside']);
  });

  it('stays with its turn when that ends in a repository inside', async () => {
    const run = await made();
    const inner = repository(join(run.top, 'inner'), { i: '' });
    await run.prompt();
    write(run.top, { a: '1' });
    await run.hook('Stop', { cwd: inner });
    assert.deepEqual(await run.changed(), ['a']);
  });

  it('closes the turn of an agent that exits or whose terminal closes', async () => {
    for (const end of [
      (roster) => roster.dispatch('t1', { type: 'exited' }),
      (roster) => roster.remove('t1'),
    ]) {
      const run = await made();
      await run.prompt();
      const id = await run.id();
      write(run.top, { a: '1' });
      end(run.roster);
      await waitFor('the turn', async () => (await run.turns.store.get(id)).turns.length === 1);
    }
  });

  it('goes with the agent to a worktree, and counts its comments', async () => {
    const run = await made();
    const tree = join(scratchFolder(), 'tree');
    git(run.top, 'worktree', 'add', tree);
    await run.hook('SessionStart', { cwd: tree });
    await run.says(`"worktree":"${tree}"`);
    await new Comments(run.turns.store).add(
      await run.id(),
      { path: 'a', line: 1, endLine: 1, quote: '0' },
      'Why?',
    );
    await run.says('"comments":1,"unsent":1');
  });

  it('says why there are none: outside a repository, in a home that is one, and where git fails', async () => {
    const outside = await made({ top: scratchFolder() });
    await outside.prompt();
    await assert.rejects(outside.id(), /not in a git repository/);
    await assert.rejects(outside.follower.journalOf('t2'), /does not know the turns/);
    assert.equal(await outside.follower.hold('t2', {}), undefined);
    const top = repository(scratchFolder(), { a: '0' });
    mkdirSync(join(top, '.termspan'));
    await (await made({ top, folder: join(top, '.termspan/checkpoints') })).says('the home folder');
    renameSync(join(top, '.git/HEAD'), join(top, '.git/H'));
    const broken = await made({ top });
    await broken.says('No checkpoint. git');
    await broken.prompt();
    await broken.says('No checkpoint of the last turn');
  });

  it('takes none while they are off, and counts nothing of that time afterwards', async () => {
    const run = await made();
    await run.prompt();
    run.isOn = false;
    await run.stop();
    await run.prompt();
    write(run.top, { a: '1' });
    await run.stop();
    await assert.rejects(run.id(), /Checkpoints are off/);
    assert.equal(run.follower.summaryOf('t1'), undefined);
    run.isOn = true;
    assert.deepEqual(await run.changed(), []);
    await run.prompt();
    write(run.top, { b: '1' });
    await run.stop();
    assert.deepEqual(await run.changed(), ['b']);
  });

  it("is held only by its own prompt's hook", async () => {
    const { roster, from } = await made();
    const prompt = { hook_event_name: 'UserPromptSubmit' };
    const nested = { ...from, agent: { ...from.agent, nested: true } };
    const held = [
      [from, 'claude', prompt],
      [from, 'claude', { hook_event_name: 'Stop' }],
      [from, 'claude', { ...prompt, agent_id: 'x' }],
      [nested, 'claude', prompt],
      [from, 'codex', prompt],
      [from, 'qwen', {}],
    ];
    assert.deepEqual(
      await Promise.all(held.map(async (args) => (await agentAwaitingHook(roster, ...args))?.key)),
      ['t1', ...Array(5).fill(undefined)],
    );
  });
});
