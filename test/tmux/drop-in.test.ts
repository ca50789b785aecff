import assert from 'node:assert/strict';
import { cleansUp, waitFor } from '../support/scratch';
import { startTmux, tmuxReleases } from '../support/tmux';

for (const { name: release, path } of tmuxReleases()) {
  describe(`calls that agree with libtmux-mcp, on ${release}`, () => {
    cleansUp();
    let server, agent;
    const pane_id = '%0';
    beforeEach(async () => {
      server = startTmux(path);
      agent = await server.serve();
      await server.shows(/prompt>/);
    });
    const wait = (patterns, more) => agent.call('wait_for_text', { pane_id, patterns, ...more });

    it('finds output that ends like the command that was typed', async () => {
      const pane_id = await server.running('echo up; read line; read go; $go; echo "FAILED: $line"; cat');
      await agent.call('send_keys', { pane_id, keys: 'build all' });
      server.tmux('send-keys', '-t', pane_id, server.afterLook(), 'Enter');
      assert.deepEqual((await wait(['FAILED'], { pane_id })).matched_lines, ['FAILED: build all']);
    });

    it('finds the start of a line after a command that exactly fills its row', async () => {
      const command = `${server.afterLook()}; echo n$((6*7)) #`;
      const keys = command.padEnd(100 * Math.ceil((command.length + 8) / 100) - 'prompt> '.length, 'x');
      await agent.call('send_keys', { keys });
      assert.deepEqual((await wait(['^n42$'], { regex: true })).matched_lines, ['n42']);
    });

    it("finds a prompt by its last space, and gives only the wait's own lines as its tail", async () => {
      await agent.call('send_keys', { keys: 'echo old; read go; $go; read -p "Name: "' });
      await server.shows(/^old$/m);
      server.tmux('send-keys', server.afterLook(), 'Enter');
      const { found, tail } = await wait(['Name: ']);
      assert.deepEqual([found, tail.at(-1), tail.includes('old')], [true, 'Name:', false]);
    });

    it('matches nothing that a full-screen program paints', async () => {
      await agent.call('send_keys', { keys: `${server.afterLook()}; seq 40 | less` });
      const { outcome, tail } = await wait(['^17$'], { regex: true, timeout: 3 });
      assert.deepEqual([outcome, tail.includes('17')], ['alternate_screen', true]);
    });

    it('does not take old text for new when a full-screen program ends', async () => {
      await agent.call('send_keys', {
        keys: `seq 99; printf '\\e[?1049hpager\\n'; read go; $go; printf '\\e[?1049l'; echo 990`,
      });
      await server.shows(/^pager$/m);
      server.tmux('send-keys', server.afterLook(), 'Enter');
      assert.deepEqual((await wait(['^(5|99|990)$'], { regex: true })).matched_lines, ['990']);
    });

    it('does not match a command that was typed ahead, and says that it passed over it', async () => {
      const pane_id = await server.running('echo up; sleep 1; exec bash --norc');
      await agent.call('send_keys', { pane_id, keys: 'sleep 60; echo DONE' });
      const { outcome, note } = await wait(['DONE'], { pane_id, timeout: 4 });
      assert.equal(outcome, 'timeout');
      assert.match(note, /taken for the echo of send_keys: .* sleep 60; echo DONE$/);
    });

    it('fails a wait whose history is cleared, but not one whose pane grows', async () => {
      await agent.call('send_keys', { keys: 'seq 99' });
      await server.shows(/^99$/m);
      await agent.call('send_keys', {
        keys: `${server.afterLook()}; ${path} resize-window -y 50; sleep .3; echo n$((6*7))`,
      });
      assert.equal((await wait(['n42'])).found, true);
      await agent.call('send_keys', { keys: `${server.afterLook()}; ${path} clear-history` });
      await agent.fails('wait_for_text', { pane_id, patterns: ['never'] }, /was cleared during the wait/);
    });

    it('takes a number for a name, text for a number or a switch, and "" for what is optional', async () => {
      assert.equal((await agent.call('get_window_info', { window_index: 1 })).window_id, '@0');
      assert.equal((await agent.call('capture_pane', { start: '-50', max_lines: '5' })).result, 'prompt>');
      const blank = { window_name: '', start_directory: '', environment: '', socket_name: '' };
      assert.equal((await agent.call('create_window', { ...blank, attach: 'false' })).window_active, '0');
      assert.equal((await agent.call('create_session', { ...blank, session_name: '' })).session_name, '1');
      await agent.fails('capture_pane', { start: '1x' }, /start: expected number/);
      await agent.fails('kill_server', { socket_name: '' }, /must not be empty/);
      await agent.fails('kill_pane', { pane_id: '' }, /must be a pane id/);
      await agent.fails('send_keys', { session_name: '', keys: 'x' }, /No session_name is exactly ""/);
    });

    it("reaches a window's option or hook through its session", async () => {
      const place = { scope: 'session', target: 'main' };
      assert.match(
        (await agent.call('set_option', { option: 'mode-keys', value: 'vi', ...place })).note,
        /belongs to the window/,
      );
      assert.equal(server.tmux('show-options', '-wv', '-t', '@0', 'mode-keys'), 'vi');
      assert.equal((await agent.call('show_option', { option: 'mode-keys', ...place })).value, 'vi');
      server.tmux('set-hook', '-t', 'main', 'pane-exited', 'display-message x');
      assert.equal((await agent.call('show_hook', { hook_name: 'pane-exited', ...place })).entries.length, 1);
    });

    it('fails one row of a batch, and refuses what is blank', async () => {
      const operations = ['bad', '%99', pane_id].map((id) => ({ pane_id: id, keys: 'echo n$((6*7))' }));
      const { results } = await agent.call('send_keys_batch', { operations, on_error: 'continue' });
      assert.deepEqual(
        results.map((row) => [row.success, row.pane_id]),
        [
          [false, null],
          [false, null],
          [true, pane_id],
        ],
      );
      await server.shows(/^n42$/m);
      const reads = await agent.call('call_read_tools_batch', {
        operations: [{ tool: 'wait_for_text' }, { tool: 'list_panes' }],
        on_error: 'continue',
      });
      assert.deepEqual(
        reads.results.map(({ success }) => success),
        [false, true],
      );
      await agent.fails('pipe_pane', { output_path: ' ' }, /must be a path/);
      await agent.fails('run_command', { command: ' ' }, /must not be blank/);
    });

    it('knows KPEnter, the start of a layout, and any variable as a filter', async () => {
      const recorder = await server.recorder();
      await agent.call('send_keys', { pane_id: recorder.pane_id, keys: 'KPEnter', enter: false });
      await recorder.got('\n');
      await agent.call('split_window', { pane_id });
      assert.match(
        (await agent.call('select_layout', { window_id: '@0', layout: 'even-h' })).window_layout,
        /\{/,
      );
      await agent.fails('select_layout', { window_id: '@0', layout: 'even' }, /not a layout/);
      assert.match(
        (await agent.call('list_panes', { filters: { current_command: 'bash' } })).note,
        /command is empty everywhere/,
      );
      const count = async (filters) => (await agent.call('list_panes', { filters })).result.length;
      assert.deepEqual(
        [
          await count({ history_size: '0' }),
          await count({ history_size: '9' }),
          await count({ id: pane_id }),
        ],
        [3, 0, 1],
      );
    });

    it('makes a moved window and a swapped pane current', async () => {
      const { window_id } = await agent.call('create_window');
      assert.equal((await agent.call('move_window', { window_id, destination_index: 7 })).window_active, '1');
      const other = await agent.call('split_window', { pane_id });
      assert.equal(
        (await agent.call('swap_pane', { source_pane_id: other.pane_id, target_pane_id: pane_id }))
          .pane_active,
        '1',
      );
    });

    it('sees a server that has no sessions, and can kill it', async () => {
      server.tmux('set', '-s', 'exit-empty', 'off', ';', 'kill-session');
      const { is_alive, session_count, version } = await agent.call('get_server_info');
      assert.deepEqual([is_alive, session_count, version], [true, 0, release.slice(5)]);
      await agent.call('kill_server');
      await waitFor('its end', async () => !(await agent.call('get_server_info')).is_alive);
    });

    it('names the new program of a respawned pane', async () => {
      for (let round = 0; round < 20; round++)
        assert.equal(
          (await agent.call('respawn_pane', { pane_id, shell: 'exec cat' })).pane_current_command,
          'cat',
        );
    });

    it('reports progress during each kind of wait', async () => {
      const progressOf = async (name, args) => {
        const heard = [];
        await agent.raw(name, { ...args, timeout: 2.5 }, { onprogress: (step) => heard.push(step) });
        return (
          heard.length > 0 &&
          heard.every(({ progress, total }, at) => total === 2.5 && progress > (heard[at - 1]?.progress ?? 0))
        );
      };
      const waits = {
        wait_for_text: { patterns: ['never'] },
        wait_for_channel: { channel: 'a' },
        run_command: { command: 'sleep 9' },
      };
      assert.deepEqual(await Promise.all(Object.entries(waits).map((call) => progressOf(...call))), [
        true,
        true,
        true,
      ]);
    });
  });
}
