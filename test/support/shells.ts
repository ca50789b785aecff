// The shells that commands are tested in, and the commands that must be right in each.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { ensureFromConda, ensurePowerShell } from '../../scripts/programs';
import { findProgram } from '../../src/system/programs';
import { quote } from '../../src/system/shells';
import { awkwardText, scratchFolder } from './scratch';

const posix = {
  defines: 'alias greet=\'echo hello\'; wave() { echo "wave $1"; }',
  exports: (name, value) => `export ${name}=${value}`,
  prints: (name) => `echo "[$${name}]"`,
  asks: 'printf "Name? "; read name; echo "got $name"',
};
const fish = {
  syntax: 'fish',
  startUp: '.config/fish/config.fish',
  defines: "if status is-interactive; alias greet 'echo hello'; function wave; echo wave $argv; end; end",
  exports: (name, value) => `set -gx ${name} ${value}`,
  prints: posix.prints,
  asks: 'read -P "Name? " name; echo "got $name"',
  question: "read -n1 -P 'Update? [Y/n] ' answer; and echo $answer > ~/answered",
};

/** `path` installs the shell if need be. `startUp` is its start-up file, and the rest are lines in its language. */
export const shells = {
  bash: {
    ...posix,
    syntax: 'bash',
    path: () => findProgram('bash'),
    startUp: '.bashrc',
    question: "read -n1 -p 'Update? [Y/n] ' answer && echo $answer > ~/answered",
  },
  zsh: {
    ...posix,
    syntax: 'zsh',
    path: () => findProgram('zsh'),
    startUp: '.zshrc',
    question: "read -k1 'answer?Update? [Y/n] ' && echo $answer > ~/answered",
  },
  sh: {
    ...posix,
    syntax: 'sh',
    path: () => findProgram('sh'),
    startUp: '.shrc',
    question: "printf 'Update? [Y/n] '; read answer && echo $answer > ~/answered",
  },
  'fish 3': { ...fish, path: () => findProgram('fish') },
  'fish 4': { ...fish, path: () => ensureFromConda('fish') },
  PowerShell: {
    syntax: 'powershell',
    path: ensurePowerShell,
    startUp: '.config/powershell/profile.ps1',
    defines: 'function hello { "hello" }; Set-Alias greet hello; function wave { "wave $args" }',
    exports: (name, value) => `$env:${name} = '${value}'`,
    prints: (name) => `"[$env:${name}]"`,
    asks: '$name = Read-Host "Name?"; "got $name"',
    question: "Read-Host 'Update? [Y/n]' > ~/answered",
  },
};

export function writeStartUp(home, { startUp, syntax }, text) {
  // Without these, a first fish takes a core for a minute to read all the manual pages.
  for (const folder of syntax === 'fish' ? ['.local/share', '.cache'] : [])
    mkdirSync(join(home, folder, 'fish/generated_completions'), { recursive: true });
  mkdirSync(dirname(join(home, startUp)), { recursive: true });
  writeFileSync(join(home, startUp), `${text}\n`);
}

const numbers = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => String(from + at));
const anyFailure = (code) => code > 0;

