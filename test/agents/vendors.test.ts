// What the recordings in test/roster/replay.test.ts do not reach.
import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { builtInAgent, builtInAgents } from '../../src/agents/registry';
import { Home } from '../../src/install/home';
import { WatchedFiles } from '../../src/roster/watched-files';
import { afterTest, cleansUp, scratchFolder } from '../support/scratch';

const plain = (value) => value && JSON.parse(JSON.stringify(value));

describe("an agent's hook, title or sequence", () => {
  const hook = (hook_event_name, fields = {}) => ['hook', { hook_event_name, ...fields }];
  const subagent = { type: 'subagent', status: 'running' };
  for (const [id, [source, ...input], facts] of [
    ['claude', hook('Stop', { background_tasks: [subagent] }), { turn: 'running' }],
    ['claude', hook('Stop', { background_tasks: [{ ...subagent, type: 'shell' }] }), { turn: 'finished' }],
    ['claude', hook('UserPromptSubmit', { prompt: '<task-notification>x' }), { turn: 'running' }],
    [
      'claude',
      hook('PermissionRequest', { tool_input: { questions: [{ question: 'Red?' }] } }),
      { turn: 'asking', text: 'Asks: Red?' },
    ],
    [
      'claude',
      hook('PermissionRequest', { tool_input: { plan: '#' } }),
      { turn: 'asking', text: 'Asks you to approve its plan' },
    ],
    [
      'claude',
      hook('Notification', { notification_type: 'elicitation_dialog', message: 'Name?' }),
      { turn: 'asking', text: 'Name?' },
    ],
    ['claude', hook('Notification', { notification_type: 'idle_prompt' }), undefined],
    ['claude', hook('PostToolUse'), undefined],
    ['codex', hook('Stop'), undefined],
    [
      'codex',
      ['sequence', { state: 'blocked', kind: 'question' }],
      { turn: 'asking', text: 'Has a question' },
    ],
    ['codex', ['sequence', { state: 'working', id: 'subagent' }], undefined],
    ['codex', ['sequence', { state: 'clear' }], undefined],
    ['codex', ['title', 'Fix Action Required | project', undefined], undefined],
    ['codex', ['title', '⠧ project', undefined], undefined],
    ['codex', ['title', 'Task | project', 'waiting'], { activity: 'answered' }],
    [
      'gemini',
      hook('BeforeAgent', { session_id: 'changed-id', transcript_path: '/session-1-abcdefgh.jsonl' }),
      { turn: 'running', transcript: '/session-1-abcdefgh.jsonl' },
    ],
    [
      'gemini',
      hook('Notification', { notification_type: 'ToolPermission', details: { type: 'ask_user' } }),
      { turn: 'asking', text: 'Has a question' },
    ],
    ['gemini', hook('AfterAgent', { prompt_response: '[no response text]' }), { turn: 'finished' }],
    ['gemini', hook('Notification'), undefined],
    ['gemini', hook('AfterTool'), undefined],
    ['qwen', hook('PostToolUse'), undefined],
    ['qwen', ['title', '◐ A title of ours'], undefined],
    [
      'pi',
      ['sequence', { state: 'error', msg: btoa('400: {"message":"No"}') }],
      { turn: 'failed', text: '400: No' },
    ],
  ]) {
    it(`from ${id}, ${JSON.stringify(input)}, says ${JSON.stringify(facts)}`, () =>
      assert.deepEqual(plain(builtInAgent(id).observe[source](...input)), facts));
  }

  it('never throws, whatever its fields hold', () => {
    const names = fc.constantFrom(
      'SessionStart',
      'UserPromptSubmit',
      'PermissionRequest',
      'Notification',
      'Stop',
      'StopFailure',
      'AfterAgent',
    );
    const keys = fc.constantFrom(
      'prompt',
      'tool_input',
      'details',
      'error',
      'background_tasks',
      'session_id',
      'transcript_path',
    );
    fc.assert(
      fc.property(names, fc.dictionary(keys, fc.jsonValue()), (hook_event_name, fields) => {
        for (const { observe } of builtInAgents) {
          const { text } = observe.hook?.({ ...fields, hook_event_name }) ?? {};
          assert.ok(text === undefined || typeof text === 'string');
        }
      }),
    );
  });
});

