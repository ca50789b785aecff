import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromCondaForge } from '../../scripts/programs';
import { findProgram } from '../../src/system/programs';
import { connectCli } from './clients';
import { afterTest, scratchFolder, waitFor } from './scratch';

/** The system's tmux and, on Linux, the oldest and newest that are supported. In CI, one that is missing fails. */
export function tmuxReleases() {
  const others = (process.platform === 'linux' ? ['3.2a', '3.6a'] : []).map((version) =>
    fromCondaForge('tmux', version),
  );
  if (process.env.CI && others.includes(undefined))
    throw new Error('tmux 3.2a and 3.6a come from conda-forge: install micromamba.');
  return [findProgram('tmux'), ...others]
    .filter(Boolean)
    .map((path) => ({ path, name: String(execFileSync(path, ['-V'])).trim() }));
}

/** A tmux server on a private socket, configured as few users' are, with one session "main" that runs `shell`. */
export function startTmux(
  path = findProgram('tmux'),
  { shell = 'bash --norc', locale = 'C.UTF-8', sockets } = {},
) {
  const folder = scratchFolder();
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    TMUX_TMPDIR: sockets ?? folder,
    LC_ALL: locale,
    SHELL: '/bin/sh',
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
  const tmux = (...args) =>
    String(execFileSync(path, ['-u', ...args], { env, cwd: folder, stdio: 'pipe' })).replace(/\n$/, '');
  const start = () => tmux('new-session', '-d', '-s', 'main', '-x', '100', '-y', '30');
  afterTest(() => spawnSync(path, ['kill-server'], { env }));
  start();
  let looks = 0;
  const screen = (pane = '%0') => tmux('capture-pane', '-p', '-J', '-t', pane).replace(/ +$/gm, '');
  const value = (target, name) => tmux('display', '-p', '-t', target, `#{${name}}`);
  return {
    ...{ folder, env, tmux, start, screen, value },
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
    serve: ({ args = [], env: more = {}, ...options } = {}) =>
      connectCli(
        ['serve', '--tmux', path, ...args],
        { ...env, TERMSPAN_TOOLSETS: 'inspect,manage,execute,teardown', ...more },
        { cwd: folder, ...options },
      ),
  };
}
