import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { ensurePowerShell } from '../../scripts/programs';
import { lineFor } from '../../src/terminals/running/command-line';
import { assertPassable, commandLine, quote, shellOf } from '../../src/system/shells';
import { typeableLine } from '../../src/system/typed-line';
import { quietPowerShell } from '../support/agents';
import { awkwardText, cleansUp, scratchFolder } from '../support/scratch';

const bareEnvironment = (more = {}) => ({
  PATH: process.env.PATH,
  HOME: scratchFolder(),
  LANG: 'C.UTF-8',
  ...more,
});

describe('shell quoting', () => {
  cleansUp();

  for (const shell of ['bash', 'zsh', 'fish', 'sh']) {
    it(`passes any words through ${shell} unchanged`, () => {
      const words = fc.sample(awkwardText(['\n', '\t', '\x1b', '\x7f']), 300);
      const env = bareEnvironment();
      const output = execFileSync(shell, ['-c', commandLine(shell, ['printf', '%s\\0', ...words])], { env });
      assert.deepEqual(String(output).split('\0').slice(0, -1), words);
    });
  }

  for (const shell of ['bash', 'zsh', 'fish', 'sh', 'powershell']) {
    it(`gets a line longer than macOS's tty takes to ${shell} whole, and leaves no file`, () => {
      const text = `it's "${'é'.repeat(600)}"`;
      const typed = typeableLine(shell, commandLine(shell, ['printf', '%s', text]), 1_023);
      const env = bareEnvironment(quietPowerShell);
      const output = execFileSync(shell === 'powershell' ? ensurePowerShell() : shell, ['-c', typed], {
        env,
      });
      assert.ok(typed.length < 200);
      assert.deepEqual([String(output), existsSync(/\/.*line-\w+/.exec(typed)[0])], [text, false]);
      assert.equal(typeableLine(shell, 'short', 1_023), 'short');
    });
  }

  it('refuses a double quote in Windows PowerShell 5.1 alone', () => {
    assert.throws(() => assertPassable('C:\\Windows\\powershell.exe', ['say "hi"']), /PowerShell 7/);
    assertPassable('C:\\Windows\\powershell.exe', ["it's"]);
    assertPassable('C:\\PowerShell\\7\\pwsh.exe', ['say "hi"']);
  });

  for (const [shell, word, typed] of [
    ['powershell', "it's $x ‘y’", "'it''s $x ‘‘y’’'"],
    ['powershell', 'a\n$b"', '"a$([char]0x0a)`$b`""'],
    ['cmd', 'C:\\A B\\', '"C:\\A B\\\\"'],
    ['cmd', '"a" & %PATH%', '"""a"" & "^%"PATH"^%""'],
  ]) {
    it(`types ${JSON.stringify(word)} into ${shell}`, () => assert.equal(quote(shell, word), typed));
  }

  it('refuses what a shell cannot pass on', () => {
    assert.throws(() => quote('cmd', 'a\nb'), /PowerShell/);
    assert.throws(() => quote('bash', 'a\0b'), /NUL/);
  });

  it('knows a shell by any form of its name', () => {
    assert.deepEqual(['-zsh', '/bin/dash', 'C:\\x\\PWSH.EXE', 'vim'].map(shellOf), [
      'zsh',
      'sh',
      'powershell',
      undefined,
    ]);
  });
});

describe("an agent's command line", () => {
  cleansUp();

  it('runs several lines as one command in a folder, in PowerShell', () => {
    const env = bareEnvironment(quietPowerShell);
    const cwd = join(env.HOME, "it's [a] folder");
    mkdirSync(cwd);
    const line = lineFor('powershell', '$word = "é"\n"$word $PWD"', cwd);
    assert.doesNotMatch(line, /\n/);
    assert.equal(String(execFileSync(ensurePowerShell(), ['-c', line], { env })), `é ${cwd}\n`);
  });

  it('changes the drive with the folder, in cmd', () =>
    assert.equal(lineFor('cmd', 'dir', 'D:\\A B'), 'cd /d "D:\\A B" && dir'));

  for (const shell of ['bash', 'zsh', 'fish', 'sh']) {
    it(`runs any text as one command in any folder, in ${shell}`, () => {
      const env = bareEnvironment();
      const cwd = join(env.HOME, "it's $(a) folder");
      mkdirSync(cwd);
      const texts = fc.sample(awkwardText(['\n']), 100);
      const lines = texts.map((text) =>
        lineFor(shell, `${commandLine(shell, ['printf', '%s\\0', text])} # comment`),
      );
      const script = [...lines, lineFor(shell, 'pwd', cwd)].join('; ');
      assert.deepEqual(String(execFileSync(shell, ['-c', script], { env })).split('\0'), [
        ...texts,
        `${cwd}\n`,
      ]);
    });
  }
});
