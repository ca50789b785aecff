import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { JsonFile } from '../../src/system/json-file';
import { tryLock } from '../../src/system/lock';
import { cleansUp, itOnPosix, scratchFolder } from '../support/scratch';

describe('a stored file', () => {
  cleansUp();
  let folder, path;
  beforeEach(() => {
    folder = scratchFolder();
    path = join(folder, 'count.json');
  });
  const counter = (more) =>
    new JsonFile(path, {
      version: 1,
      empty: { n: 0 },
      parse: ({ n }) => (typeof n === 'number' ? { n } : undefined),
      ...more,
    });
  const add = ({ n }) => ({ n: n + 1 });

  it('loses no update of several writers, carries its version, and leaves nothing beside it', async () => {
    const writers = [counter(), counter(), counter()];
    await Promise.all(writers.flatMap((file) => Array.from({ length: 5 }, () => file.update(add))));
    assert.deepEqual(
      [readFileSync(path, 'utf8'), readdirSync(folder)],
      ['{"n":15,"version":1}', ['count.json']],
    );
    await counter().remove();
    assert.deepEqual([await counter().read(), readdirSync(folder)], [{ n: 0 }, []]);
  });

  it('opens as an editor saves it, with a byte order mark and CRLF', async () => {
    writeFileSync(path, '\ufeff{\r\n  "version": 1,\r\n  "n": 4\r\n}\r\n');
    assert.deepEqual(await counter().read(), { n: 4 });
  });

  for (const [what, text, error] of [
    ['is of a later format', '{"version":2}', /later release/],
    ['is cut short', '{"version":1,"n', /damaged/],
    ['is empty', '', /damaged/],
    ['has no version', '{"n":1}', /damaged/],
  ]) {
    it(`is not overwritten when it ${what}`, async () => {
      writeFileSync(path, text);
      await assert.rejects(counter().update(add), error);
      assert.equal(readFileSync(path, 'utf8'), text);
    });
  }

  it('is not taken for absent when it cannot be read', async () => {
    mkdirSync(path);
    await assert.rejects(counter({ dispensable: true }).update(add), /cannot be read.*move it away/);
    assert.deepEqual(readdirSync(folder), ['count.json']);
  });

  itOnPosix('is refused at once when it is a pipe', async () => {
    execFileSync('mkfifo', [path]);
    await assert.rejects(counter().read(), /not a regular file/);
  });

  it('is moved aside, each time, when it is damaged and can be done without', async () => {
    for (const text of ['one', 'two']) {
      writeFileSync(path, text);
      await counter({ dispensable: true }).update(add);
    }
    const texts = readdirSync(folder)
      .sort()
      .map((name) => readFileSync(join(folder, name), 'utf8'));
    assert.deepEqual(texts, ['{"n":1,"version":1}', 'one', 'two']);
  });

  it('stays as it was, and unlocked, when a change fails or changes nothing', async () => {
    const file = counter();
    await assert.rejects(
      file.update(() => assert.fail('no')),
      /no/,
    );
    await file.update((same) => same);
    assert.deepEqual(readdirSync(folder), []);
  });

  it('gives up on a lock that a live process holds', async () => {
    await tryLock(`${path}.lock`);
    await assert.rejects(counter().update(add, { waitMs: 20 }), /in use by another process/);
  });

  it('loses the draft of a writer that was killed, and no other', async () => {
    const [dead, live] = [2 ** 30, process.pid].map((pid) => `count.json.${pid}-abc.tmp`);
    for (const name of [dead, live, 'count.json.lock'])
      writeFileSync(join(folder, name), `{"pid":${2 ** 30}}`);
    await counter().update(add);
    assert.deepEqual(readdirSync(folder).sort(), ['count.json', live]);
  });

  for (const [what, holder, ageMs, isBroken] of [
    ['a process that is gone', { pid: 2 ** 30 }, 0, true],
    ['a process that is still writing it', {}, 0, false],
    ['a process that never wrote it', {}, 6_000, true],
    ['a pid that has been in use for ten minutes', { pid: process.pid, host: hostname() }, 601_000, true],
    ['another machine', { pid: 2 ** 30, host: 'elsewhere' }, 0, false],
    ['another machine, after two minutes', { pid: process.pid, host: 'elsewhere' }, 121_000, true],
  ]) {
    it(`${isBroken ? 'breaks' : 'respects'} the lock of ${what}`, async () => {
      const lock = `${path}.lock`;
      const then = new Date(Date.now() - ageMs);
      writeFileSync(lock, JSON.stringify({ version: 1, ...holder }));
      utimesSync(lock, then, then);
      await tryLock(lock);
      assert.equal(Boolean(await tryLock(lock)), isBroken);
    });
  }
});
