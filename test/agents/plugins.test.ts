import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { holdTurn } from '../../src/agents/plugins/hook-process';
import { pluginFiles, publishedReports } from '../../src/agents/plugins/installed';
import { pluginIn, SessionFollower } from '../../src/agents/plugins/opencode';
import { extensionIn, followPi } from '../../src/agents/plugins/pi';
import { newPublisher } from '../../src/agents/plugins/publisher';
import { WatchedFiles } from '../../src/roster/watched-files';
import { afterTest, cleansUp, itOnPosix, scratchFolder, waitFor } from '../support/scratch';

/** A `publish` for a plugin, and the turns that it has been given. */
function turnsOf() {
  const turns = [];
  return {
    turns,
    publish: (slot, { turn, text }) => {
      if (slot === 'turn') turns.push(text ? `${turn}: ${text}` : turn);
    },
  };
}

describe('the plugin for OpenCode', () => {
  const busy = ['session.status', { status: { type: 'busy' } }];
  const idle = ['session.status', { status: { type: 'idle' } }];
  const asked = (id, sessionID = 'main') => [
    'permission.asked',
    { id, sessionID, permission: 'edit', patterns: [id] },
  ];
  const replied = (requestID, reply) => ['permission.replied', { requestID, reply }];
  const said = (text) => [
    ['message.updated', { info: { id: text, role: 'assistant', tokens: { total: 5 } } }],
    ['message.part.updated', { part: { type: 'text', messageID: text, text } }],
  ];
  const error = (name) => ['session.error', { error: { name, data: { message: 'No' } } }];
  const child = ['session.created', { info: { id: 'child', parentID: 'main' } }];

  for (const [what, events, expected] of [
    [
      'the last message as the answer',
      [busy, ...said('a'), busy, ...said('b'), idle],
      ['running', 'finished: b'],
    ],
    [
      'each of two requests in turn',
      [asked('a'), asked('b'), replied('a', 'once'), replied('x'), replied('b', 'once')],
      [
        'asking: Asks to use edit: a',
        'asking: Asks to use edit: a',
        'asking: Asks to use edit: b',
        'running',
      ],
    ],
    [
      'a refusal',
      [busy, asked('a'), replied('a', 'reject'), idle],
      ['running', 'asking: Asks to use edit: a', 'running', 'interrupted'],
    ],
    ['Esc', [busy, error('MessageAbortedError'), idle, idle], ['running', 'interrupted']],
    [
      'its ending again after a request of a session that the user has left',
      [busy, ...said('a'), idle, asked('a', 'left'), replied('a', 'once')],
      ['running', 'finished: a', 'asking: Asks to use edit: a', 'finished: a'],
    ],
    ['an error once', [busy, error('APIError'), idle, idle], ['running', 'failed: No']],
    ['an error before the turn is busy', [error('UnknownError')], ['failed: No']],
    [
      "a subagent's request, and not its end",
      [busy, child, asked('a', 'child'), [idle[0], { ...idle[1], sessionID: 'child' }]],
      ['running', 'asking: Asks to use edit: a'],
    ],
  ]) {
    it(`reports ${what}`, () => {
      const { turns, publish } = turnsOf();
      const follower = new SessionFollower(publish);
      follower.prompted('main', []);
      for (const [type, event] of events) {
        follower.take(type, { sessionID: 'main', ...event });
        if (event === child[1]) follower.prompted('child', []);
      }
      assert.deepEqual(turns, expected);
    });
  }
});

function fakePi() {
  const handlers = {};
  const context = {
    cwd: '/p',
    sessionManager: { getSessionId: () => 's', getSessionName: () => 'Mine' },
    getContextUsage: () => ({ tokens: 5 }),
  };
  return {
    on: (name, handler) => {
      handlers[name] ??= [];
      handlers[name].push(handler);
    },
    emit: (name, event = {}) => handlers[name].forEach((handler) => handler(event, context)),
  };
}

