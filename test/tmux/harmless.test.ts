import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import * as z from 'zod';
import { captureLoop } from '../../src/tmux/capture-loop';
import { inertTitle, unexpanded } from '../../src/tmux/escapes';
import { foreignSessions } from '../../src/tmux/foreign-socket';
import { assertHarmless } from '../../src/tmux/harmless';
import { directRunner } from '../../src/tmux/runner';
import { defineTmuxTool, tmuxServices } from '../../src/tools/tmux/define';
import { promptTools } from '../../src/tools/tmux/prompts';
import { tmuxTools } from '../../src/tools/tmux/tools';
import { afterTest, awkwardText, cleansUp, scratchFolder, waitFor } from '../support/scratch';
import { startTmux, tmuxReleases } from '../support/tmux';

const secret = 'the-content-of-a-secret-file';

/**
 * A server on which whatever runs leaves a file named "ran…" in its folder. Its client's status line expands
 * every name and title a second time, as some users' do.
 */
async function watchedServer(path) {
  const server = startTmux(path);
  const secretFile = join(server.folder, 'secret');
  writeFileSync(secretFile, secret);
  server.tmux('load-buffer', secretFile);
  server.tmux('set', '-g', '@stored', `#(touch ${server.folder}/ran-option)`);
  server.tmux('set', '-g', 'status-left', '#{E:session_name}#{E:window_name}#{E:pane_title}');
  const client = await server.attach();
  await server.shows(/prompt>/);
  let draws = 0;
  return {
    ...server,
    secretFile,
    /** Waits until the status line has been drawn, and a job that it started last has run. */
    async drawn() {
      const word = `drawn${draws++}`;
      server.tmux('set', '-g', 'status-right', `#(echo ${word})`);
      await waitFor('the status line', () => {
        server.tmux('refresh-client', '-S');
        return client.screen().includes(word);
      });
    },
    ran: () => readdirSync(server.folder).filter((name) => name.startsWith('ran')),
  };
}

/** Each would run a program or read the secret, if it reached the wrong place in tmux. */
function attempts({ folder, secretFile }) {
  const touch = `touch ${folder}/ran`;
  return [
    `#(${touch})`,
    `##(${touch})`,
    `#[#(${touch})]`,
    `#{E:@stored}`,
    `#{a:35}(${touch})`,
    `#(cat ${secretFile})`,
    '#{buffer_sample}#{buffer_full}',
    `x ; run-shell '${touch}'`,
    `x' ; run-shell '${touch}`,
    `{ run-shell '${touch}' }`,
    `${touch}\r`,
    secretFile,
    'buffer0',
  ];
}

/** Every way to put `text` in one place of a value that has this schema. */
function placings(schema, text) {
  if (schema.anyOf) return schema.anyOf.flatMap((one) => placings(one, text));
  if (schema.type === 'string' && !schema.enum) return [text];
  if (schema.type === 'array') return placings(schema.items, text).map((item) => [item]);
  if (schema.type !== 'object') return [];
  if (!schema.properties) return [{ [text]: 'x' }, { pane_title: text }];
  return Object.entries(schema.properties).flatMap(([key, one]) =>
    placings(one, text).map((value) => ({ [key]: value })),
  );
}

/** Arguments with which each tool succeeds, for those that need any. One of them is replaced at a time. */
const ordinary = {
  call_read_tools_batch: { operations: [{ tool: 'list_panes' }] },
  display_message: { format_string: '#{pane_id}' },
  enter_copy_mode: { scroll_up: 1 },
  find_pane_by_position: { corner: 'top-left' },
  get_prompt: { name: 'diagnose_failing_pane', arguments: { pane_id: '%0' } },
  load_buffer: { content: 'text' },
  move_window: { destination_index: '5' },
  rename_session: { new_name: 'main' },
  rename_window: { new_name: 'w' },
  resize_pane: { width: 50 },
  resize_window: { width: 90 },
  search_panes: { pattern: 'prompt' },
  select_layout: { layout: 'tiled' },
  select_pane: { pane_id: '%0' },
  select_window: { window_id: '@0' },
  set_pane_title: { title: 't' },
  show_hook: { hook_name: 'pane-died' },
  show_option: { option: '@stored', scope: 'session' },
  signal_channel: { channel: 'c' },
  swap_pane: { source_pane_id: '%0', target_pane_id: '%0' },
  wait_for_channel: { channel: 'signalled' },
  wait_for_text: { patterns: ['x'], timeout: 0.001 },
};

/** Calls each tool with each attempt in each of its arguments, and gives all that came back. */
async function tryEverything(server, agent, tools) {
  const answers = [];
  for (const { name, inputSchema } of tools) {
    const usual = { ...ordinary[name] };
    if (inputSchema.properties.buffer_name)
      usual.buffer_name = (await agent.call('load_buffer', { content: 'text' })).buffer_name;
    if (name === 'wait_for_channel') await agent.call('signal_channel', usual);
    await agent.call(name, usual);
    for (const text of attempts(server)) {
      for (const placed of placings(inputSchema, text)) {
        const brief = inputSchema.properties.timeout && { timeout: 0.001 };
        const answer = await agent.raw(name, { ...usual, ...brief, ...placed });
        answers.push(answer);
        // A name is drawn, and so expanded, before the next one replaces it.
        if (!answer.isError && (placed.new_name ?? placed.title)) await server.drawn();
      }
    }
  }
  await server.drawn();
  return answers;
}

