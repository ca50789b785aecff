import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { tabText, withoutIcons, withoutLinks } from '../../src/base/editor-text';
import { Home } from '../../src/install/home';
import { install } from '../../src/install/install';
import { cmdLauncher, gitBashLauncher } from '../../src/install/launcher-script';
import { awkwardText, cleansUp, itOnPosix, scratchFolder } from '../support/scratch';

describe('the launcher', () => {
  cleansUp();
  let home;
  beforeEach(() => {
    home = new Home(join(scratchFolder(), "it's my $HOME é"));
  });
  const launch = (...args) => {
    const { command, args: first } = home.launcher;
    const env = { PATH: '/nowhere', USERPROFILE: home.user };
    return String(execFileSync(command, [...first, ...args], { env })).trim();
  };
  async function installRelease(release, runtime = process.execPath) {
    const dist = join(scratchFolder(), 'dist');
    mkdirSync(dist);
    for (const name of ['build-id', 'opencode-plugin.mjs', 'pi-plugin.mjs'])
      writeFileSync(join(dist, name), 'b');
    writeFileSync(join(dist, 'termspan.js'), `console.log('${release}', ...process.argv.slice(2))`);
    await install(home, { dist, release, runtime });
    rmSync(dist, { recursive: true });
  }

  it('runs with no Node on PATH, from an awkward home, after the extension is gone', async () => {
    await installRelease('1.0.0');
    assert.equal(launch('a b', '$x'), '1.0.0 a b $x');
  });

  it('is upgraded, never downgraded, and keeps three copies', async () => {
    for (const release of ['0.7.0', '0.8.0', '0.9.0', '0.10.0', '0.9.5']) await installRelease(release);
    assert.equal(launch(), '0.10.0');
    assert.equal(readdirSync(join(home.root, 'versions')).length, 3);
  });

  it('goes from a pre-release to its release, and not back', async () => {
    for (const release of ['1.0.0-rc.1', '1.0.0', '1.0.0-rc.2']) await installRelease(release);
    assert.equal(launch(), '1.0.0');
  });

  itOnPosix("falls back to another editor's runtime when one is removed", async () => {
    const moved = join(scratchFolder(), 'editor');
    symlinkSync(process.execPath, moved);
    await installRelease('1.0.0');
    await installRelease('1.0.0', moved);
    assert.ok(readFileSync(home.script, 'utf8').includes(moved));
    rmSync(moved);
    assert.equal(launch(), '1.0.0');
  });

  for (const releases of [
    ['1.0.0', '1.1.0'],
    ['1.1.0', '1.0.0'],
  ]) {
    it(`is the newer release after windows install ${releases.join(' and ')} at the same moment`, async () => {
      await Promise.all(releases.map((release) => installRelease(release)));
      assert.equal(launch(), '1.1.0');
    });
  }

  itOnPosix('runs from Git Bash, and refuses WSL with the way out', () => {
    const cli = join(scratchFolder(), 'termspan.js');
    writeFileSync(cli, 'console.log(process.argv[2])');
    const backwards = (path) => path.replaceAll('/', '\\');
    const script = gitBashLauncher({ cli: backwards(cli), runtimes: [backwards(process.execPath)] });
    const run = (env) => spawnSync('/bin/sh', ['-c', script, 'termspan', 'a b'], { env, encoding: 'utf8' });
    assert.equal(run({ PATH: '/nowhere' }).stdout, 'a b\n');
    const { status, stderr } = run({ WSL_DISTRO_NAME: 'Ubuntu' });
    assert.deepEqual([status, /Reopen Folder in WSL/.test(stderr)], [127, true]);
  });

  it('keeps a Windows profile name out of the script, whatever the case of its drive', () => {
    const script = cmdLauncher(
      { cli: 'c:\\Users\\Zoë B\\.termspan\\t.js', runtimes: ['D:\\100% Code\\Code.exe'] },
      'C:\\Users\\Zoë B',
    );
    assert.match(script, /"%TERMSPAN_ON%" "%USERPROFILE%\\.termspan\\t.js" %\* & call exit [^\n]*\n$/);
    assert.match(script, /if exist "D:\\100%% Code\\Code.exe"/);
  });
});

describe("the editor's escapers", () => {
  it('leave no icon and no link', () => {
    fc.assert(
      fc.property(awkwardText(['](', '\\$(', '://', 'www.', 'a@b.c']), (text) => {
        assert.doesNotMatch(withoutIcons(text), /(?<!\\)\$\(/);
        assert.ok(!withoutLinks(text).includes(']('));
        assert.doesNotMatch(tabText(text), /\][(:]|:\/\/|www\.|@\w+\.\w/);
        assert.equal(tabText(text).replaceAll('\u2060', ''), withoutIcons(text));
        assert.equal(withoutLinks(text).replaceAll('\u2060', ''), text);
      }),
    );
  });
});
