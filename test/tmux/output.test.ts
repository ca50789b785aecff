import assert from 'node:assert/strict';
import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import fc from 'fast-check';
import { systemProcesses } from '../../src/system/processes/system';
import { changedFrom, cursorOf, decodeCursor, encodeCursor, wasRestarted } from '../../src/tmux/history';
import { compile } from '../../src/tmux/matcher';
import { awkwardText, cleansUp, waitFor } from '../support/scratch';
import { startTmux, tmuxReleases } from '../support/tmux';

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => String(from + at));

for (const { name: release, path } of tmuxReleases()) {
  describe(`output on ${release}`, () => {
    cleansUp();
    let server, agent;
    const begin = async (options?) => {
      server = startTmux(path, options);
      agent = await server.serve();
    };
    const run = (command, more = {}) => agent.call('run_command', { pane_id: '%0', command, ...more });

    for (const shell of ['bash --norc', 'zsh', 'fish --no-config', 'sh']) {
      it(`gives a command's whole output and its status in ${shell}`, async () => {
        await begin({ shell });
        for (const [command, status, output] of [
          ['true', 0, []],
          ['seq 1 500', 0, numbers(1, 500)],
          ['printf "a\\n\\nno end"; exit 7', 7, ['a', '', 'no end']],
          ['cd /\necho "it\'s!" é # comment', 0, ["it's! é"]],
          ['pwd', 0, [server.folder]],
          [`echo ${'x'.repeat(9_000)}`, 0, ['x'.repeat(9_000)]],
        ]) {
          const result = await run(command);
          assert.deepEqual(
            [result.exit_status, result.output, result.output_truncated],
            [status, output, false],
            command,
          );
        }
        assert.ok((await run('echo "unclosed')).exit_status > 0);
        if (!shell.startsWith('fish')) {
          const stopped = await run('set -e; false; echo reached');
          assert.deepEqual([stopped.exit_status, stopped.output], [1, []]);
        }
        await agent.call('send_keys', { keys: 'touch pending \\' });
        await server.shows(/pending \\\n/);
        const pending = await run('ls | grep pending');
        assert.deepEqual([pending.exit_status, pending.output], [1, []]);
        await agent.call('send_keys', { keys: 'half typed', enter: false });
        const interrupted = run('sh -c "echo going; exec sleep 100"');
        await server.shows(/^going/m);
        await agent.call('send_keys', { keys: 'C-c', enter: false });
        assert.equal((await interrupted).exit_status, 130);
      });
    }

    it('reports truncation, lost history, a timeout and a busy pane', async () => {
      await begin();
      const cut = await run('seq 1 100', { max_lines: 2 });
      assert.deepEqual(
        [cut.output, cut.output_truncated, cut.output_truncated_lines],
        [['99', '100'], true, 98],
      );
      const lost = await run('seq 1 500000');
      assert.deepEqual([lost.output.at(-1), lost.output_truncated, lost.exit_status], ['500000', true, 0]);
      const slow = await run('echo so far; sleep 100', { timeout: 3 });
      assert.deepEqual([slow.output, slow.timed_out, slow.exit_status], [['so far'], true, null]);
      const other = await server.running('seq 100; echo up; exec bash --norc');
      await server.shows(/prompt>/, other);
      const full = await run("printf '\\033[?1049h\\033[Hscreen'; sleep 100", {
        pane_id: other,
        timeout: 3,
      });
      assert.deepEqual([full.output, /full-screen/.test(full.note)], [['screen'], true]);
      const pane_id = await server.running('exec bash -c "echo up; read x"');
      await Promise.all(
        ['%0', pane_id].map((pane) =>
          agent.fails('run_command', { pane_id: pane, command: 'true' }, /not at a prompt/),
        ),
      );
    });

    it('follows a pane through a resize and a full history, and admits a gap', async () => {
      await begin();
      let cursor;
      const since = async () => {
        const result = await agent.call('capture_since', { cursor, max_lines: null });
        cursor = result.cursor;
        return [result.lines.filter((line) => /^\d+$/.test(line)), result.lines_missed];
      };
      await run('seq 1 100');
      await since();
      server.tmux('resize-window', '-x', '20');
      await run('seq 101 1900');
      assert.deepEqual(await since(), [numbers(101, 1900), false]);
      await run('seq 1901 2500');
      assert.deepEqual(await since(), [numbers(1901, 2500), false]);
      assert.deepEqual(await since(), [[], false]);
      await run('seq 3001 8000');
      const [lines, missed] = await since();
      assert.deepEqual([lines.at(-1), missed], ['8000', true]);
      await agent.call('clear_pane');
      assert.equal((await since())[1], true);
    });

    it('waits for new text, wrapped or not, and not for old text or an echo', async () => {
      await begin();
      await run('echo stale');
      const old = await agent.call('wait_for_text', { patterns: ['stale'], timeout: 0.2 });
      assert.deepEqual([old.found, old.outcome, old.matched_at_entry], [false, 'timeout', true]);
      const looked = server.afterLook();
      const waiting = agent.call('wait_for_text', { patterns: ['ready'], stop: ['failed'] });
      await agent.call('send_keys', { keys: `${looked}; echo; printf "%097dready\\n" 0` });
      assert.deepEqual((await waiting).matched_lines, [`${'0'.repeat(97)}ready`]);
      await agent.call('send_keys', { keys: `${server.afterLook()}; echo failed` });
      assert.equal(
        (await agent.call('wait_for_text', { patterns: ['ready'], stop: ['FAILED'] })).outcome,
        'stopped',
      );
    });

    it('finds a new line that begins like the last old one', async () => {
      await begin();
      const pane_id = await server.running('stty -echo; echo up; read go; $go; echo up again; cat');
      server.tmux('send-keys', '-t', pane_id, server.afterLook(), 'Enter');
      assert.deepEqual((await agent.call('wait_for_text', { pane_id, patterns: ['up'] })).matched_lines, [
        'up again',
      ]);
    });

    it('ends waits on cancel, pane death and server death, and leaves no process', async () => {
      await begin();
      const waiters = async () =>
        (await systemProcesses().named(/^tmux/)).filter(
          ({ parent, argv }) => parent === agent.child.pid && argv.includes('wait-for'),
        ).length;
      const controller = new AbortController();
      const cancelled = agent.raw('wait_for_channel', { channel: 'a' }, { signal: controller.signal });
      await waitFor('the waiter', waiters);
      controller.abort();
      await assert.rejects(cancelled);
      await waitFor('the waiter to go', async () => (await waiters()) === 0);
      await agent.fails('wait_for_channel', { channel: 'b', timeout: 0.1 }, /not signalled/);
      const pane_id = await server.running('echo up; sleep .5');
      await agent.fails('wait_for_text', { pane_id, patterns: ['never'] }, /is dead/);
      await agent.fails('run_command', { pane_id: '%0', command: 'kill -9 $$' }, /died/);
      const waits = [
        agent.fails('wait_for_channel', { channel: 'c' }, /server (ended|exited)/),
        agent.fails(
          'wait_for_text',
          { pane_id: await server.running('echo up; cat'), patterns: ['never'] },
          /server|can't find|no current/,
        ),
      ];
      await waitFor('the waiter', waiters);
      server.tmux('kill-server');
      await Promise.all(waits);
    });
  });
}

