import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Conversations } from '../../src/roster/conversations';
import { newRecord } from '../../src/roster/record';
import { RowStore } from '../../src/roster/store';
import { cleansUp, scratchFolder } from '../support/scratch';

describe('stored conversations', () => {
  cleansUp();
  const row = (id) => ({ kind: 'claude', id, title: 'A title' });

  it('lose nothing when two windows write at once', async () => {
    const folder = scratchFolder();
    const windows = [new Conversations(folder, assert.fail), new Conversations(folder, assert.fail)];
    for (let n = 0; n < 20; n++) windows[n % 2].remember(row(`c${n}`));
    await Promise.all(windows.map((one) => one.flush()));
    assert.equal((await windows[0].list()).length, 20);
    assert.equal((await windows[1].find('claude', 'c4')).title, 'A title');
  });

  it('lose nothing while their file cannot be read, not even an entry that is not understood', async () => {
    const folder = scratchFolder();
    const path = join(folder, 'conversations.json');
    const earlier = [
      ...Array.from({ length: 150 }, (_, n) => ({ kind: 'codex', id: `c${n}`, title: 't' })),
      { novel: true },
    ];
    const problems = [];
    const conversations = new Conversations(folder, (error) => problems.push(error.message));
    const mine = row('new');
    writeFileSync(`${path}.kept`, JSON.stringify({ version: 1, conversations: earlier }));
    // File modes do not stop root, so a folder stands in for the unreadable file.
    mkdirSync(path);
    conversations.remember(mine);
    await conversations.flush();
    assert.match(String(problems), /cannot be read/);
    rmdirSync(path);
    renameSync(`${path}.kept`, path);
    conversations.remember(mine);
    await conversations.flush();
    assert.deepEqual(JSON.parse(readFileSync(path, 'utf8')).conversations.slice(1), earlier);
    assert.equal((await conversations.list())[0].id, 'new');
  });
});

describe('stored rows', () => {
  cleansUp();
  const row = (key, title, pid = process.pid) =>
    newRecord({ key, title, terminal: key, name: 'n', shell: { pid } }, 1);
  const titles = async (store) => (await store.all()).map(({ key, title }) => [key, title]);

  it("are not swept when a new agent has taken a dead one's place meanwhile", async () => {
    const store = new RowStore(scratchFolder(), assert.fail);
    store.save(row('pane', 'dead', 2 ** 30));
    await store.flush();
    const swept = store.sweep();
    store.save(row('pane', 'new'));
    await swept;
    assert.deepEqual(await titles(store), [['pane', 'new']]);
  });

  it('end as the last change left them, and go with their processes', async () => {
    const folder = scratchFolder();
    const store = new RowStore(folder, assert.fail);
    for (const title of ['one', 'two', 'three']) store.save(row('a', title));
    store.save(row('b'));
    store.remove(row('b'));
    store.save(row('dead', 'x', 2 ** 30));
    assert.deepEqual(await titles(store), [['a', 'three']]);
    assert.equal(await store.get('b'), undefined);
    await store.sweep();
    assert.equal(readdirSync(join(folder, 'rows')).length, 1);
  });
});