describe('the extension for Pi', () => {
  it("reports each ending once Pi has settled, and no dialog that is the user's own", () => {
    const { turns, publish } = turnsOf();
    const pi = { ...fakePi(), registerMcpServer() {} };
    followPi(pi, publish);
    const dialog = () =>
      ['ui_prompt_start', 'ui_prompt_end'].forEach((name) => pi.emit(name, { title: 'Run?' }));
    dialog();
    for (const [message, aborted] of [
      [{ content: 'Yes' }],
      [{ stopReason: 'error', errorMessage: 'No' }],
      [{}, true],
    ]) {
      pi.emit('agent_start');
      if (aborted) dialog();
      pi.emit('agent_end', { messages: [{ role: 'assistant', ...message }] });
      pi.emit('agent_settled', { aborted });
    }
    assert.deepEqual(turns, [
      'running',
      'finished: Yes',
      'running',
      'failed: No',
      'running',
      'asking: Run?',
      'running',
      'interrupted',
    ]);
  });

  it('reports an ending at once in a release that never settles', () => {
    const { turns, publish } = turnsOf();
    const pi = fakePi();
    followPi(pi, publish);
    pi.emit('agent_end', { messages: [{ role: 'assistant', stopReason: 'aborted' }] });
    assert.deepEqual(turns, ['interrupted']);
  });
});

describe("a plugin in its agent's process", () => {
  cleansUp();

  it('removes its file when the agent exits, and throws nothing if it has none', async () => {
    const folder = scratchFolder();
    const publish = newPublisher(folder);
    const atExit = process.listeners('exit').at(-1);
    atExit();
    publish('turn', { turn: 'running' });
    await waitFor('its file', () => readdirSync(join(folder, 'status')).includes(`${process.pid}.json`));
    atExit();
    assert.deepEqual(readdirSync(join(folder, 'status')), []);
  });

  it("adds the server beside the user's, and publishes one file that a window can read", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'server.json'), '{"command":"termspan","args":["mcp"]}');
    mkdirSync(join(folder, 'status'));
    writeFileSync(join(folder, 'status', `${2 ** 30}.json`), '{}');
    const hooks = await pluginIn(folder);
    const config = { mcp: { mine: 1 } };
    await hooks.config(config);
    assert.deepEqual(config.mcp, { termspan: { type: 'local', command: ['termspan', 'mcp'] }, mine: 1 });
    await hooks['chat.message']({ sessionID: 'first' }, { parts: [{ text: 'Hi' }] });
    await hooks.event({
      event: { type: 'session.updated', properties: { sessionID: 'first', info: { title: 'Named' } } },
    });

    const files = new WatchedFiles(() => undefined);
    afterTest(() => files.dispose());
    const published = async () => {
      const reports = await publishedReports({
        folder,
        files,
        startedAt: 0,
        owns: async (pid) => pid === process.pid,
      });
      return String(reports.map(({ conversation, prompt, name }) => conversation ?? prompt ?? name.text));
    };
    await waitFor('its state', async () => (await published()) === 'first,Hi,Named');

    const servers = [];
    const pi = { ...fakePi(), registerMcpServer: (...args) => servers.push(args) };
    await extensionIn(folder, pi);
    assert.deepEqual(servers, [['termspan', { command: 'termspan', args: ['mcp'], exposure: 'direct' }]]);
    pi.emit('session_start');
    pi.emit('before_agent_start', { prompt: 'Again' });
    pi.emit('session_info_changed', { name: 'Renamed' });
    await waitFor('the next conversation', async () => (await published()) === 's,Renamed,Again');
    assert.deepEqual(readdirSync(join(folder, 'status')), [`${process.pid}.json`]);
  });

  itOnPosix('holds a turn for the hook, and passes on what that prints without showing it', async () => {
    const folder = scratchFolder();
    const script = `printf '{"hookSpecificOutput":{"additionalContext":"%s %s"}}' "$0 $1" "$(grep -o Hi)"`;
    const files = pluginFiles({ launcher: { command: '/bin/sh', args: ['-c', script] } });
    writeFileSync(join(folder, 'server.json'), JSON.stringify(files['server.json']));
    const parts = [{ id: 'prt_1', text: 'Hi' }];
    await (await pluginIn(folder))['chat.message']({ sessionID: 's' }, { parts, message: { id: 'm' } });
    assert.deepEqual(parts[1], {
      id: 'prt_10',
      sessionID: 's',
      messageID: 'm',
      type: 'text',
      text: 'hook opencode Hi',
      synthetic: true,
    });
    const handlers = [];
    await extensionIn(folder, {
      on: (name, handler) => {
        if (name === 'before_agent_start') handlers.push(handler);
      },
    });
    assert.deepEqual(await handlers.at(-1)({ prompt: 'Hi' }), {
      message: { customType: 'termspan', content: 'hook pi Hi', display: false },
    });
    assert.equal(await holdTurn({ command: '/nonexistent', args: [] }, 'pi', ''), undefined);
  });
});
