import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { waitFor } from '../scripts/wait';
import { paneFields } from '../src/tmux/objects';
import { cli } from '../test/support/scratch';
import { race, report, residentMiB, startUp, talkTo } from './measure';

export async function benchTmux({ editor }, { tmux: peerCommand }) {
  const { home, env: scratch } = editor.profile;
  const { TMUX_TMPDIR, TERMSPAN_RUNTIME_DIR } = scratch;
  const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', TMUX_TMPDIR, TERMSPAN_RUNTIME_DIR };
  const tmux = (...args) => String(execFileSync('tmux', args, { env }));
  const shell = 'seq -f "line %g of a build log, with some more words" 40; exec bash --norc';
  const grow = async (from, to) => {
    for (let n = from; n < to; n++)
      tmux(...(n ? ['new-window'] : ['new-session', '-x', '120', '-y', '40']), '-d', shell);
    await waitFor('the shells', () => /bash-/.test(tmux('capture-pane', '-p', '-t', `%${to - 1}`)));
  };
  const commands = {
    ours: [process.execPath, cli, 'serve'],
    ...(peerCommand && { peer: ['/bin/sh', '-c', `exec ${peerCommand}`] }),
  };
  const each = (servers, job) =>
    Object.fromEntries(Object.entries(servers).map(([name, one]) => [name, () => job(one)]));
  const beat = (what, times, faster) =>
    times.peer && report(what, times.ours, 'ms', { against: 'peer', base: times.peer, faster });
  await grow(0, 50);
  try {
    const starts = await race(
      7,
      each(commands, (command) => startUp(command, env)),
    );
    if (starts.peer) beat('`serve`, start to `tools/list`', starts, 5);
    else report('`serve`, start to `tools/list`', starts.ours, 'ms');

    const servers = Object.fromEntries(
      Object.entries(commands).map(([name, command]) => [name, talkTo(command, env)]),
    );
    await Promise.all(Object.values(servers).map((server) => server.list()));

    const calls = {
      List: ['list_panes', {}],
      Capture: ['capture_pane', { pane_id: '%7' }],
      'Send keys': ['send_keys', { pane_id: '%8', keys: ':' }],
      'Regex search': ['search_panes', { pattern: 'err(or)? \\d+', regex: true }],
    };
    for (const server of Object.values(servers))
      for (let n = 0; n < 100; n++) await server.call(...Object.values(calls)[n < 99 ? n % 3 : 3]);
    const memory = servers.peer
      ? { against: 'peer', base: residentMiB(servers.peer.child.pid), most: 1 }
      : { most: 87 };
    report('`serve` memory after 100 calls', residentMiB(servers.ours.child.pid), 'MiB', memory);

    const floor = talkTo([process.execPath, join(__dirname, 'floor.cjs')], env);
    const viaEditor = talkTo([join(home, '.termspan/bin/termspan'), 'mcp', '--window=project'], env);
    await viaEditor.list();
    const floors = {
      List: ['list-panes', '-a', '-F', paneFields.map((field) => `#{${field}}`).join('\t')],
      Capture: ['capture-pane', '-p', '-t', '%7'],
      'Send keys': ['send-keys', '-t', '%8', ':', 'Enter'],
      'Regex search': Array.from({ length: 50 }, (_, n) => [
        'capture-pane',
        '-pJt',
        `%${n}`,
        ';',
        'display',
        '-p',
        'x',
        ';',
      ]).flat(),
    };
    const small = {};
    for (const [what, call] of Object.entries(calls)) {
      const search = what === 'Regex search';
      const bare = async () => (await floor.request('spawn', { args: floors[what] })).ms;
      // What follows a server pays for the work that it left to tmux, so the peer runs apart.
      const times = await race(200, {
        floor: bare,
        ...each({ ours: servers.ours, viaEditor }, (server) => server.call(...call)),
      });
      if (servers.peer)
        Object.assign(times, await race(search ? 5 : 40, { peer: () => servers.peer.call(...call) }));
      report(`${what}, 50 panes`, times.ours, 'ms', {
        against: 'floor',
        base: times.floor,
        most: search ? 2 : 1.6,
      });
      beat(`${what}, 50 panes`, times, search ? 30 : 3);
      report(`${what}, extra through the editor`, times.viaEditor - times.ours, 'ms', { most: 2 });
      small[what] = times.ours;
    }
    const runs = await race(
      40,
      each(servers, (server) => server.call('run_command', { pane_id: '%9', command: 'true' })),
    );
    if (!beat('`run_command` of `true`', runs, 2) && !runs.peer)
      report('`run_command` of `true`', runs.ours, 'ms');

    await grow(50, 500);
    for (const what of ['List', 'Regex search']) {
      const { ours } = await race(15, { ours: () => servers.ours.call(...calls[what]) });
      report(`${what}, 500 panes`, ours, 'ms', { against: '50 panes', base: small[what], most: 12 });
    }
    await Promise.all([...Object.values(servers), floor, viaEditor].map((server) => server.close()));
  } finally {
    tmux('kill-server');
  }
}
