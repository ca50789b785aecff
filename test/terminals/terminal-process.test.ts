import assert from 'node:assert/strict';
import { terminalProcess, wslRefusal } from '../../src/terminals/terminal-process';
import { fakeClock } from '../support/clock';

describe("a terminal's process", () => {
  const becoming = (...stages) => ({ get: async () => (stages.length > 1 ? stages.shift() : stages[0]) });

  it("is the shell, not the editor's fork or macOS's spawn-helper before it", async () => {
    const table = becoming({ name: 'Code Helper', forked: true }, { name: 'spawn-helper' }, { name: 'zsh' });
    assert.equal((await terminalProcess(table, 1, fakeClock())).name, 'zsh');
  });

  it('is not known while it is still spawn-helper', async () => {
    await assert.rejects(
      terminalProcess(becoming({ name: 'spawn-helper' }), 1, fakeClock()),
      /still starting/,
    );
  });

  for (const [path, refused] of [
    ['C:\\Windows\\System32\\wsl.exe', true],
    ['C:\\WINDOWS\\System32\\bash.exe', true],
    ['C:\\Users\\A\\AppData\\Local\\Microsoft\\WindowsApps\\ubuntu2404.exe', true],
    ['C:\\Program Files\\Git\\bin\\bash.exe', false],
    ['/bin/bash', false],
  ]) {
    it(`is ${refused ? '' : 'not '}refused as WSL when it is ${path}`, () => {
      const refusal = wslRefusal({ name: path.split(/[\\/]/).pop(), argv: [path] });
      assert.equal(/Reopen Folder in WSL/.test(refusal), refused);
    });
  }
});