describe('patterns', () => {
  cleansUp();

  it('cannot hang the server, which answers meanwhile', async () => {
    const server = startTmux();
    await server.running(`echo ${'a'.repeat(60)}! up; cat`);
    const agent = await server.serve();
    const order = [];
    const looked = server.afterLook();
    await Promise.all([
      agent
        .fails('search_panes', { pattern: '(a+)+$', regex: true }, /more than 2 seconds/)
        .then(() => order.push('search')),
      agent.fails(
        'wait_for_text',
        { pane_id: '%1', patterns: ['(a+)+$'], regex: true },
        /more than 2 seconds/,
      ),
      (async () => {
        await promisify(exec)(looked, { env: server.env });
        for (let n = 0; n < 3; n++) await agent.call('list_sessions');
        order.push('lists');
      })(),
    ]);
    assert.deepEqual(order, ['lists', 'search']);
    await agent.fails('search_panes', { pattern: 'a'.repeat(1_001) }, /1000/);
    await agent.fails('search_panes', { pattern: '(', regex: true }, /Correct the pattern/);
    assert.equal(
      (await agent.call('search_panes', { pattern: '(?i)\\A(?P<x>A)+\\!', regex: true, match_case: true }))
        .matches.length,
      1,
    );
  });

  it('are looked for in the history of more panes than one chain takes', async () => {
    const server = startTmux();
    for (let n = 0; n < 99; n++) server.tmux('new-window', '-d', 'exec cat');
    await server.running('echo up; cat');
    const found = await (
      await server.serve()
    ).call('search_panes', { pattern: 'up', content_start: -9, content_end: 9 });
    assert.deepEqual(
      found.matches.map(({ pane_id }) => pane_id),
      ['%100'],
    );
  });

  it('match any literal text', () => {
    fc.assert(
      fc.property(
        awkwardText(['(?i)']),
        (text) => compile(text, { regex: false, matchCase: true }).exec(text)[0] === text,
      ),
    );
  });
});

describe('a cursor', () => {
  it('outlasts the death of its pane, but not a new process or server', () => {
    assert.deepEqual(
      ['1.2', '1.0', '1.3', '9.2', '9.0'].map((pids) => wasRestarted('1.2', { pids })),
      [false, false, true, true, true],
    );
  });

  it('gives exactly the new lines, or admits a gap', () => {
    // Without `size`, fast-check makes lists too short for any line to be dropped.
    const lines = fc.array(fc.constantFrom('a', 'b', 'c', ''), { minLength: 1, maxLength: 60, size: 'max' });
    let foundAfterTrimming = 0;
    fc.assert(
      fc.property(lines, lines, fc.nat(20), (old, added, wanted) => {
        const dropped = Math.min(wanted, Math.max(0, old.length - 13));
        const shot = (all, trimmed) => ({ pane: '%1', pids: '1.2', height: 5, lines: all, trimmed });
        const now = [...old, ...added].slice(dropped);
        const { from, missed } = changedFrom(
          decodeCursor(encodeCursor(cursorOf(shot(old, false)))),
          shot(now, dropped > 0),
        );
        if (!missed) assert.deepEqual(now.slice(from), added);
        else assert.ok(dropped > 0);
        if (!missed && dropped > 0) foundAfterTrimming++;
      }),
    );
    assert.ok(foundAfterTrimming > 0);
  });
});
