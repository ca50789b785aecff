import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { tmuxTools } from '../../src/tools/tmux/tools';
import peer from '../fixtures/libtmux-mcp.json';
import { clientKinds, runCli } from '../support/clients';
import { cleansUp, waitFor } from '../support/scratch';
import { startTmux, tmuxReleases } from '../support/tmux';

describe('the tmux surface', () => {
  cleansUp();

  for (const kind of clientKinds) {
    it(`has libtmux-mcp's tools, arguments, prompts and resources, for ${kind}`, async () => {
      const { client } = await startTmux().serve({ kind });
      const { tools } = await client.listTools();
      assert.deepEqual(tools.map(({ name }) => name).sort(), Object.keys(peer.tools).sort());
      for (const { name, title, description, inputSchema, outputSchema, annotations } of tools) {
        assert.match(title, /^[A-Z][a-z ]+$/);
        for (const field of peer.tools[name].wrapped ? ['result'] : peer.tools[name].fields.split(' '))
          assert.ok(outputSchema.properties[field.split('.')[0]], `${name} declares ${field}`);
        const spelled = Object.entries(inputSchema.properties).map(([key, schema]) => {
          assert.ok(schema.description, `${name}.${key} is described`);
          if (inputSchema.required?.includes(key)) return key;
          return 'default' in schema ? `${key}=${JSON.stringify(schema.default)}` : `${key}?`;
        });
        // This default is the server's to configure.
        const expected = peer.tools[name].arguments.replace('suppress_history=true', 'suppress_history?');
        assert.deepEqual(spelled.sort(), expected.split(' ').sort(), name);
        assert.equal(tmuxTools.find((tool) => tool.name === name).toolset, peer.tools[name].toolset);
        assert.match(description, /^tmux/);
        assert.deepEqual(annotations, {
          readOnlyHint: false,
          destructiveHint: true,
          idempotentHint: false,
          openWorldHint: true,
        });
      }
      const { prompts } = await client.listPrompts();
      const signature = (prompt) => [
        prompt.name,
        prompt.arguments.map(({ name, required }) => name + (required ? '' : '?')).join(' '),
      ];
      assert.deepEqual(Object.fromEntries(prompts.map(signature)), peer.prompts);
      const { resourceTemplates } = await client.listResourceTemplates();
      assert.deepEqual(
        Object.fromEntries(resourceTemplates.map((one) => [one.uriTemplate, one.mimeType])),
        peer.resourceTemplates,
      );
    });
  }

  for (const { name: release, path } of tmuxReleases()) {
    it(`does what each tool says, with libtmux-mcp's result fields, on ${release}`, async () => {
      const { afterLook, serve, value, shows, folder, panes, tmux, socket } = startTmux(path);
      const agent = await serve();
      const unused = new Set(Object.keys(peer.tools));
      const call = async (name, args = {}) => {
        const answer = await agent.call(name, args);
        const result = peer.tools[name].wrapped ? answer.result : answer;
        for (const field of peer.tools[name].fields.split(' ').filter(Boolean)) {
          assert.notEqual(
            field.split('.').reduce((at, step) => [at].flat()[0][step], result),
            undefined,
            `${name}.${field}`,
          );
        }
        unused.delete(name);
        return result;
      };
      const is = async (expected, name, args?) => {
        const result = [await call(name, args)].flat().at(-1);
        assert.deepEqual(
          Object.fromEntries(Object.keys(expected).map((key) => [key, result[key]])),
          expected,
          name,
        );
      };

      await is(
        { is_alive: true, socket_name: 'default', socket_path: socket, session_count: 1 },
        'get_server_info',
      );
      await is({ socket_path: socket, version: release.slice(5) }, 'list_servers');
      await is({ session_id: '$1', active_pane_id: '%1', window_count: 1 }, 'create_session', {
        session_name: 'b',
        x: 90,
        y: 40,
        environment: '{"A":"1"}',
        suppress_persistent_history: true,
      });
      await is({ session_name: 'two' }, 'rename_session', { session_name: 'b', new_name: 'two' });
      await is({ session_id: '$1' }, 'get_session_info', { session_name: 'two' });
      await is({ session_name: 'main' }, 'list_sessions', {
        filters: { session_name__istartswith: 'MA', window_count: '1' },
      });
      await is({ window_id: '@2', window_index: '1', window_active: '0' }, 'create_window', {
        session_id: '$1',
        window_name: 'w',
        direction: 'before',
      });
      await is({ window_name: 'renamed' }, 'rename_window', {
        session_name: 'two',
        window_index: '1',
        new_name: 'renamed',
      });
      await is({ window_id: '@2', window_active: '1' }, 'select_window', {
        session_name: 'two',
        direction: 'next',
      });
      await is({ window_id: '@1', window_active: '1' }, 'select_window', { window_id: '@1' });
      await is({ session_name: 'main', window_index: '7' }, 'move_window', {
        window_id: '@2',
        destination_session: 'main',
        destination_index: '7',
      });
      await is({ window_id: '@2' }, 'list_windows', { filters: { window_name__regex: '^ren.+d$' } });
      await is({ window_width: '120', window_height: '50' }, 'resize_window', {
        window_id: '@1',
        width: 120,
        height: 50,
      });
      await is({ pane_id: '%3', pane_width: '30', pane_at_right: true, is_caller: null }, 'split_window', {
        pane_id: '%1',
        direction: 'right',
        size: '25%',
      });
      await is({ pane_count: 2 }, 'get_window_info', { session_name: 'two' });
      await is({ pane_id: '%3' }, 'find_pane_by_position', { corner: 'top-right', window_id: '@1' });
      await is({ pane_width: '40' }, 'resize_pane', { pane_id: '%3', width: 40 });
      const { window_layout: layout } = await call('get_window_info', { window_id: '@1' });
      for (const zoom of [true, true, false])
        await is({ pane_width: zoom ? '120' : '40' }, 'resize_pane', { pane_id: '%3', zoom });
      await call('select_layout', { window_id: '@1', layout: 'even-vertical' });
      await is({ pane_width: '120' }, 'get_pane_info', { pane_id: '%3' });
      await is({ window_layout: layout }, 'select_layout', { window_id: '@1', layout });
      await is({ pane_id: '%3', pane_active: '1' }, 'select_pane', { pane_id: '%3' });
      for (const [direction, pane_id] of [
        ['left', '%1'],
        ['next', '%3'],
        ['last', '%1'],
      ])
        await is({ pane_id }, 'select_pane', { window_id: '@1', direction });
      await is({ pane_id: '%3', pane_at_left: true }, 'swap_pane', {
        source_pane_id: '%3',
        target_pane_id: '%1',
      });
      await is({ pane_title: 'T' }, 'set_pane_title', { pane_id: '%3', title: 'T' });
      await is({ pane_id: '%3' }, 'list_panes', {
        session_name: 'two',
        filters: { pane_title: 'T', session_name__in: 'x,two' },
      });

      const pane_id = '%1';
      await is({ exit_status: 3, output: ['1', 'ignorespace'] }, 'run_command', {
        pane_id,
        command: 'echo $A; echo $HISTCONTROL; exit 3',
      });
      await call('pipe_pane', { pane_id, output_path: 'log #S %d.txt' });
      const { cursor } = await call('capture_since', { pane_id });
      const looked = afterLook();
      const waiting = is(
        { found: true, outcome: 'matched', matched_index: 1, matched_lines: ['n42'] },
        'wait_for_text',
        { pane_id, patterns: ['no', '(?i)^N\\d+$'], regex: true },
      );

      await call('send_keys', { pane_id, keys: `${looked}; echo n$((6*7))` });
      await waiting;
      assert.match((await call('capture_since', { cursor })).lines.join('\n'), /n42$/m);
      await waitFor('the pipe', () => readFileSync(join(folder, 'log #S %d.txt'), 'utf8').includes('n42'));
      await call('pipe_pane', { pane_id });
      assert.equal(value(pane_id, 'pane_pipe'), '0');
      assert.match(await call('capture_pane', { pane_id }), /^n42$/m);
      await is({ total_panes_matched: 1 }, 'search_panes', { pattern: 'N42' });
      await call('enter_copy_mode', { pane_id, scroll_up: 1 });
      await is({ pane_in_mode: true, pane_mode: 'copy-mode', pane_dead: false }, 'snapshot_pane', {
        pane_id,
      });
      await call('exit_copy_mode', { pane_id });
      await call('clear_pane', { pane_id });
      assert.doesNotMatch(await call('capture_pane', { pane_id, start: -100 }), /n42/);
      const { buffer_name } = await call('load_buffer', { content: 'B$((1+1))', logical_name: 'x' });
      await is({ content: 'B$((1+1))' }, 'show_buffer', { buffer_name });
      await call('paste_text', { pane_id, text: 'echo A' });
      await call('paste_buffer', { pane_id, buffer_name });
      await is({ succeeded: 2, stopped_at: null }, 'send_keys_batch', {
        operations: [
          { pane_id, keys: 'C', enter: false },
          { pane_id, keys: 'Enter', enter: false },
        ],
      });
      await shows(/^AB2C$/m, pane_id);
      await call('delete_buffer', { buffer_name });
      assert.equal(tmux('list-buffers'), '');
      assert.equal(
        await call('display_message', {
          pane_id,
          format_string: '#S 100%d #{session_name} #{history-limit}',
        }),
        '#S 100%d two 2000',
      );
      await is({ status: 'set' }, 'set_option', {
        option: 'status',
        value: 'off',
        scope: 'session',
        target: 'two',
      });
      await is({ value: false }, 'show_option', { option: 'status', scope: 'session', target: 'two' });
      await is({ value: 1 }, 'show_option', { option: 'base-index', global_: true });
      await call('set_option', { option: 'pane-died[2]', value: 'display-message x', global_: true });
      const entries = [{ hook_name: 'pane-died', index: 2, command: 'display-message x' }];
      await is({ entries }, 'show_hooks', { global_: true });
      await is({ entries }, 'show_hook', { hook_name: 'pane-died' });
      await call('set_environment', { name: 'V', value: 'a\nb="c"', session_name: 'two' });
      assert.equal((await call('show_environment', { session_name: 'two' })).variables.V, 'a\nb="c"');
      await call('signal_channel', { channel: 'ch' });
      await call('wait_for_channel', { channel: 'ch' });
      await is({ succeeded: 1, failed: 1, stopped_at: 1 }, 'call_read_tools_batch', {
        operations: [{ tool: 'list_sessions' }, { tool: 'send_keys' }, { tool: 'list_panes' }],
      });
      const before = value(pane_id, 'pane_pid');
      assert.notEqual((await call('respawn_pane', { pane_id, shell: 'exec cat' })).pane_pid, before);
      // A kill is refused if the pane's program changes while it asks.
      await waitFor('the program', () => value(pane_id, 'pane_current_command') === 'cat');
      for (const [name, args, left] of [
        ['kill_pane', { pane_id }, ['%0', '%2', '%3']],
        ['kill_window', { window_id: '@2' }, ['%0', '%3']],
        ['kill_session', { session_name: 'two' }, ['%0']],
        ['kill_server', {}, []],
      ]) {
        await call(name, args);
        assert.deepEqual(panes(), left);
      }
      for (const name of ['list_sessions', 'list_windows', 'list_panes', 'list_servers'])
        assert.deepEqual(await agent.call(name), { result: [] });
      assert.deepEqual([...unused], []);
    });
  }

  it('reads every resource, and fills every prompt', async () => {
    const server = startTmux();
    server.tmux('rename-session', 'a b/é');
    await server.shows(/prompt>/);
    const { client } = await server.serve();
    const read = async (path) => (await client.readResource({ uri: `tmux://${path}` })).contents[0].text;
    const session = `sessions/${encodeURIComponent('a b/é')}`;
    assert.equal(JSON.parse(await read('sessions?socket_name=default'))[0].session_id, '$0');
    assert.equal(JSON.parse(await read(session)).windows[0].window_id, '@0');
    assert.equal(JSON.parse(await read(`${session}/windows`)).length, 1);
    assert.equal(JSON.parse(await read(`${session}/windows/1`)).panes[0].pane_id, '%0');
    assert.equal(JSON.parse(await read('panes/%250')).pane_id, '%0');
    assert.equal(await read('panes/%0/content'), 'prompt>');
    await assert.rejects(read('nothing'), /no such resource/);
    for (const name of Object.keys(peer.prompts)) {
      const { messages } = await client.getPrompt({
        name,
        arguments: { command: 'x', pane_id: '%7', session_name: '%7' },
      });
      assert.match(messages[0].content.text, /"%7"/);
      await assert.rejects(client.getPrompt({ name }), /needs the argument/);
    }
  });

  describe('under serve', () => {
    it("takes libtmux-mcp's variables where its own are not set", async () => {
      const server = startTmux();
      const env = {
        TERMSPAN_TOOLSETS: undefined,
        TMUX_TMPDIR: undefined,
        LIBTMUX_SOCKET_PATH: server.socket,
        LIBTMUX_MCP_WAIT_MAX_SECONDS: '1',
      };
      const agent = await server.serve({
        env: {
          ...env,
          LIBTMUX_TOOLSETS: 'inspect',
          LIBTMUX_TOOLS: 'run_command',
          LIBTMUX_EXCLUDE_TOOLS: 'list_panes',
          LIBTMUX_MCP_PROMPTS_AS_TOOLS: '1',
        },
      });
      const tools = await agent.tools();
      assert.deepEqual(
        ['run_command', 'get_prompt', 'list_panes', 'send_keys'].map((name) => tools.includes(name)),
        [true, true, false, false],
      );
      assert.equal((await agent.call('run_command', { command: 'true', timeout: 99 })).effective_timeout, 1);
      assert.match((await agent.call('list_prompts')).result, /run_and_wait/);
      assert.match(
        (await agent.call('get_prompt', { name: 'diagnose_failing_pane', arguments: { pane_id: '%4' } }))
          .result,
        /%4/,
      );
    });

    for (const [env, reason] of [
      [{ LIBTMUX_SAFETY: 'mutating' }, /TERMSPAN_TOOLSETS=inspect,manage,execute\n/],
      [{ LIBTMUX_SAFETY: 'x' }, /readonly is inspect/],
      [{ LIBTMUX_TOOLSETS: 'read' }, /no toolset "read"/],
      [{ TERMSPAN_EXCLUDE_TOOLS: 'kill' }, /no tool "kill"/],
      [{ LIBTMUX_SUPPRESS_HISTORY: 'maybe' }, /must be 1 or 0/],
      [{ LIBTMUX_TMUX_BIN: '/no/tmux' }, /was not found/],
    ]) {
      it(`does not start with ${JSON.stringify(env)}`, async () => {
        const { status, stderr } = await runCli(['serve'], env);
        assert.equal(status, 2);
        assert.match(stderr, reason);
      });
    }

    it('runs a batch that alone is enabled, short of an exclusion, with no resources', async () => {
      const agent = await startTmux().serve({
        args: ['--toolsets=', '--tools=call_read_tools_batch', '--exclude-tools=list_panes'],
      });
      const operations = ['list_sessions', 'list_panes', 'kill_server', 'call_read_tools_batch'].map(
        (tool) => ({ tool }),
      );
      const { results } = await agent.call('call_read_tools_batch', { operations, on_error: 'continue' });
      assert.deepEqual(
        results.map(({ success }) => success),
        [true, false, false, false],
      );
      assert.match(results[2].error, /Call it directly/);
      assert.deepEqual((await agent.client.listResourceTemplates()).resourceTemplates, []);
      await assert.rejects(agent.client.readResource({ uri: 'tmux://sessions' }), /Resources are off/);
    });

    it('keeps every row of a batch that is too large, and says what it cut', async () => {
      const server = startTmux();
      const pane_id = await server.running('seq -f %090g 1500; echo up; cat');
      const operations = Array(20).fill({ tool: 'capture_pane', arguments: { pane_id, start: -2000 } });
      const result = await (await server.serve()).call('call_read_tools_batch', { operations });
      assert.deepEqual([result.results.length, result.response_truncated], [20, true]);
      assert.match(result.results[19].structured_content.result, /1500\nup$/);
    });
  });
});
