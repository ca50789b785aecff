import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { ensureAgents, fromCondaForge, otherTmuxReleases } from '../../scripts/programs';
import { findProgram } from '../../src/system/programs';
import { quietPowerShell } from './agents';
import { connectCli } from './clients';
import { afterTest, scratchFolder, waitFor } from './scratch';

// An older client cannot talk to a newer server, so a bare "tmux" in a test must be the named one too.
const named = process.env.TERMSPAN_TEST_TMUX && resolve(process.env.TERMSPAN_TEST_TMUX);
if (named) {
  process.env.PATH = `${dirname(named)}${delimiter}${process.env.PATH}`;
  if (findProgram('tmux') !== named)
    throw new Error(`TERMSPAN_TEST_TMUX must be the path of a program called tmux, and ${named} is not.`);
}

/**
 * The tmux that TERMSPAN_TEST_TMUX names. Without it, the system's and, on Linux, the oldest and newest that
 * conda-forge has of those that are supported. In CI, one that is missing fails.
 */
export function tmuxReleases() {
  const alone = named || process.platform !== 'linux';
  const others = (alone ? [] : otherTmuxReleases).map((version) => fromCondaForge('tmux', version));
  if (process.env.CI && others.includes(undefined))
    throw new Error('tmux 3.2a and 3.6a come from conda-forge: install micromamba.');
  return [findProgram('tmux'), ...others]
    .filter(Boolean)
    .map((path) => ({ path, name: String(execFileSync(path, ['-V'])).trim() }));
}

/** A tmux server on a private socket, configured as few users' are, with one session "main" that runs `shell`. */
export function startTmux(
  path = findProgram('tmux'),
  { shell = 'bash --norc', locale = 'C.UTF-8', sockets, prepare } = {},
) {
  const folder = scratchFolder();
  const env = {
    PATH: [join(folder, 'bin'), process.env.PATH].join(delimiter),
    HOME: folder,
    TMUX_TMPDIR: sockets ?? folder,
    LC_ALL: locale,
    SHELL: '/bin/sh',
    TERMSPAN_RUNTIME_DIR: join(folder, 'run'),
    ...quietPowerShell,
    PS1: 'prompt> ',
  };
  const settings = [
    'prefix C-a',
    'base-index 1',
    'pane-base-index 1',
    'remain-on-exit on',
    `default-command "exec ${shell}"`,
  ];
  writeFileSync(join(folder, '.tmux.conf'), settings.map((setting) => `set -g ${setting}\n`).join(''));
  writeFileSync(join(folder, '.zshrc'), '');
  prepare?.(folder);
  const tmux = (...args) =>
    String(execFileSync(path, ['-u', ...args], { env, cwd: folder, stdio: 'pipe' })).replace(/\n$/, '');
  const start = () => tmux('new-session', '-d', '-s', 'main', '-x', '100', '-y', '30');
  afterTest(() => spawnSync(path, ['kill-server'], { env }));
  start();
  let looks = 0;
  const screen = (pane = '%0') => tmux('capture-pane', '-p', '-J', '-t', pane).replace(/ +$/gm, '');
  const value = (target, name) => tmux('display', '-p', '-t', target, `#{${name}}`);
  let recorders = 0;
  return {
    ...{ path, folder, env, tmux, start, screen, value },
    socket: value('%0', 'socket_path'),
    panes: () =>
      String(spawnSync(path, ['list-panes', '-a', '-F', '#{pane_id}'], { env }).stdout)
        .split('\n')
        .filter(Boolean),
    shows: (pattern, pane = '%0') => waitFor(`${pattern} in ${pane}`, () => pattern.test(screen(pane))),
    /** A new pane that runs this command, once it has said "up". */
    async running(command) {
      const pane = tmux('new-window', '-d', '-P', '-F', '#{pane_id}', command);
      await waitFor('the program', () => screen(pane).includes('up'));
      return pane;
    },
    /** A new pane whose program writes all that it receives to a file. */
    async recorder(setUp = 'stty raw -echo') {
      const file = join(folder, `received-${recorders++}`);
      const pane_id = await this.running(`${setUp}; : > ${file}; echo up; exec cat >> ${file}`);
      const got = (expected) =>
        waitFor('the text', () => (assert.equal(readFileSync(file, 'utf8'), expected), true), 5_000);
      return { pane_id, got };
    },
    /** Attaches a client, in a pane of a second server, and gives that server. */
    async attach(flags = '') {
      const outer = startTmux(path, { shell: `env -u TMUX ${path} -S ${this.socket} attach ${flags}` });
      await waitFor('the client', () => tmux('list-clients'));
      return outer;
    },
    /** A shell command that ends once tmux has next captured a pane, as a wait does when it begins. */
    afterLook() {
      const channel = `look-${looks++}`;
      tmux(
        'set-hook',
        '-g',
        'after-capture-pane',
        `set-hook -gu after-capture-pane ; wait-for -S ${channel}`,
      );
      return `${path} wait-for ${channel}`;
    },
    /** A client of "termspan serve" whose default server is this one. */
    async serve({ program = path, args = [], env: more = {}, ...options } = {}) {
      const agent = await connectCli(
        ['serve', '--tmux', program, ...args],
        { ...env, TERMSPAN_TOOLSETS: 'inspect,manage,execute,teardown', ...more },
        { cwd: folder, ...options },
      );
      // A client that has listed the tools checks each result against its output schema.
      await agent.tools();
      return agent;
    },
  };
}

/** A socket for a server that a terminal starts with `command`, and so gives its own environment. */
export function privateTmux() {
  const socket = join(scratchFolder(), 'tmux');
  const env = { PATH: [...ensureAgents(), process.env.PATH].join(delimiter) };
  const tmux = (...args) => String(execFileSync('tmux', ['-S', socket, ...args], { env, stdio: 'pipe' }));
  afterTest(() => tmux('kill-server'));
  return { tmux, command: `tmux -S ${socket} -f /dev/null` };
}
