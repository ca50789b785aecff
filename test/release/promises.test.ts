import assert from 'node:assert/strict';
import {
  chmodSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { version } from '../../package.json';
import { dist } from '../../scripts/places';
import { surface } from '../../scripts/surface';
import { publishedReports } from '../../src/agents/plugins/installed';
import { LoginStore } from '../../src/client/oauth/login-store';
import { BackOff } from '../../src/cli/hook-back-off';
import { Comments } from '../../src/review/comments';
import { worktreesFile } from '../../src/review/worktrees/records';
import { Conversations } from '../../src/roster/conversations';
import { missedHooksFile } from '../../src/roster/missed-hooks';
import { OpenAgents } from '../../src/roster/open-agents';
import { RowStore } from '../../src/roster/store';
import { toStored } from '../../src/roster/stored-row';
import { requestOf } from '../../src/roster/summary';
import { Home } from '../../src/install/home';
import { install } from '../../src/install/install';
import { setUpRecord } from '../../src/install/set-up/record';
import { tryLock } from '../../src/system/lock';
import { takeOver } from '../../src/terminals/running/handover';
import { readEndpoint } from '../../src/wire/endpoints';
import { fakeWindow, greet } from '../support/fake-window';
import { git } from '../support/git';
import { agentIn, turnsIn, write } from '../support/review';
import { cleansUp, scratchFolder } from '../support/scratch';

const fixtures = join(__dirname, '../fixtures');

for (const release of readdirSync(fixtures).filter((name) => /^\d/.test(name))) {
  describe(`what ${release} offered and stored`, () => {
    cleansUp();
    const path = (name) => join(fixtures, release, name);
    const sample = (name) => JSON.parse(readFileSync(path(name), 'utf8'));
    const placed = (name, ...where) => {
      const folder = scratchFolder();
      mkdirSync(join(folder, ...where), { recursive: true });
      copyFileSync(path(name), join(folder, ...where, name));
      return folder;
    };

    it('has all its tools, arguments, settings, commands, flags and variables still', () => {
      const [then, now] = [readFileSync(path('surface.txt'), 'utf8').trim().split('\n'), surface()];
      // A tool may come to need fewer of its arguments.
      const parts = (line) => /^(tool \w+)\((.*)\)( in \w+)$/.exec(line)?.slice(1) ?? [line, '', ''];
      const keeps = (line, later) => {
        const [[name, needed, toolset], [laterName, laterNeeded, laterToolset]] = [parts(line), parts(later)];
        const isNeeded = (argument) => !argument || needed.split(', ').includes(argument);
        return name === laterName && toolset === laterToolset && laterNeeded.split(', ').every(isNeeded);
      };
      assert.deepEqual(
        then.filter((line) => !now.some((later) => keeps(line, later))),
        [],
      );
      if (release === version) assert.deepEqual(now, then, 'Run "npm run docs".');
    });

    it('shakes hands as it did', async () => {
      const { hello, welcome } = sample('handshake.json');
      const peer = await greet((await fakeWindow(scratchFolder())).endpoint(), hello);
      assert.deepEqual(peer.welcome, welcome);
      await peer.initialize();
      assert.deepEqual(
        (await peer.request(1, 'tools/list')).result.tools.map(({ name }) => name),
        ['notify_user'],
      );
    });

    it('opens whole', async () => {
      assert.deepEqual(readEndpoint(path('endpoint.json')), sample('endpoint.json'));
      const [record] = await new RowStore(placed('row.json', 'rows'), assert.fail).all();
      const { row } = sample('row.json');
      // What is stored again holds all that was there, for a window of that release to read.
      const again = JSON.parse(JSON.stringify(toStored(record)));
      assert.deepEqual(Object.fromEntries(Object.keys(row).map((key) => [key, again[key]])), row);
      assert.deepEqual([record.phase, requestOf(record)], ['needs_you', row.message]);
      if (existsSync(path('missed-hooks.json')))
        assert.deepEqual(
          (await missedHooksFile(path('missed-hooks.json')).read()).events,
          sample('missed-hooks.json').events,
        );
      if (existsSync(path('plugin-status.json'))) {
        const files = {
          names: async () => ['1.json'],
          text: async () => ({ text: readFileSync(path('plugin-status.json'), 'utf8'), at: 1 }),
        };
        assert.deepEqual(
          await publishedReports({ files, folder: '', startedAt: 0, owns: async () => true }),
          sample('plugin-status.json').reports.map((report) => ({ ...report, source: 'status' })),
        );
      }
      assert.deepEqual(
        await new Conversations(placed('conversations.json'), assert.fail).list(),
        sample('conversations.json').conversations,
      );
      assert.deepEqual(await new LoginStore(placed('login.json')).list(), [sample('login.json')]);
      if (existsSync(path('open-agents.json'))) {
        const { agents } = sample('open-agents.json');
        const never = () => ({ dispose() {} });
        const open = new OpenAgents({
          root: placed('open-agents.json'),
          roster: { onDidChange: never, onDidEnd: never },
          processes: { get: async () => undefined },
          clock: { now: () => agents[0].at },
        });
        assert.deepEqual(await open.ended(), agents);
      }
      if (existsSync(path('hooks.json'))) {
        const backOff = new BackOff(join(placed('hooks.json'), 'hooks.json'), () => 1798200000000);
        assert.deepEqual(await backOff.windows(), [4242]);
      }
      if (existsSync(path('set-up.json'))) {
        const record = await setUpRecord({ root: placed('set-up.json') }).read();
        assert.deepEqual({ ...record, version: 1 }, sample('set-up.json'));
      }
      if (existsSync(path('run.json'))) {
        const runs = placed('run.json', '4242-0a1b2c3d');
        copyFileSync(path('run-terminal.json'), join(runs, '4242-4300.json'));
        const { kept, run } = await takeOver(runs, sample('run.json').terminal);
        const stored = (data) => JSON.parse(JSON.stringify({ ...data, folder: undefined, version: 1 }));
        assert.deepEqual([stored(run), stored(kept)], [sample('run.json'), sample('run-terminal.json')]);
      }
      const lock = join(placed('lock.json'), 'lock.json');
      assert.deepEqual([await tryLock(lock), await tryLock(lock)], [undefined, undefined]);
      const home = new Home(placed('install.json', '.termspan'));
      await install(home, { dist, release: version, runtime: process.execPath });
      assert.deepEqual(JSON.parse(readFileSync(join(home.root, 'install.json'), 'utf8')).runtimes, [
        process.execPath,
        '/bin/sh',
      ]);
    });

    if (existsSync(path('checkpoints')))
      it('has turns that can be undone and redone, with their comments and worktrees', async () => {
        const [folder, top] = [scratchFolder(), scratchFolder()];
        cpSync(path('checkpoints'), folder, { recursive: true });
        git(top, 'init', '-q');
        git(top, 'symbolic-ref', 'HEAD', 'refs/heads/main');
        write(top, { 'a.txt': 'after', 'b.txt': 'kept' });
        for (const name of ['a.txt', 'b.txt']) chmodSync(join(top, name), 0o644);
        const turns = turnsIn(folder);
        assert.ok((await turns.saves.since(resolve('/project'), 0))('b.txt'));
        await turns.store.update('0a1b2c3d', (journal) => ({ ...journal, top }));
        const agent = await agentIn(turns, top, { kind: 'claude', conversation: 'c1' });
        const [{ comments, isOutdated }] = await new Comments(turns.store).current(agent.id);
        assert.deepEqual([comments[0].text, isOutdated], ['Why?', undefined]);
        const texts = () => ['a.txt', 'b.txt'].map((name) => readFileSync(join(top, name), 'utf8'));
        await agent.go('redo');
        assert.deepEqual(texts(), ['after', 'changed']);
        await agent.go('undo');
        assert.deepEqual(texts(), ['before', 'kept']);
        assert.deepEqual(
          await worktreesFile(placed('worktrees.json'))
            .read()
            .then((found) => ({ ...found, version: 1 })),
          sample('worktrees.json'),
        );
      });
  });
}

describe('a file that this release cannot read', () => {
  cleansUp();

  for (const [what, text, keptAs] of [
    ['of a later format', '{"version":2}', 'conversations.json'],
    ['that is damaged', '{"vers', 'conversations.json.damaged'],
  ]) {
    it(`is kept when it is one ${what}`, async () => {
      const folder = scratchFolder();
      writeFileSync(join(folder, 'conversations.json'), text);
      const conversations = new Conversations(folder, () => undefined);
      conversations.remember({ kind: 'claude', id: 'c', title: 't' });
      await conversations.flush();
      assert.equal(readFileSync(join(folder, keptAs), 'utf8'), text);
    });
  }
});
