import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { sendText } from '../../src/tmux/input';
import { recordFormatOf } from '../../src/tmux/records';
import { directRunner } from '../../src/tmux/runner';
import { Tmux } from '../../src/tmux/tmux';
import { pretendTmux } from '../support/pretend-tmux';
import { awkwardText, cleansUp, waitFor } from '../support/scratch';
import { startTmux, tmuxReleases } from '../support/tmux';

const controls = '\x05\x15\x1b[A\x7f\0$x\\';
const bracketed = "stty raw -echo -iexten; printf '\\033[?2004h'";
const like37 = { version: '3.7c', pastes: 'spelled without -S' };

/** Sends control characters by each tool that gives input, and checks that they arrive as they are. */
async function sendsEveryWay(server, agent) {
  const { pane_id, got } = await server.recorder(bracketed);
  const long = `${'x'.repeat(9_000)}\x01`;
  await agent.call('send_keys', { pane_id, keys: 'C-e' });
  await agent.call('send_keys', { pane_id, keys: controls });
  await agent.call('send_keys_batch', {
    operations: ['\x02', long, 'Escape'].map((keys) => ({ pane_id, keys, enter: false })),
  });
  await agent.call('paste_text', { pane_id, text: '\x01\né' });
  await agent.call('paste_text', { pane_id, text: '\x01\n', bracket: false });
  const { buffer_name } = await agent.call('load_buffer', { content: controls });
  await agent.call('paste_buffer', { pane_id, buffer_name });
  await got(`\x05\r${controls}\r\x02${long}\x1b\x1b[200~\x01\ré\x1b[201~\x01\n\x1b[200~${controls}\x1b[201~`);
}

async function runsAfterCapitalE(server, agent) {
  await server.shows(/prompt>/);
  server.tmux('send-keys', '-t', '%0', 'echo ONCE | tee -a runs', 'Enter');
  await server.shows(/^ONCE\nprompt>/m);
  const { exit_status, output } = await agent.call('run_command', { pane_id: '%0', command: 'echo mine' });
  assert.deepEqual([exit_status, output], [0, ['mine']]);
  assert.equal(readFileSync(join(server.folder, 'runs'), 'utf8'), 'ONCE\n');
}

/** All of a server that the check of its input must leave as it was. */
const stateOf = (server) => [
  server.tmux('list-panes', '-a', '-F', '#{session_name} #{pane_id} #{pane_active} #{window_active}'),
  server.tmux('list-buffers'),
  server.tmux('show-options', '-g'),
  server.screen(),
];

for (const { name: release, path } of tmuxReleases()) {
  describe(`input on ${release}`, () => {
    cleansUp();

    it('arrives unchanged from every tool, also while a read-only client watches', async () => {
      const server = startTmux(path);
      const agent = await server.serve();
      await server.attach('-r');
      await sendsEveryWay(server, agent);
      await server.shows(/prompt>/);
      await agent.call('clear_pane', { pane_id: '%0' });
      assert.equal(server.screen().trim(), '');
    });

    it('runs a command, and not the last one again, when that has a capital E', async () => {
      const server = startTmux(path);
      await runsAfterCapitalE(server, await server.serve());
    });
  });
}

describe('a server that behaves like tmux 3.7', () => {
  cleansUp();
  const begin = async (how) => {
    const server = startTmux();
    const pretended = pretendTmux(server, how);
    return { server, pretended, agent: await server.serve({ program: pretended.path }) };
  };

  it('runs a command, and not the last one again, when that has a capital E', async () => {
    const { server, agent } = await begin(like37);
    await runsAfterCapitalE(server, agent);
  });

  it('would type its control keys as text, if it were taken for tmux 3.6', async () => {
    const { server, agent } = await begin({ ...like37, version: '3.6a' });
    await agent.call('run_command', { command: 'echo mine', timeout: 1 });
    await server.shows(/\^U eval /);
  });

  it('gets input unchanged from every tool, also while a read-only client watches', async () => {
    const { server, agent } = await begin({ ...like37, readOnlyClient: true });
    await sendsEveryWay(server, agent);
    await agent.call('clear_pane', { pane_id: '%0' });
  });

  it('takes text or a key in one process', async () => {
    const { server, agent, pretended } = await begin(like37);
    const { pane_id, got } = await server.recorder();
    await agent.call('list_sessions');
    const before = pretended.runs();
    for (const keys of ['\x05', 'C-e']) await agent.call('send_keys', { pane_id, keys });
    assert.equal(pretended.runs() - before, 2);
    await got('\x05\r\x05\r');
  });

  it('gives a title back with its backslashes as they were set', () => {
    const titleOn = (version, stored) => {
      const records = recordFormatOf(['pane_title', 'pane_id']);
      const values = { pane_title: stored, pane_id: '%1', version };
      return records.parse(`${records.format.replace(/#\{(\w+)\}/g, (_, name) => values[name])}\n`)[0];
    };
    fc.assert(
      fc.property(awkwardText(['\\\\']), (title) => {
        const expected = { pane_title: title, pane_id: '%1' };
        assert.deepEqual(titleOn('3.6a', title), expected);
        assert.deepEqual(titleOn('3.7c', title.replaceAll('\\', '\\\\')), expected);
      }),
    );
  });
});

