import { join } from 'node:path';
import { LoginStore } from '../../src/client/oauth/login-store';
import { backOffFile } from '../../src/cli/hook-back-off';
import { commentsFile } from '../../src/review/comments';
import { journalFile } from '../../src/review/store/journal';
import { savesFile } from '../../src/review/store/saves';
import { worktreesFile } from '../../src/review/worktrees/records';
import { Conversations } from '../../src/roster/conversations';
import { missedHooksFile } from '../../src/roster/missed-hooks';
import { openAgentsFile } from '../../src/roster/open-agents';
import { rowFile } from '../../src/roster/store';
import { manifestFile } from '../../src/install/manifest';
import { setUpRecord } from '../../src/install/set-up/record';
import { endpointFile } from '../../src/wire/publisher';

const through = (file, read, write) => ({
  read: async (writer) => Number(read(await file.read(), writer) ?? 0),
  write: (writer, count) => file.update((value) => write(value, writer, String(count))),
});
const withAt = (list, at, value, filler) =>
  Array.from({ length: Math.max(list.length, at + 1) }, (_, n) => (n === at ? value : (list[n] ?? filler)));

/** Each stored file in its real format, with a place in it where each writer keeps its count. */
export const storedFiles = {
  endpoint: (root) =>
    through(
      endpointFile(join(root, '1.json')),
      (endpoint, writer) => endpoint?.folders[writer],
      (endpoint, writer, count) => ({
        pid: 1,
        name: '',
        socket: '',
        token: '',
        folders: withAt(endpoint?.folders ?? [], writer, count, '0'),
      }),
    ),
  row: (root) =>
    through(
      rowFile(join(root, 'row.json')),
      ({ row }, writer) => row?.[writer],
      ({ row }, writer, count) => ({
        row: { key: '', terminal: '', name: '', state: '', shell: { pid: 1 }, ...row, [writer]: count },
      }),
    ),
  install: (root) =>
    through(
      manifestFile({ root }),
      ({ sizes }, writer) => sizes[writer],
      (manifest, writer, count) => ({ ...manifest, sizes: { ...manifest.sizes, [writer]: count } }),
    ),
  'set-up': (root) =>
    through(
      setUpRecord({ root }),
      ({ done }, writer) => done[writer]?.label,
      ({ done }, writer, label) => ({
        done: withAt(done, writer, { label, changes: [] }, { label: '0', changes: [] }),
      }),
    ),
  hooks: (root) =>
    through(
      backOffFile(join(root, 'hooks.json')),
      ({ failedAt }, writer) => failedAt[writer],
      ({ failedAt }, writer, count) => ({ failedAt: { ...failedAt, [writer]: count } }),
    ),
  'missed-hooks': (root) =>
    through(
      missedHooksFile(join(root, 'missed.json')),
      ({ events }, writer) => events[0]?.input[writer],
      ({ events }, writer, count) => ({
        events: [{ at: 0, input: { ...events[0]?.input, [writer]: count } }],
      }),
    ),
  'open-agents': (root) =>
    through(
      openAgentsFile(root),
      ({ agents }, writer) => agents[writer],
      ({ agents }, writer, count) => ({ agents: withAt(agents, writer, count, '0') }),
    ),
  journal: (root) =>
    through(
      journalFile(root),
      (journal, writer) => journal?.conversations[writer],
      (journal, writer, count) => ({
        top: '',
        turns: [],
        conversations: withAt(journal?.conversations ?? [], writer, count, '0'),
      }),
    ),
  comments: (root) =>
    through(
      commentsFile(root),
      ({ threads }, writer) => threads[writer]?.quote,
      ({ threads }, writer, quote) => ({
        count: 0,
        threads: withAt(threads, writer, { quote }, { quote: '0' }),
      }),
    ),
  saves: (root) =>
    through(
      savesFile(root),
      ({ saves }, writer) => saves[writer]?.[0],
      ({ saves }, writer, count) => ({ saves: withAt(saves, writer, [count], ['0']) }),
    ),
  worktrees: (root) =>
    through(
      worktreesFile(root),
      ({ told }, writer) => told[writer],
      ({ told }, writer, count) => ({ worktrees: [], told: withAt(told, writer, count, '0') }),
    ),
  login(root) {
    const [logins, url] = [new LoginStore(root), 'https://mcp.example/'];
    return through(
      { read: () => logins.get(url), update: (change) => logins.update(url, change) },
      ({ tokens }, writer) => tokens?.[writer],
      (login, writer, count) => ({ ...login, tokens: { ...login.tokens, [writer]: count } }),
    );
  },
  conversations(root) {
    const conversations = new Conversations(root, (error) => Promise.reject(error));
    return {
      read: async (writer) =>
        Number((await conversations.list()).find(({ id }) => id === `w${writer}`)?.title ?? 0),
      write: (writer, count) => (
        conversations.remember({ kind: 'claude', id: `w${writer}`, title: String(count) }),
        conversations.flush()
      ),
    };
  },
};
