import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { fieldIn } from '../../src/agents/past';
import { Registry } from '../../src/agents/registry';
import { nearTo } from '../../src/git/nearness';
import { findConversations, idOf } from '../../src/roster/history';
import { cleansUp, onWindows, scratchFolder } from '../support/scratch';

describe('past conversations', () => {
  cleansUp();
  let home, logged;
  beforeEach(() => {
    home = scratchFolder();
    logged = [];
  });
  const write = (path, ...records) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(
      join(home, path),
      records.map((one) => (typeof one === 'string' ? one : JSON.stringify(one))).join('\n'),
    );
    return join(home, path);
  };
  async function find({ setting, ...more } = {}) {
    const found = new Map();
    const search = {
      account: { home, env: {} },
      agents: new Registry(setting).agents,
      stored: [],
      folders: [],
      log: { warn: (line) => logged.push(line) },
      signal: new AbortController().signal,
      ...more,
    };
    await findConversations(search, (some) => some.forEach((one) => found.set(idOf(one), one)));
    return [...found.values()];
  }
  const lines = async (options?) =>
    (await find(options))
      .map(({ kind, id, title, cwd, branch }) => [kind, id, title, cwd, branch].filter(Boolean).join(' '))
      .sort();
  const claudeSays = (content, more = {}) => ({
    type: 'user',
    message: { content },
    cwd: '/p',
    gitBranch: 'main',
    ...more,
  });
  const filler = { type: 'api-request-blob', text: 'é'.repeat(200_000) };

  it("are read from each agent's own files", async () => {
    write('.claude/projects/-p/a.jsonl', claudeSays('<command-name>/clear'), claudeSays('First\nwords'));
    write(
      '.claude/projects/-p/b.jsonl',
      claudeSays('x'),
      filler,
      { type: 'ai-title', aiTitle: 'Made up' },
      claudeSays('y', { cwd: '/p/deep', gitBranch: 'fix' }),
    );
    write('.claude/projects/-p/agent-1.jsonl', claudeSays('A subagent'));
    write('.claude/projects/-p/unused.jsonl', { type: 'mode' });
    const meta = (id, more) => ({
      type: 'session_meta',
      payload: { id, cwd: '/p', git: { branch: 'dev' }, ...more },
    });
    const prompt = { payload: { item: { type: 'UserMessage', content: [{ text: 'Typed' }] } } };
    write('.codex/sessions/2026/01/02/rollout-c.jsonl', meta('c'), prompt);
    write('.codex/sessions/2026/01/02/rollout-d.jsonl', meta('d'), prompt);
    write('.codex/sessions/2026/01/02/rollout-old.jsonl', meta('old'), filler, {
      payload: { type: 'user_message', message: 'Older' },
    });
    write(
      '.codex/sessions/2026/01/02/rollout-sub.jsonl',
      meta('sub', { source: { subagent: 'review' } }),
      prompt,
    );
    write(
      '.codex/session_index.jsonl',
      { id: 'd', thread_name: 'Before' },
      { id: 'd', thread_name: 'Named' },
    );
    write('.gemini/tmp/p/.project_root', '/p\n');
    const gemini = ['<session_context>', 'Asked'].map((text) => ({ type: 'user', content: [{ text }] }));
    write('.gemini/tmp/p/chats/session-1.jsonl', { sessionId: 'e' }, ...gemini);
    write('.gemini/tmp/p/chats/session-2.jsonl', { sessionId: 'f' }, ...gemini, {
      $set: { summary: 'Summed up' },
    });
    write('.gemini/tmp/p/chats/session-3.jsonl', { sessionId: 'x', kind: 'subagent' }, ...gemini);
    write(
      '.copilot/session-state/g/workspace.yaml',
      'id: g\r\ncwd: /p\r\nbranch: b\r\nname: |-\r\n  Two\r\n  lines\r\n',
    );
    write('.copilot/session-state/unused/workspace.yaml', 'id: unused');
    write('.qwen/projects/-p/chats/h.jsonl', {
      sessionId: 'h',
      type: 'user',
      provenance: 'real_user',
      cwd: '/p',
      message: { parts: [{ text: '日本語' }] },
    });
    write(
      '.pi/agent/sessions/--p--/1_i.jsonl',
      { type: 'session', id: 'i', cwd: '/p' },
      { message: { role: 'user', content: 'Hi' } },
    );
    assert.deepEqual(await lines(), [
      'claude a First words /p main',
      'claude b Made up /p fix',
      'codex c Typed /p dev',
      'codex d Named /p dev',
      'codex old Older /p dev',
      'copilot g Two /p b',
      'gemini e Asked /p',
      'gemini f Summed up /p',
      'pi i Hi /p',
      'qwen h 日本語 /p',
    ]);
    assert.deepEqual(logged, []);
  });

  it('skip and log what is damaged, and write nothing', async () => {
    write('.claude/projects/-p/good.jsonl', claudeSays('Good'), '{"cut');
    write('.claude/projects/-p/--flag.jsonl', claudeSays('No id'));
    for (const path of [
      '.claude/projects/-p/bad.jsonl',
      '.codex/sessions/1/2/3/bad.jsonl',
      '.pi/agent/sessions/p/bad.jsonl',
    ])
      write(path, '\0\xff[1]');
    const state = () =>
      readdirSync(home, { recursive: true }).map((name) => [name, statSync(join(home, name)).mtimeMs]);
    const before = state();
    assert.deepEqual(await lines(), ['claude good Good /p main']);
    assert.deepEqual(
      [logged.filter((line) => /skips .*bad.jsonl: it is damaged/.test(line)).length, state()],
      [3, before],
    );
  });

  it("stand beside Termspan's own, whose title counts unless the user has given another", async () => {
    write('.claude/projects/-p/a.jsonl', claudeSays('Prompt'));
    write('.claude/projects/-p/b.jsonl', claudeSays('Prompt'), {
      type: 'custom-title',
      customTitle: 'Renamed',
    });
    const stored = ['a', 'b', 'gone'].map((id) => ({
      kind: 'claude',
      id,
      title: 'Stored',
      titledBy: 'agent',
      at: 1,
    }));
    assert.deepEqual(await lines({ stored }), [
      'claude a Stored /p main',
      'claude b Renamed /p main',
      'claude gone Stored',
    ]);
  });

  it('are found in other accounts, and keep the way back to them', async () => {
    const env = (name) => ({ CLAUDE_CONFIG_DIR: join(home, name) });
    for (const name of ['work', 'typed']) write(`${name}/projects/-p/${name}.jsonl`, claudeSays(name));
    const setting = [{ id: 'work', command: 'claude', env: { ...env('work'), TOKEN: 'secret' } }];
    const found = await find({
      setting,
      stored: [{ kind: 'claude', id: 'typed', title: 'T', env: env('typed') }],
    });
    assert.deepEqual(found.map(({ id, launchedAs, env }) => [id, launchedAs, env]).sort(), [
      ['typed', undefined, env('typed')],
      ['work', 'work', env('work')],
    ]);
  });

  it('are not given to another agent when a built-in one has been moved to another account', async () => {
    write('.claude/projects/-p/usual.jsonl', claudeSays('In the usual folder'));
    const setting = [{ id: 'claude', command: 'claude', env: { CLAUDE_CONFIG_DIR: join(home, 'work') } }];
    assert.deepEqual(
      (await find({ setting })).map(({ kind, id, launchedAs }) => [kind, id, launchedAs]),
      [['claude', 'usual', undefined]],
    );
  });

  it("come newest first, after this folder's", async () => {
    for (const [path, at] of [
      ['-q/old', 2],
      ['-q/new', 3],
      ['-my-project/own', 1],
    ])
      utimesSync(write(`.claude/projects/${path}.jsonl`, claudeSays('x')), at, at);
    assert.deepEqual(
      (await find({ folders: ['/my project'] })).map(({ id, at }) => [id, at]),
      [
        ['own', 1_000],
        ['new', 3_000],
        ['old', 2_000],
      ],
    );
  });

  if (!onWindows)
    it("are asked of OpenCode's own command, if it has a database", async () => {
      const command = join(home, 'opencode');
      const answers = (script) => writeFileSync(command, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      const setting = [{ id: 'opencode', command }];
      answers(`echo '[{"id":"ses_1","title":"Its own","directory":"/p","time_updated":5}]'`);
      assert.deepEqual(await lines({ setting }), []);
      write('.local/share/opencode/opencode.db', '');
      assert.deepEqual(await lines({ setting }), ['opencode ses_1 Its own /p']);
      answers('echo No such command >&2; exit 1');
      assert.deepEqual(await lines({ setting }), []);
      assert.match(logged[0], /skips .*opencode.db: No such command/);
    });

  it('give a field as it was written, also from a line that is cut', () =>
    fc.assert(
      fc.property(fc.string({ unit: 'binary', minLength: 1 }), fc.string(), (cwd, before) => {
        const line = JSON.stringify({ text: `${before}"cwd":"other"`, cwd, rest: 'cut' }).slice(0, -3);
        assert.deepEqual(
          [fieldIn(line, 'cwd'), fieldIn(line, 'cwd', 'last'), fieldIn(line, 'rest')],
          [cwd, cwd, undefined],
        );
      }),
    ));

  it('are of this repository in its folders and in all its worktrees', async () => {
    write('main/.git/worktrees/side/commondir', '../..');
    write('side/.git', `gitdir: ${join(home, 'main/.git/worktrees/side')}`);
    write('other/.git/HEAD', '');
    write('main/app/file', '');
    const isNear = nearTo([join(home, 'main', 'app')]);
    const folders = ['main', 'main/app/removed', 'side', 'other', 'gone'].map((name) => join(home, name));
    assert.deepEqual(await Promise.all([...folders, undefined].map(isNear)), [
      true,
      true,
      true,
      false,
      false,
      false,
    ]);
  });
});
