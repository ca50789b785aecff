import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { assertPassable, commandLine, quote, shellOf } from '../../src/system/shells';
import { awkwardText, cleansUp, scratchFolder } from '../support/scratch';

const bareEnvironment = () => ({
  PATH: process.env.PATH,
  HOME: scratchFolder(),
  LANG: 'C.UTF-8',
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
