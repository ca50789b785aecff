// Plays the user and the agent. Termspan's part runs in a child, which is killed in the middle of its steps.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, statfsSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { storeLimits } from '../../src/review/store/store';
import { tidyUp } from '../../src/review/undo';
import { repository } from '../../test/support/git';
import { agentIn, bytesIn, contentsOf, turnsIn, write } from '../../test/support/review';

const turnCount = 500;
/** The real limit would take hours to reach. */
const limits = { ...storeLimits, bytes: 12 * 2 ** 20 };
const [root, role] = process.argv.slice(2);
const [top, folder, filler] = ['top', 'store', 'filler'].map((name) => join(root, name));

async function serve() {
  const turns = turnsIn(folder, { limits });
  const agent = await agentIn(turns, top);
  await tidyUp(turns, agent.id);
  const steps = {
    ...agent,
    end: () => agent.end().then(() => turns.store.trim()),
    undo: () => agent.go('undo', { picksAll: true }),
    redo: () => agent.go('redo'),
  };
  process.on('message', (step) =>
    steps[step]().then(
      (value) => process.send({ value }),
      (error) => process.send({ error: error.message }),
    ),
  );
  process.send({});
}

let draws = 0;
/** Seeded, though the moments at which kills land are not. */
const random = (below) => createHash('sha1').update(String(draws++)).digest().readUInt32BE() % below;

async function play() {
  const names = Array.from({ length: 40 }, (_, n) => `dir${n % 5}/file${n}`);
  repository(top, Object.fromEntries(names.slice(0, 30).map((name) => [name, `${name}\n`])));
  write(top, { huge: '' });
  truncateSync(join(top, 'huge'), 2 ** 31);
  const gitFolder = contentsOf(join(top, '.git'));
  const counts = { kills: 0, inUndo: 0, halfway: 0, full: 0, refused: 0, undone: 0, largest: 0 };
  const lasted = {};
  let child;
  const ask = async (step, killAfter?) => {
    if (!child) await once((child = fork(__filename, [root, 'child'])), 'message');
    const own = child;
    const began = Date.now();
    const timer = killAfter === undefined ? undefined : setTimeout(() => own.kill('SIGKILL'), killAfter);
    const over = new AbortController();
    own.send(step);
    const [answer] = await Promise.race(
      ['message', 'exit'].map((event) => once(own, event, { signal: over.signal })),
    );
    over.abort();
    clearTimeout(timer);
    if (!own.killed) return ((lasted[step] = Date.now() - began), answer);
    if (own.signalCode === null) await once(own, 'exit');
    child = undefined;
    counts.kills++;
    return undefined;
  };
  /** One time in three the step is killed, and one in eight the disk has at most 200 KB left. True if neither. */
  const tryHard = async (step) => {
    const trouble = random(24);
    if (trouble < 8) return Boolean(await ask(step, random((lasted[step] ?? 50) + 1)));
    if (trouble >= 11) return (assert.equal((await ask(step)).error, undefined, step), true);
    await ask('journal');
    const { bavail, bsize } = statfsSync(root);
    writeFileSync(filler, Buffer.alloc(Math.max(0, bavail - random(50)) * bsize));
    const { error, value } = await ask(step);
    rmSync(filler);
    counts.full++;
    if (error ?? value?.failed.length) counts.refused++;
    return false;
  };
  const edit = (count) => {
    for (let n = 0; n < count; n++) {
      const name = names[random(names.length)];
      if (random(5) === 0) rmSync(join(top, name), { force: true });
      else write(top, { [name]: randomBytes(random(4) === 0 ? 1 + random(400_000) : 1 + random(2_000)) });
    }
  };
  const journal = async () => (await ask('journal')).value;

  for (let turn = 0; turn < turnCount; turn++) {
    edit(2);
    const before = contentsOf(top);
    if (!(await tryHard('begin')) && !(await journal()).open) await ask('begin');
    assert.deepEqual(contentsOf(top), before, 'a checkpoint changes nothing');
    const { open } = await journal();
    edit(8);
    const after = contentsOf(top);
    if (!(await tryHard('end'))) await ask('end');
    assert.deepEqual(contentsOf(top), after, 'a checkpoint changes nothing');
    counts.largest = Math.max(counts.largest, bytesIn(folder));
    const last = (await journal()).turns.at(-1);
    if (last?.at !== open.start.at || open.basis !== 'held' || last.skipped > 0) continue;

    edit(3);
    const edited = contentsOf(top);
    const killsBefore = counts.kills;
    const isWhole = await tryHard('undo');
    const { undone } = (await journal()).turns.find(({ at }) => at === last.at);
    const now = contentsOf(top);
    const paths = Object.keys({ ...before, ...edited, ...now });
    const lost = paths.filter((path) => now[path] !== edited[path] && now[path] !== before[path]);
    assert.deepEqual(lost, [], `turn ${turn}: each file is whole, in one state or the other`);
    const left = paths.filter((path) => before[path] !== after[path] && now[path] !== before[path]);
    if (isWhole) assert.deepEqual(left, [], `turn ${turn}: undone`);
    counts.undone += Number(isWhole);
    counts.inUndo += counts.kills - killsBefore;
    counts.halfway += Number(left.length > 0 && paths.some((path) => now[path] !== edited[path]));
    const isUndone = async () => (await journal()).turns.some((one) => one.undone);
    if (undone && !(await tryHard('redo')) && (await isUndone())) await ask('redo');
    await journal();
    assert.deepEqual(contentsOf(top), edited, `turn ${turn}: all that the user had is back`);
    counts.largest = Math.max(counts.largest, bytesIn(folder));
  }
  child.disconnect();
  assert.deepEqual(contentsOf(join(top, '.git')), gitFolder);
  assert.ok(
    counts.largest <= limits.bytes && counts.largest > limits.bytes / 2,
    `The store had ${counts.largest} bytes.`,
  );
  assert.ok(counts.halfway > 0 && counts.refused > 0, 'Some undos must have been broken off.');
  console.log(
    `${turnCount} turns with ${counts.kills} kills, ${counts.inUndo} of them during an undo, and ${counts.full} steps on a full disk, ` +
      `of which ${counts.refused} said so. ${counts.undone} undos were whole and ${counts.halfway} stopped half-way. ` +
      `Nothing was lost, and the store held at most ${(counts.largest / 2 ** 20).toFixed(1)} of ${limits.bytes / 2 ** 20} MB`,
  );
}

void (role === 'child' ? serve() : play());