describe('an adapter', () => {
  for (const { id, connect, launch } of builtInAgents) {
    it(`for ${id} names the launcher in all that connects it, on Windows too`, () => {
      for (const home of [new Home('/my home', 'linux'), new Home('C:\\my home', 'win32')]) {
        const installation = home.installation(id);
        const { connect: changes } = connect.setUp?.(installation, { home: home.user, env: {} }) ?? {};
        const ways = [
          connect.files?.(installation),
          connect.commands?.add(installation),
          connect.carry?.(installation),
          changes,
          connect.environment?.value(installation, true),
        ].filter(Boolean);
        assert.ok(ways.length > 0);
        for (const way of ways) assert.match(JSON.stringify(way), /my( |%20)home.*\.termspan/);
        assert.match(connect.registration({ home: home.user, env: {} }).file, /my home/);
      }
      assert.ok(launch.args.continue && String(launch.args.resume).includes('{id}'));
    });
  }

  it('starts no process for an ordinary tool call', () => {
    const home = new Home('/h', 'linux');
    const withHooks = [];
    for (const { id, connect } of builtInAgents) {
      const files = connect.files?.(home.installation(id)) ?? {};
      // This hook runs for two of Termspan's own tools only.
      delete files['allow/hooks/hooks.json'];
      const written = JSON.stringify([
        files,
        connect.setUp?.(home.installation(id), { home: '/h', env: {} }),
      ]);
      assert.doesNotMatch(written, /P(re|ost)ToolUse|(Before|After)Tool/);
      if (written.includes(`hook ${id}`)) withHooks.push(id);
    }
    assert.deepEqual(withHooks, ['claude', 'codex', 'gemini', 'qwen']);
  });

  for (const [id, adding, removing] of [
    ['claude', '--env=TERMSPAN_LEAN=1 --scope user termspan -- cmd /c script mcp', '--scope user termspan'],
    ['codex', 'termspan -- cmd /c script mcp --lean', 'termspan'],
    ['copilot', 'termspan -- cmd /c script mcp --lean', 'termspan'],
  ]) {
    it(`for ${id} adds and removes the server with the agent's own mcp command`, () => {
      const { add, remove } = builtInAgent(id).connect.commands;
      const launcher = { command: 'cmd', args: ['/c', 'script'] };
      assert.deepEqual(add({ launcher }), `mcp add ${adding}`.split(' '));
      assert.deepEqual(remove, `mcp remove ${removing}`.split(' '));
    });
  }

  for (const [line, isDaemon] of [
    ['codex app-server --managed-daemon', true],
    ['node /bin/codex.js -c a=1 app-server', true],
    ['codex -C app-server', false],
    ['codex fix the app-server crash', false],
    ['codex -- app-server', false],
    ['codex --no-daemon app-server is broken', false],
  ]) {
    it(`takes ${line} for ${isDaemon ? "Codex's daemon" : 'a tab of its own'}`, () =>
      assert.equal(builtInAgent('codex').recognise.isDaemon(line.split(' ')), isDaemon));
  }

  it("lists Claude Code's background jobs, and none whose id would pass for a flag", () => {
    const jobs = [{ id: 'a', cwd: '/p' }, { id: 'b', kind: 'interactive' }, { id: '--yolo' }];
    assert.deepEqual(builtInAgent('claude').launch.jobs.parse(JSON.stringify(jobs)), [
      { id: 'a', name: 'a', cwd: '/p' },
    ]);
  });
});

