import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { cleanEnvironment } from '../../src/system/environment';
import { writeAtomically } from '../../src/system/files';
import { findProgram } from '../../src/system/programs';
import { listWindows, windowFile } from '../../src/wire/endpoints';
import { sweepWindows, writeEndpoint } from '../../src/wire/publisher';
import { runtimeFolder, socketPath } from '../../src/wire/runtime-folder';
import { afterTest, cleansUp, itOnPosix, onWindows, scratchFolder, useEnvironment } from '../support/scratch';

describe('the runtime folder', () => {
  cleansUp();

  it('depends on no TMPDIR', () => {
    const usual = runtimeFolder({}, 'linux');
    const TMPDIR = `/${'é'.repeat(100)}`;
    // os.tmpdir() would read the variable of this process.
    useEnvironment({ TMPDIR });
    assert.equal(runtimeFolder({ TMPDIR }, 'linux'), usual);
    assert.equal(runtimeFolder({ TERMSPAN_RUNTIME_DIR: '/x' }, 'linux'), '/x');
    assert.equal(
      runtimeFolder({ USERPROFILE: 'C:\\Users\\A B' }, 'win32'),
      'C:\\Users\\A B\\AppData\\Local\\termspan\\run',
    );
  });

  for (const [platform, maxBytes] of [
    ['linux', 107],
    ['darwin', 103],
  ]) {
    it(`refuses a socket path past ${maxBytes} bytes on ${platform}`, () => {
      const folder = `/${'x'.repeat(maxBytes - 8)}`;
      assert.equal(socketPath(folder, '1', '', platform).length, maxBytes);
      assert.throws(() => socketPath(`${folder}x`, '1', '', platform), /TERMSPAN_RUNTIME_DIR/);
    });
  }

  it('names a pipe on Windows', () => {
    assert.equal(socketPath('C:\\x', '12', 'ab', 'win32'), '\\\\.\\pipe\\termspan-12-ab');
  });

  itOnPosix('is refused when it is a link or open to others', () => {
    const folder = scratchFolder();
    symlinkSync(folder, join(folder, 'link'));
    assert.throws(() => listWindows(join(folder, 'link')), /symbolic link/);
    chmodSync(folder, 0o755);
    assert.throws(() => listWindows(folder), /chmod go-rwx/);
    const { getuid } = process;
    afterTest(() => {
      process.getuid = getuid;
    });
    process.getuid = () => getuid() + 1;
    assert.throws(() => listWindows(folder), /another user/);
  });

  it('loses an endpoint only when its process is gone and nothing listens', async () => {
    const folder = scratchFolder();
    const dead = 2 ** 30;
    const deadButListening = dead + 1;
    for (const pid of [process.pid, dead, deadButListening]) {
      const socket = socketPath(folder, String(pid), '');
      await writeEndpoint(windowFile(folder, pid), {
        version: 1,
        pid,
        name: '',
        folders: [],
        socket,
        token: '',
      });
    }
    writeFileSync(join(folder, '5.json'), '{"version":2}');
    const server = createServer().listen(socketPath(folder, String(deadButListening), ''));
    afterTest(() => server.close());
    await sweepWindows(folder);
    assert.deepEqual(
      listWindows(folder)
        .map(({ pid }) => pid)
        .sort((a, b) => a - b),
      [process.pid, deadButListening],
    );
    assert.ok(existsSync(join(folder, '5.json')));
  });

  it('keeps no draft of a write that failed', async () => {
    const folder = scratchFolder();
    mkdirSync(join(folder, 'taken'));
    await assert.rejects(writeAtomically(join(folder, 'taken'), 'x'));
    assert.deepEqual(readdirSync(folder), ['taken']);
  });
});

describe('spawning', () => {
  cleansUp();

  it("keeps the editor's variables from what it starts", () => {
    assert.deepEqual(cleanEnvironment({ ELECTRON_RUN_AS_NODE: '1', VSCODE_PID: '1', HOME: '/h' }), {
      HOME: '/h',
    });
  });

  it('finds only programs that can run, and never in a relative folder', () => {
    const folder = scratchFolder();
    const yes = join(folder, onWindows ? 'yes.cmd' : 'yes');
    writeFileSync(yes, '', { mode: 0o755 });
    writeFileSync(join(folder, 'exact.ps1'), '', { mode: 0o755 });
    writeFileSync(join(folder, onWindows ? 'no.js' : 'no'), '', { mode: 0o644 });
    // npm puts a script for Git Bash beside each .cmd file.
    if (onWindows) writeFileSync(join(folder, 'yes'), '');
    assert.equal(findProgram('exact.ps1', folder), join(folder, 'exact.ps1'));
    assert.equal(findProgram('yes', folder), yes);
    assert.equal(findProgram('no', folder), undefined);
    const before = process.cwd();
    process.chdir(folder);
    try {
      assert.equal(findProgram('yes', '.'), undefined);
    } finally {
      process.chdir(before);
    }
  });
});
