import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './scratch';

/**
 * A program that stands before a real tmux, so that its server seems to be of another version, which no
 * package registry need have. The program's own "-V" stays the real one's, as after an upgrade.
 *
 * `pastes` is how paste-buffer behaves:
 * - "raw": like tmux 3.6, it changes nothing and has no -S.
 * - "spelled without -S": like tmux 3.7, it spells out control characters unless it gets -S.
 * - "always spelled": no flag helps.
 *
 * With `readOnlyClient`, send-keys is refused unless it names a client, as by tmux 3.7 while one watches.
 */
export function pretendTmux(server, { version, pastes, readOnlyClient = false }) {
  const folder = scratchFolder();
  const [path, log] = [join(folder, 'tmux'), join(folder, 'log')];
  const commands = String(execFileSync(server.path, ['list-commands', 'paste-buffer'], { env: server.env }));
  const raw = /\[-\w*S/.test(commands) ? 'pasteb -S' : 'pasteb';
  const spell = join(folder, 'spell');
  const real = `${server.path} -S ${server.socket}`;
  const script = (file, lines) => writeFileSync(file, `#!/bin/sh\n${lines.join('\n')}\n`, { mode: 0o700 });
  // tmux 3.7 leaves a carriage return as it is, and cat -v does not.
  script(spell, [
    `${real} show-buffer -b $1 | cat -v | sed "s/\\^M/$(printf '\\r')/g" >${folder}/$1`,
    `${real} load-buffer -b $1 ${folder}/$1`,
  ]);
  const spelled = `run-shell "${spell} \\2" ; ${raw} \\1`;
  const [withS, plain] = {
    raw: ['pasteb -Z \\1', `${raw} \\1`],
    'spelled without -S': [`${raw} \\1`, spelled],
    'always spelled': [spelled, spelled],
  }[pastes];
  const buffer = '(-d -[pr] -b ([a-z0-9-]+))';
  writeFileSync(
    join(folder, 'edits'),
    [
      `s|#\\{version\\}|#{l:${version}}|g`,
      `s|paste-buffer -S ${buffer}|${withS}|g`,
      `s|paste-buffer ${buffer}|${plain}|g`,
      's|^send-keys -c no-client|send-keys|',
      '',
    ].join('\n'),
  );
  script(path, [
    `echo >>${log}`,
    ...(readOnlyClient
      ? [
          'case "$*" in *"-c no-client"*) ;; *send-keys*) echo "client is read-only" >&2; exit 1;; esac',
          // tmux before 3.4 has no -c.
          'for word; do shift; case $word in -c | no-client) ;; *) set -- "$@" "$word";; esac; done',
        ]
      : []),
    'for word; do',
    '  shift',
    '  case $word in *"#{version}"* | *paste-buffer* | *no-client*)',
    `    word=$(printf '%s\\n' "$word" | sed -E -f ${folder}/edits);;`,
    '  esac',
    '  set -- "$@" "$word"',
    'done',
    `exec ${server.path} "$@"`,
  ]);
  return {
    path,
    /** How many times it has been started. */
    runs: () => (existsSync(log) ? readFileSync(log, 'utf8').length : 0),
  };
}