describe("an agent's own files", () => {
  cleansUp();
  let home;
  beforeEach(() => {
    home = scratchFolder();
  });
  const now = Math.floor(Date.now() / 1000) * 1000;
  const timestamp = new Date(now).toISOString();
  const add = (path, ...records) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    for (const one of records)
      appendFileSync(join(home, path), typeof one === 'string' ? one : `${JSON.stringify(one)}\r\n`);
    return join(home, path);
  };
  const current = (id, fields = {}) => {
    const files = new WatchedFiles(() => undefined);
    afterTest(() => files.dispose());
    const others = { owns: async (pid) => pid === 7, isAlone: async () => true, isAnothers: () => false };
    return builtInAgent(id).observe.current({
      home,
      env: {},
      now,
      startedAt: now - 60_000,
      cwd: home,
      files,
      ...others,
      ...fields,
    });
  };
  const all = async (key, ...args) => (await current(...args)).flatMap((report) => report[key] ?? []);

  for (const [types, working, activity] of [
    [['session.start'], true, 'idle'],
    [['user.message', 'assistant.message'], true, 'idle'],
    [['user.message'], false, 'busy'],
    [['assistant.message', 'assistant.turn_start'], false, 'busy'],
    [['session.usage_record'], true, 'busy'],
  ]) {
    it(`say that Copilot CLI is ${activity} after ${types.join(' and ')}, with its flag ${working}`, async () => {
      add('.copilot/open-sessions-state.json', { s: { working } });
      add('.copilot/session-state/s/inuse.7.lock', '');
      add('.copilot/session-state/s/events.jsonl', ...types.map((type) => ({ type, timestamp })));
      assert.deepEqual(await all('activity', 'copilot'), [activity]);
    });
  }

  for (const [status, activity] of [
    [{ status: 'shell' }, ['idle']],
    [{ status: 'waiting', waitingFor: 'input needed' }, ['waiting']],
    [{ status: 'waiting', waitingFor: 'dialog open' }, ['inMenu']],
    [{}, []],
  ]) {
    it(`say that Claude Code is ${activity[0] ?? 'as it was'} at ${JSON.stringify(status)}, in its own folder`, async () => {
      add('work/sessions/7.json', status);
      add('work/sessions/8.json', { status: 'busy' });
      assert.deepEqual(
        await all('activity', 'claude', { env: { CLAUDE_CONFIG_DIR: join(home, 'work') } }),
        activity,
      );
    });
  }

  it("give Claude Code's name, and nothing from the file of an earlier process with its pid", async () => {
    const file = add('.claude/sessions/7.json', { status: 'idle', name: 'Mine', nameSource: 'user' });
    assert.deepEqual(await all('name', 'claude'), [{ text: 'Mine', chosen: true }]);
    utimesSync(file, 1, 1);
    assert.deepEqual(await current('claude'), []);
  });

  it("take none of Claude Code's own commands, subagents or notes for a turn", async () => {
    const user = (content, more = {}) => ({ type: 'user', timestamp, message: { content }, ...more });
    const note = {
      type: 'assistant',
      timestamp,
      message: { content: 'No response requested.', stop_reason: 'end_turn' },
    };
    const records = [
      user('<command-name>/model'),
      user('/compact'),
      user('a', { isSidechain: true }),
      user('b', { isCompactSummary: true }),
      note,
    ];
    const transcript = add('t.jsonl', '{"type":"user", cut\n', ...records);
    assert.deepEqual(await current('claude', { transcript }), []);
    add('t.jsonl', user('Typed'));
    assert.deepEqual(await all('prompt', 'claude', { transcript }), ['Typed']);
  });

  it("give the id that resumes Gemini's conversation", async () => {
    assert.deepEqual(
      await all('conversation', 'gemini', { transcript: add('t.jsonl', { sessionId: 'own' }) }),
      ['own'],
    );
  });

  it("take no error of Gemini's slash commands for a failed turn", async () => {
    const errors = ['Unknown command: /x', '[API Error: No]'].map((content) => ({
      type: 'error',
      timestamp,
      content,
    }));
    assert.deepEqual(await all('text', 'gemini', { transcript: add('t.jsonl', ...errors) }), [
      'API Error: No',
    ]);
  });

  it("give a session that Copilot has resumed and not locked, only where it can be no other's", async () => {
    add('.copilot/open-sessions-state.json', { resumed: { openedAt: timestamp } });
    add('.copilot/session-state/resumed/workspace.yaml', `cwd: ${home}\n`);
    const notAlone = { isAlone: async () => false };
    for (const [subject, expected] of [
      [{}, ['resumed']],
      [{ ...notAlone, conversation: { id: 'resumed' } }, ['resumed']],
      [notAlone, []],
      [{ cwd: dirname(home) }, []],
      [{ startedAt: now + 1 }, []],
    ])
      assert.deepEqual(await all('conversation', 'copilot', subject), expected);
  });

  it("give Copilot's question, its chosen name, and no answer of a subagent's", async () => {
    add('.copilot/open-sessions-state.json', {
      old: { openedAt: '1' },
      new: { openedAt: '2', working: true },
      other: { openedAt: '3' },
    });
    for (const [id, pid] of [
      ['old', 7],
      ['new', 7],
      ['other', 8],
    ])
      add(`.copilot/session-state/${id}/inuse.${pid}.lock`, '');
    add('.copilot/session-state/new/workspace.yaml', 'name: "A: b"\nuser_named: true\n');
    const events = add(
      '.copilot/session-state/new/events.jsonl',
      { type: 'assistant.message', agentId: 's', timestamp, data: { content: 'Done' } },
      {
        type: 'tool.execution_start',
        timestamp,
        data: { toolCallId: 1, toolName: 'ask_user', arguments: { message: 'Red?' } },
      },
    );
    const said = async () =>
      (await current('copilot')).map(
        ({ activity, text, name, turn }) => activity ?? text ?? name?.text ?? turn,
      );
    assert.deepEqual(await said(), ['waiting', 'Asks: Red?', 'A: b']);
    writeFileSync(
      events,
      `${JSON.stringify({ type: 'tool.execution_complete', timestamp, data: { toolCallId: 1 } })}\n`,
      { flag: 'a' },
    );
    assert.deepEqual(await said(), ['busy', 'Asks: Red?', 'running', 'A: b']);
  });

  describe("show which conversation is a Codex's", () => {
    const idOf = (n) =>
      now.toString(16).padStart(12, '0').replace(/^.{8}/, '$&-') + `-7000-8000-00000000000${n}`;
    const one = idOf(1);
    const two = idOf(2);
    const day = new Date(now).toLocaleDateString('sv').replaceAll('-', '/');
    const prompted = (id, secondsAgo, cwd = home) => {
      add(`.codex/thread-writer-locks/${id}.lock`, '');
      add(`.codex/sessions/${day}/rollout-T-${id}.jsonl`, { type: 'session_meta', payload: { cwd } });
      add('.codex/history.jsonl', { session_id: id, ts: now / 1000 - secondsAgo });
    };
    const notAlone = { isAlone: async () => false };
    const known = { conversation: { id: one, at: now - 50_000 } };

    for (const [what, prompts, subject, expected] of [
      [
        'the last prompt in its folder, if it is alone there',
        [
          [one, 20],
          [two, 10, '/elsewhere'],
        ],
        {},
        one,
      ],
      ['none of those, if it is not', [[one, 20]], notAlone, undefined],
      [
        'the one prompt at the start of its turn',
        [
          [one, 20],
          [two, 1],
        ],
        { ...notAlone, busyAt: now },
        two,
      ],
      [
        'neither of two at that moment',
        [
          [one, 1],
          [two, 1],
        ],
        { ...notAlone, busyAt: now },
        undefined,
      ],
      ["not another agent's", [[one, 1]], { isAnothers: (id) => id === one }, undefined],
      ['not one from before its start', [[one, 100]], {}, undefined],
      [
        'a new one after /new',
        [
          [one, 20],
          [two, 1],
        ],
        known,
        two,
      ],
      [
        'its own, while another is prompted too',
        [
          [one, 2],
          [two, 1],
        ],
        { ...known, ...notAlone, busyAt: now },
        one,
      ],
      ['its own, and not that of a Codex that has left', [[two, 40]], known, one],
      [
        'its own, when its turn logs no prompt and one is logged elsewhere',
        [[two, 1, '/elsewhere']],
        { ...known, busyAt: now },
        one,
      ],
    ]) {
      it(what, async () => {
        for (const prompt of prompts) prompted(...prompt);
        assert.equal((await all('conversation', 'codex', subject))[0], expected);
      });
    }

    it('not that of a Codex that has come and gone while its own is unused', async () => {
      add(`.codex/thread-writer-locks/${one}.lock`, '');
      prompted(two, 10);
      assert.deepEqual(await all('conversation', 'codex'), []);
    });

    it("and that a call of Termspan's own tool has been approved, once it arrives", async () => {
      const transcript = add('t.jsonl', {
        timestamp,
        payload: { type: 'function_call', name: 'wait_for_terminal' },
      });
      const turns = (calledAt) => all('turn', 'codex', { ...known, transcript, calledAt });
      assert.deepEqual([await turns(now - 1), await turns(now)], [['calling'], ['calling', 'running']]);
    });

    it('the one that opened as it listed its tools, unless two did', async () => {
      const found = async () =>
        (await all('conversation', 'codex', { ...known, hasJustListed: true, now: Date.now() }))[0];
      add(`.codex/thread-writer-locks/${two}.lock`, '');
      assert.equal(await found(), two);
      add(`.codex/thread-writer-locks/${idOf(3)}.lock`, '');
      assert.equal(await found(), one);
    });

    it('and that a command has been approved, once its process runs', async () => {
      const transcript = add('t.jsonl', {
        timestamp,
        payload: { type: 'function_call', arguments: '{"cmd":"make"}' },
      });
      const turns = (startOf) => all('turn', 'codex', { ...known, transcript, startOf });
      assert.deepEqual(await turns(async () => undefined), ['calling']);
      assert.deepEqual(await turns(async (command, since) => command === 'make' && since), [
        'calling',
        'running',
      ]);
    });

    it('with its question, and its name once the user has given one', async () => {
      const call = (call_id, name) => ({
        timestamp,
        payload: { type: 'function_call', call_id, name, arguments: '{"questions":[{"question":"Red?"}]}' },
      });
      const transcript = add('t.jsonl', call(1, 'request_user_input'), call(2, 'exec_command'));
      add(
        '.codex/session_index.jsonl',
        ...['Made up', 'Mine'].map((thread_name) => ({ id: one, thread_name, updated_at: timestamp })),
      );
      const reports = await current('codex', { ...known, transcript });
      assert.deepEqual(
        reports.slice(1).map(({ turn, text, name }) => name ?? [turn, text]),
        [['asking', 'Asks: Red?'], ['calling', undefined], { text: 'Mine', chosen: true }],
      );
    });
  });
});