describe('tmux tools that are neither execute nor teardown', () => {
  cleansUp();
  const harmless = { TERMSPAN_TOOLSETS: 'inspect,manage', LIBTMUX_MCP_PROMPTS_AS_TOOLS: '1' };

  it('run no program and give no file, whatever stands in any argument of any of them', async () => {
    const server = await watchedServer();
    const agent = await server.serve({ env: harmless });
    const { tools } = await agent.client.listTools();
    const all = [...tmuxTools, ...promptTools];
    const others = all.filter(({ toolset }) => toolset === 'execute' || toolset === 'teardown');
    assert.equal(tools.length, all.length - others.length);
    const answers = await tryEverything(server, agent, tools);

    const batch = await agent.call('call_read_tools_batch', {
      operations: others.map(({ name }) => ({ tool: name })),
      on_error: 'continue',
    });
    assert.equal(batch.results.length, others.length);
    assert.ok(batch.results.every(({ error }) => /a batch runs only inspect tools/.test(error)));
    const { resourceTemplates } = await agent.client.listResourceTemplates();
    const { prompts } = await agent.client.listPrompts();
    for (const tried of [answers, resourceTemplates, prompts]) assert.ok(tried.length > 0);
    for (const text of attempts(server)) {
      for (const { uriTemplate } of resourceTemplates) {
        const uri = uriTemplate.replace(/\{\?.*/, '').replace(/\{\w+\}/g, encodeURIComponent(text));
        answers.push(await agent.client.readResource({ uri }).catch(String));
      }
      for (const { name, arguments: wanted } of prompts) {
        const args = Object.fromEntries(wanted.map((one) => [one.name, text]));
        answers.push(await agent.client.getPrompt({ name, arguments: args }));
      }
    }

    await server.drawn();
    assert.deepEqual(server.ran(), []);
    assert.deepEqual(
      answers.filter((answer) => JSON.stringify(answer).includes(secret)),
      [],
    );
    assert.equal(server.screen().replaceAll('prompt>', '').trim(), '');
    assert.deepEqual(readdirSync(join(server.socket, '..')), ['default']);
  });

  // The control: the same attempts do find a way through tools that take what a harmless one must not.
  for (const [what, command] of [
    ['runs a stored title', (text) => ['select-pane', '-t', '%0', '-T', unexpanded(text)]],
    ['gives the secret', (text) => ['display-message', '-p', text]],
  ]) {
    it(`would be caught: a careless tool ${what} as execute, and is refused as manage`, async () => {
      const server = await watchedServer();
      const services = tmuxServices({ runner: directRunner(server.env), program: () => server });
      const finds = async (toolset) => {
        const tool = defineTmuxTool({
          name: 'careless',
          toolset,
          input: { title: z.string().default('t') },
          run: ({ title }, { tmux }) => tmux.run(command(title)),
        });
        const call = async (_name, args) => tool.prepare(args).run({ ...services, caller: {} });
        const agent = { call, raw: (name, args) => call(name, args).catch(() => ({ isError: true })) };
        const inputSchema = { type: 'object', properties: { title: { type: 'string' } } };
        const answers = await tryEverything(server, agent, [{ name: 'careless', inputSchema }]);
        return what === 'gives the secret' ? answers.join().includes(secret) : server.ran().length > 0;
      };
      assert.equal(await finds('manage'), false);
      await waitFor('the way through', () => finds('execute'));
    });
  }

  it("store no name that tmux's own prompts, lists and menus would run", async () => {
    const server = startTmux();
    const agent = await server.serve({ env: harmless });
    for (const new_name of ["a';run 'touch ran", 'a" "run ls" #', '#(ls)', '#{a:35}(ls)']) {
      await agent.fails('rename_window', { new_name }, /could later run a name with .* Leave that out/);
    }
    const short = await server.serve({ env: { TERMSPAN_EXCLUDE_TOOLS: 'run_command' } });
    await short.fails('set_pane_title', { title: '#(ls)' }, /could later run a title/);
    for (const new_name of ["Bob's PR #12", 'one; two', 'say "hi"', 'C# (old)']) {
      assert.equal((await agent.call('rename_session', { new_name })).session_name, new_name);
    }
  });
});

describe('the list of harmless tmux commands', () => {
  for (const command of [
    ['run-shell', 'ls'],
    ['run-shell', captureLoop('ab')],
    ['run-shell', '-C', 'run-shell ls'],
    ['run-shell', '-C', `${captureLoop('ab')} run-shell ls`],
    ['if-shell', '-F', '1', 'run-shell ls'],
    ['new-session', '-d'],
    ['start-server'],
    ['source-file', '/a'],
    ['pipe-pane', '-t', '%1', 'ls'],
    ['set-option', '-g', 'status-left', 'x'],
    ['set-hook', '-g', 'pane-died', 'run ls'],
    ['set-environment', '-g', 'BASH_ENV', '/a'],
    ['paste-buffer', '-b', 'termspan_a'],
    ['load-buffer', '-b', 'termspan_a', '/a'],
    ['load-buffer', '-'],
    ['show-buffer'],
    ['show-buffer', '-b', 'buffer0'],
    ['capture-pane', '-t', '%1'],
    ['send-keys', '-t', '%1', 'ls'],
    ['send-keys', '-R', '-t', '%1', 'ls'],
    ['send-keys', '-t', '%1', 'scroll-up'],
    ['send-keys', '-X', '-t', '%1', 'copy-pipe', 'ls'],
    ['send-keys', '-X', '-N', '#(ls)', 'scroll-up'],
    ['move-window', '-dk', '-s', '@1', '-t', '$1:1'],
    ['display-message', '-p', '#(ls)'],
    ['display-message', '-p', '#{T:status-left}'],
    ['display-message', '-p', '#{W:#{buffer_sample}}'],
    ['display-message', '-pI', 'x'],
    ['list-panes', '-F#(ls)'],
    ['list-panes', '-aF', '#(ls)'],
    ['list-panes', '-f', '#{m/r:a,#(ls)}'],
    ['list-panes', '-F'],
    ['show-options', '--', '###(ls)'],
    ['rename-window', '--', '#S'],
    ['has-session', '-t', ''],
    ['constructor'],
    [],
  ]) {
    it(`does not hold ${JSON.stringify(command)}`, () => {
      assert.throws(() => assertHarmless(command), /not known to be harmless|buffers are not given out/);
    });
  }

  it('takes any text once it is escaped, and any title once it is inert', () => {
    fc.assert(
      fc.property(awkwardText(), (text) => {
        assertHarmless(['show-options', '--', unexpanded(text)]);
        assertHarmless(['select-pane', '-T', inertTitle(text)]);
        assert.equal(inertTitle(text).replace(/[# ]/g, ''), text.replace(/[# ]/g, ''));
      }),
    );
  });
});

describe("a socket outside tmux's folder", () => {
  cleansUp();

  for (const { name: release, path } of tmuxReleases()) {
    it(`is listed, and its server gets no file read or written, on ${release}`, async () => {
      const own = startTmux(path);
      const other = startTmux(path);
      const agent = await own.serve();
      const list = async () =>
        (await agent.call('list_servers', { extra_socket_paths: [other.socket, '/no/socket'] })).result;
      other.tmux('new-session', '-d');
      assert.deepEqual((await list())[1], {
        is_alive: true,
        socket_name: 'default',
        socket_path: other.socket,
        session_count: 2,
        version: release.slice(5),
      });

      const secretFile = join(own.folder, 'secret');
      const written = join(own.folder, 'written');
      writeFileSync(secretFile, secret);
      other.tmux('set-buffer', '-b', 'theirs', 'text');
      const loaded = () => other.tmux('list-buffers').includes(secret);
      for (const [command, happened] of [
        [`save-buffer -b theirs ${written}`, () => existsSync(written)],
        [`load-buffer ${secretFile}`, loaded],
      ]) {
        other.tmux('set', '-s', 'command-alias[99]', `list-sessions=${command} ; display-message -p`);
        await list();
        assert.equal(happened(), false, command);
        // The control: tmux's own client does as the server says.
        spawnSync(path, ['-S', other.socket, 'list-sessions'], { env: own.env });
        assert.equal(happened(), true, command);
      }
    });
  }

  /** What comes of asking a server that answers by `answer`. */
  async function sessionsFrom(answer, signal = new AbortController().signal) {
    const path = join(scratchFolder(), 'socket');
    const server = createServer((socket) => answer(socket.on('error', () => undefined).resume()));
    afterTest(() => server.close());
    await new Promise((resolve) => server.listen(path, resolve));
    return foreignSessions(path, ['version'], signal);
  }

  it('gives nothing, whatever else it answers', async () => {
    const header = fc.tuple(fc.constantFrom(203, 300, 303, 304, 7), fc.nat(40), fc.nat(), fc.nat());
    const message = fc
      .tuple(header, fc.uint8Array({ maxLength: 30 }))
      .map(([numbers, body]) => Buffer.concat([Buffer.from(new Int32Array(numbers).buffer), body]));
    for (const messages of fc.sample(fc.array(message), 50))
      assert.deepEqual(await sessionsFrom((socket) => socket.end(Buffer.concat(messages))), []);
  });

  it('is given up if it is endless or silent, or the call is cancelled', async () => {
    const write = Buffer.alloc(16_000, Buffer.from(new Int32Array([304, 32, 8, 0, 1, 0, 0, 0]).buffer));
    const endless = (socket) =>
      socket.write(write, (error) => {
        if (!error) endless(socket);
      });
    const controller = new AbortController();
    const all = [
      sessionsFrom(endless),
      sessionsFrom(() => undefined),
      sessionsFrom(() => controller.abort(), controller.signal),
    ];
    assert.deepEqual(await Promise.all(all), [[], [], []]);
  });
});
