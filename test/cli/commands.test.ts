import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { commands } from '../../src/cli/commands';
import { flagsOf, publicCommands } from '../../src/cli/declaration';
import { flags } from '../../src/cli/flags';
import { helpOn } from '../../src/cli/help-text';
import { parseArguments } from '../../src/cli/parse';
import { awkwardText, cleansUp, cli } from '../support/scratch';
import { scratchShell } from '../support/shell';

const parse = (line) => {
  const [name, ...args] = line.split(' ');
  const { flags: given, words, serverCommand } = parseArguments(name, commands[name], args);
  return [{ ...given }, words, serverCommand];
};

describe('the commands', () => {
  cleansUp();

  it('take each flag that their help lists, with any value, and no other flag', () => {
    const pair = fc.tuple(
      fc.constantFrom(...publicCommands(commands)),
      fc.constantFrom(...Object.entries(flags)),
    );
    fc.assert(
      fc.property(
        pair,
        awkwardText(),
        ([[name, command], [flag, { value, choices, isRepeatable }]], text) => {
          fc.pre(!command.isLenient);
          const words = (command.words ?? []).filter((word) => !word.isOptional).map(() => 'word');
          const given = choices?.[0] ?? text;
          const read = () =>
            parseArguments(name, command, [...words, value ? `--${flag}=${given}` : `--${flag}`]);
          const isListed = new RegExp(`^  --${flag} `, 'm').test(helpOn(name, command));
          if (!isListed)
            return assert.throws(read, { exitStatus: 2, message: new RegExp(`takes no --${flag}\\.`) });
          assert.deepEqual(
            [read().flags[flag], read().words],
            [!value || (isRepeatable ? [given] : given), words],
          );
        },
      ),
      { numRuns: 2_000 },
    );
  });

  it('leave no flag unused', () => {
    const used = new Set(
      Object.values(commands).flatMap((command) => flagsOf(command).map(({ name }) => name)),
    );
    assert.deepEqual([...used].sort(), Object.keys(flags).sort());
  });

  for (const [line, ...expected] of [
    ['mcp --lean', { lean: true }, [], []],
    ['mcp --window --lean', { window: '', lean: true }, [], []],
    ['mcp --window one', { window: 'one' }, [], []],
    ['title -- --window -x', {}, ['--window', '-x'], []],
    ['tools/call x - --server -- node --task', {}, ['x', '-'], ['node', '--task']],
    ['hook claude --wait --later more', { wait: true, later: true }, ['claude', 'more'], []],
    ['hook', {}, [], []],
  ]) {
    it(`read "${line}"`, () => assert.deepEqual(parse(line), expected));
  }

  for (const [line, message] of [
    ['completion/complete prompt', /Give the ARGUMENT/],
    ['open a b', /Unexpected argument 'b'/],
    ['tools/list --format yaml', /--format is text or json/],
    ['tools/list --timeout', /argument missing/],
    ['doctor --nonsense', /Unknown option '--nonsense'\. See "termspan doctor --help"/],
  ]) {
    it(`refuse "${line}"`, () => assert.throws(() => parse(line), { exitStatus: 2, message }));
  }

  it('are described, with examples, however help is asked for', async () => {
    const shell = scratchShell();
    for (const line of [
      'tools/call --help',
      'help tools/call',
      '-h tools/call',
      'tools/call --format json -h',
    ])
      assert.match(await shell.ok(line), /^Usage: termspan tools\/call TOOL[^]*Examples:\n {2}termspan/);
    const overview = await shell.ok('--help');
    assert.match(overview, /daemon\/stop/);
    assert.doesNotMatch(overview, /daemon\/run/);
    assert.match(await shell.ok('help tools'), /^ {2}kill_pane +\[teardown\]/m);
    assert.match(await shell.ok('--version'), /^\d+\.\d+\.\d+$/);
    await shell.fails(2, /no command "constructor"/, 'constructor');
  });

  for (const [typed, offered] of [
    ['connect --rel', '--relogin'],
    ['connect --era mo', 'modern'],
    ['completions fi', 'fish'],
  ]) {
    it(`complete "${typed}" in bash, zsh and fish`, () => {
      const { env } = scratchShell();
      const words = typed.split(' ');
      const scripts = {
        bash: `eval "$($T completions bash)"; COMP_WORDS=(termspan ${typed}); COMP_CWORD=${words.length}; _termspan; echo $COMPREPLY`,
        zsh: `compdef() { }; compadd() { echo $@ }; eval "$($T completions zsh)"; words=(termspan ${typed}); CURRENT=${words.length + 1} PREFIX=${words.at(-1)}; _termspan`,
        fish: `function termspan; end; $T completions fish | source; complete -C "termspan ${typed}"`,
      };
      for (const [name, script] of Object.entries(scripts)) {
        const { stdout } = spawnSync(name, ['-c', script], { env: { ...env, T: cli } });
        assert.ok(String(stdout).split(/\s/).includes(offered), `${name}: ${stdout}`);
      }
    });
  }
});
