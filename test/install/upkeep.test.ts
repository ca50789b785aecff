import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Home } from '../../src/install/home';
import { install } from '../../src/install/install';
import { Upkeep } from '../../src/install/upkeep';
import { runCli } from '../support/clients';
import { afterTest, cleansUp, itOnPosix, scratchFolder, waitFor } from '../support/scratch';

describe("the launcher's upkeep", () => {
  cleansUp();
  let home, reports;
  beforeEach(() => {
    home = new Home(scratchFolder());
    reports = [];
  });
  const at = (...names) => join(home.root, ...names);
  const read = (...names) => readFileSync(at(...names), 'utf8');
  function sourceOf(release, build = 'b') {
    const dist = join(scratchFolder(), 'dist');
    mkdirSync(join(dist, 'native'), { recursive: true });
    for (const name of [
      'opencode-plugin.mjs',
      'pi-plugin.mjs',
      'build-id',
      'termspan.js',
      'native/part.node',
    ])
      writeFileSync(join(dist, name), build);
    return { dist, release, runtime: process.execPath };
  }
  async function started(source = sourceOf('1.0.0'), settleMs = 60_000) {
    const upkeep = new Upkeep(home, source, (problem) => reports.push(problem), settleMs);
    afterTest(() => {
      upkeep.dispose();
      // This settles once a check that was under way has ended.
      return upkeep.check();
    });
    await upkeep.start();
    return upkeep;
  }
  // On Windows a watched folder may stay until its watcher, which runs in this process, has closed.
  const remove = (...names) => rm(at(...names), { recursive: true, maxRetries: 5 });
  const files = () => [
    readFileSync(home.script, 'utf8'),
    read('versions/1.0.0-b/termspan.js'),
    read('versions/1.0.0-b/native/part.node'),
  ];

  for (const [what, damage] of [
    ['a file is emptied', () => writeFileSync(at('versions/1.0.0-b/native/part.node'), '')],
    ['the script is emptied', () => writeFileSync(home.script, '')],
    ['versions/ is removed', () => remove('versions')],
    ['the whole folder is removed', () => remove()],
    [
      'the manifest is damaged',
      () => {
        writeFileSync(at('install.json'), '{');
        return remove('versions');
      },
    ],
  ]) {
    it(`mends it when ${what}`, async () => {
      const upkeep = await started();
      const whole = files();
      await damage();
      await upkeep.check();
      assert.deepEqual([files(), reports], [whole, [undefined, undefined]]);
    });
  }

  it('notices the damage by itself, again and again', async () => {
    await started(undefined, 10);
    for (const round of [1, 2]) {
      await waitFor('the last check', () => reports.length >= round);
      writeFileSync(at('versions/1.0.0-b/termspan.js'), '');
      await waitFor('the file', () => read('versions/1.0.0-b/termspan.js') === 'b');
    }
  });

  it('mends at its start a file that has its size but not its content', async () => {
    await install(home, sourceOf('1.0.0'));
    writeFileSync(at('versions/1.0.0-b/termspan.js'), '\0');
    await started();
    assert.equal(read('versions/1.0.0-b/termspan.js'), 'b');
  });

  itOnPosix('gives the script its mode back', async () => {
    const upkeep = await started();
    chmodSync(home.script, 0o644);
    await upkeep.check();
    assert.equal(statSync(home.script).mode & 0o777, 0o755);
  });

  it('reports no problem when it cannot write, but the launcher is whole', async () => {
    await install(home, sourceOf('1.0.0'));
    writeFileSync(at('versions/2.0.0-b'), 'in the way');
    await (await started(sourceOf('2.0.0'))).check();
    assert.deepEqual([reports, JSON.parse(read('install.json')).release], [[undefined, undefined], '1.0.0']);
  });

  it('leaves a sound launcher of another build or a newer release, and takes over from a broken one', async () => {
    const upkeep = await started();
    for (const [release, build] of [
      ['1.0.0', 'other'],
      ['2.0.0', 'b'],
    ]) {
      await install(home, sourceOf(release, build));
      await upkeep.check();
      assert.equal(JSON.parse(read('install.json')).copy, `${release}-${build}`);
    }
    writeFileSync(at('versions/2.0.0-b/termspan.js'), '');
    await upkeep.check();
    assert.match(readFileSync(home.script, 'utf8'), /1\.0\.0-b/);
  });

  it('leaves the manifest of a later format alone', async () => {
    await install(home, sourceOf('2.0.0'));
    writeFileSync(at('install.json'), '{"version":2}');
    await (await started()).check();
    assert.deepEqual([read('install.json'), reports], ['{"version":2}', [undefined, undefined]]);
  });

  it('lets "termspan uninstall" remove the folders that it watches', async () => {
    await started();
    const { status, stderr } = await runCli(['uninstall'], { HOME: home.user, USERPROFILE: home.user });
    assert.equal(status, 0, stderr);
    assert.deepEqual([existsSync(home.bin), existsSync(at('versions'))], [false, false]);
  });

  it('does not undo "termspan uninstall", and says when it cannot mend', async () => {
    const source = sourceOf('1.0.0');
    const upkeep = await started(source);
    rmSync(source.dist, { recursive: true });
    await remove('versions');
    await upkeep.check();
    for (const name of ['install.json', 'bin']) await remove(name);
    await upkeep.check();
    assert.ok(!existsSync(home.bin));
    writeFileSync(home.bin, 'in the way');
    await started();
    assert.match(reports.join('\n'), /^\n.*damaged.*\n.*uninstalled.*\n.*cannot be written/);
  });
});