describe('a server of an unknown version', () => {
  cleansUp();
  const begin = async (how) => {
    const server = startTmux();
    const pretended = pretendTmux(server, how);
    server.tmux('set-buffer', "the user's own");
    await server.shows(/prompt>/);
    return { server, pretended, ...(await server.recorder()) };
  };

  for (const how of [
    { version: 'next-3.8', pastes: 'spelled without -S' },
    { version: '3.10', pastes: 'spelled without -S' },
    { version: 'openbsd-7.4', pastes: 'raw' },
  ]) {
    it(`is checked once, with no trace, and then gets input unchanged: ${how.version}`, async () => {
      const { server, pretended, pane_id, got } = await begin(how);
      const agent = await server.serve({ program: pretended.path });
      server.tmux('set', '-w', '-t', pane_id, 'synchronize-panes', 'off');
      server.tmux('set', '-gw', 'synchronize-panes', 'on');
      const before = stateOf(server);
      await agent.call('send_keys', { pane_id, keys: controls });
      assert.deepEqual(stateOf(server), before);
      const runs = pretended.runs();
      for (const keys of ['\x01', 'C-c']) await agent.call('send_keys', { pane_id, keys, enter: false });
      assert.equal(pretended.runs() - runs, 2);
      await got(`${controls}\r\x01\x03`);
    });
  }

  for (const setting of [
    ['set-hook', '-g', 'after-new-session', 'split-window -h'],
    ['set-hook', '-g', 'after-new-session', 'new-window'],
    ['set-hook', '-g', 'after-new-session', 'rename-session renamed'],
  ]) {
    it(`passes the check, with no trace, under ${setting.join(' ')}`, async () => {
      const { server, pretended, pane_id, got } = await begin({ version: '4.0', pastes: 'raw' });
      server.tmux(...setting);
      const before = stateOf(server);
      await sendText(
        new Tmux(directRunner(server.env), pretended.path, {}, { mayExecute: true }),
        pane_id,
        'a',
      );
      await got('a');
      assert.deepEqual(stateOf(server), before);
    });
  }

  it('gets no input from any tool if the check fails, and can still be read', async () => {
    const { server, pretended, pane_id, got } = await begin({ version: 'master', pastes: 'always spelled' });
    const agent = await server.serve({ program: pretended.path });
    const { buffer_name } = await agent.call('load_buffer', { content: 'a' });
    const before = stateOf(server);
    const reason = /Nothing was sent: Termspan does not know tmux master.*arrived changed.*Update Termspan/;
    for (const [tool, args] of [
      ['send_keys', { pane_id, keys: 'a' }],
      ['send_keys', { pane_id, keys: '' }],
      ['send_keys', { pane_id, keys: 'C-c' }],
      ['paste_text', { pane_id, text: 'a' }],
      ['paste_buffer', { pane_id, buffer_name }],
      ['run_command', { pane_id: '%0', command: 'true' }],
    ]) {
      await agent.fails(tool, args, reason);
    }
    const batch = await agent.call('send_keys_batch', { operations: [{ pane_id, keys: 'a' }] });
    assert.match(batch.results[0].error, reason);
    assert.deepEqual(stateOf(server), before);
    assert.equal((await agent.call('capture_pane', { pane_id })).result, 'up');
    server.tmux('send-keys', '-t', pane_id, 'only this');
    await got('only this');
  });

  it('is checked again when another has taken its socket', async () => {
    const { server, pretended, pane_id } = await begin({ version: '4.0', pastes: 'raw' });
    const tmux = new Tmux(directRunner(server.env), pretended.path, {}, { mayExecute: true });
    await sendText(tmux, pane_id, 'a');
    const pid = Number(server.value('%0', 'pid'));
    server.tmux('kill-server');
    await waitFor('a new server', () => {
      server.start();
      return Number(server.value('%0', 'pid')) !== pid;
    });
    const again = await server.recorder();
    await sendText(tmux, again.pane_id, 'b');
    await again.got('b');
    assert.equal(tmux.checkedServers.size, 2);
  });

  it('is left as it was by a call that is cancelled during the check', async () => {
    const { server, pretended, pane_id } = await begin({ version: '4.0', pastes: 'raw' });
    const before = stateOf(server);
    const controller = new AbortController();
    const run = directRunner(server.env);
    const cancelling = async (job, signal) => {
      const ran = await run(job, signal);
      if (job.args.includes('new-session')) controller.abort();
      return ran;
    };
    const tmux = new Tmux(cancelling, pretended.path, {}, { signal: controller.signal, mayExecute: true });
    await assert.rejects(sendText(tmux, pane_id, 'a'), { name: 'AbortError' });
    assert.deepEqual(stateOf(server), before);
  });
});