/** Rows of a command, its exit code and its output. A function or a pattern stands for any that it accepts. */
export function commandsFor({ syntax }) {
  const own = {
    powershell: [
      ['"one"\nGet-Item /no/such', 1, /^one\n.*Cannot find path/s],
      ['sh -c "exit 5"\n"fine"', 0, 'fine'],
      ['throw "thrown"', 1, 'thrown'],
      ['[pscustomobject]@{ Name = 1 }', 0, /Name\n----\n +1/],
      ['$ErrorActionPreference = "Stop"; Get-Item /no/such; "not this"', 1, /^Cannot find path[^\n]*$/],
    ],
    fish: [],
  }[syntax] ?? [
    ['set -e; echo one', 0, 'one'],
    ['false; echo reached; false', 1, 'reached'],
    ['set -e; false; echo reached', 1, ''],
    ['set -x; true', 0, /^\+[^\n]*true$/],
    ['set -u', 0, ''],
    [`cat <<'EOF' | wc -l | tr -d ' '\n${'a line of $some length, "quoted"\n'.repeat(500)}EOF`, 0, '500'],
    ['trap "echo bye" EXIT; echo hi', 0, 'hi\nbye'],
    ['sleep 20 &', 0, ''],
  ];
  return [
    ['echo hello', 0, 'hello'],
    ['greet', 0, 'hello'],
    ['wave you', 0, 'wave you'],
    ['echo one\necho "two! é" # a comment\nsh -c "exit 42"', 42, 'one\ntwo! é'],
    ['exit 3', 3, ''],
    ['echo "unclosed', anyFailure, /./],
    ['no-such-program', anyFailure, /no-such-program/],
    ['printf 200', 0, '200'],
    ["printf 'a  \\n\\nb\\n\\n'", 0, 'a  \n\nb\n'],
    ["seq -s '\t' 1001 1030", 0, numbers(1001, 1030).join('\t')],
    [`echo ${'x'.repeat(9_000)}`, 0, 'x'.repeat(9_000)],
    ["printf 'a\\tb\\n10%%\\r100%%\\n'", 0, 'a\tb\n100%'],
    ["sh -c 'test -t 0 -a -t 1 -a -t 2'", 0, ''],
    ...own,
    ['seq 1 500', 0, numbers(1, 500).join('\n')],
  ];
}

/** `run` gives `{ code, output }`. */
export async function checkCommands(run, rows) {
  const fits = (wanted, got) =>
    wanted instanceof RegExp ? wanted.test(got) : typeof wanted === 'function' ? wanted(got) : wanted === got;
  for (const [command, code, output] of rows) {
    const result = await run(command);
    assert.ok(
      fits(code, result.code) && fits(output, result.output),
      `${command.slice(0, 80)} gave ${JSON.stringify(result).slice(0, 600)}`,
    );
  }
}

/** Any text but NUL, with much that shells and terminals treat specially. */
export const anyText = fc.oneof(
  awkwardText(['\n', '\t', '\r', '\x03', '\x15', '\x1b', '\x7f', '’', '“'], { minLength: 1, maxLength: 40 }),
  fc.string({ unit: 'binary', minLength: 1 }).filter((text) => !text.includes('\0')),
);

/** Random text arrives as an argument, and random output comes back with its code. */
export async function checkRandomCommands(run, { syntax }, rounds) {
  const folder = scratchFolder();
  const word = (text) => quote(syntax, text);
  const printed = awkwardText(['\n', '\t', '  ', 'x'.repeat(70)], { maxLength: 60 });
  for (const [argument, output, code] of fc.sample(fc.tuple(anyText, printed, fc.nat(255)), rounds)) {
    writeFileSync(join(folder, 'output'), output);
    const script = 'printf %s "$1" > "$0/argument"; cat "$0/output"; exit $2';
    const result = await run(['sh', '-c', word(script), word(folder), word(argument), code].join(' '));
    const arrived = String(execFileSync('cat', [join(folder, 'argument')]));
    assert.deepEqual([arrived, result.output, result.code], [argument, output.replace(/\n$/, ''), code]);
  }
}

/** A repository whose own configuration names a pager and an editor. */
export function repositoryOf(commits) {
  const folder = scratchFolder();
  const git = (...args) => execFileSync('git', args, { cwd: folder, env: { PATH: process.env.PATH } });
  git('init', '-q');
  const settings = {
    'user.name': 't',
    'user.email': 't@example.com',
    'core.pager': 'less',
    'core.editor': 'vim',
  };
  for (const setting of Object.entries(settings)) git('config', ...setting);
  for (let n = 0; n < commits; n++) git('commit', '-q', '--allow-empty', '-m', `commit ${n}`);
  return folder;
}
