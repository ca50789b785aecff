import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { version } from '../../package.json';
import { linkFlags } from '../../scripts/package';
import { dist, root } from '../../scripts/places';
import { ensureAgents } from '../../scripts/programs';
import { codex } from '../../src/agents/vendors/codex';
import { Home } from '../../src/install/home';
import { install } from '../../src/install/install';
import { carryOut } from '../../src/install/set-up/carry-out';
import { planSetUp } from '../../src/install/set-up/plan';
import { runCli } from '../support/clients';
import { cleansUp, scratchFolder, waitFor } from '../support/scratch';

describe('packages', () => {
  cleansUp();

  it('give the command from npm pack, outside the checkout, with the licences', () => {
    const [cwd, source] = [scratchFolder(), scratchFolder()];
    // Packing would otherwise rebuild dist under the other tests.
    const manifest = { ...JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')), scripts: {} };
    writeFileSync(join(source, 'package.json'), JSON.stringify(manifest));
    for (const name of ['dist', '.npmignore', 'LICENSE'])
      cpSync(join(root, name), join(source, name), { recursive: true });
    const env = {
      PATH: process.env.PATH,
      HOME: cwd,
      npm_config_offline: 'true',
      npm_config_update_notifier: 'false',
    };
    execFileSync('npm', ['pack', '--silent', source], { cwd, env });
    execFileSync('npm', ['install', '--silent', '--global', '--prefix', cwd, `./termspan-${version}.tgz`], {
      cwd,
      env,
    });
    assert.equal(String(execFileSync(join(cwd, 'bin', 'termspan'), ['--version'], { env })).trim(), version);
    const installed = join(cwd, 'lib/node_modules/termspan/dist');
    assert.ok(!readdirSync(installed).some((name) => /\.(node|map)$/.test(name)));
    assert.match(
      readFileSync(join(installed, 'THIRD-PARTY-LICENSES.txt'), 'utf8'),
      /^zod [\d.]+ \(MIT\)\n\nMIT License/m,
    );
  });

  it("point the README's pictures at the clone's origin, and never carry its password", () => {
    const images = (...args) => linkFlags(...args).at(-1);
    for (const origin of [
      'https://github.com/some-one/term.span\n',
      'git@github.com:some-one/term.span.git',
      'https://me:secret@github.com/some-one/term.span.git',
    ])
      assert.equal(images(origin), 'https://github.com/some-one/term.span/raw/HEAD');
    assert.equal(images('https://github.com/a/b', 'c0ffee'), 'https://github.com/a/b/raw/c0ffee');
    for (const origin of ['', '/srv/termspan.git', 'https://notgithub.com/a/b'])
      assert.equal(images(origin), '--no-rewrite-relative-links');
  });

  it('uninstall leaves no broken entry, and waits for the last editor', async () => {
    const home = new Home(scratchFolder());
    const env = { HOME: home.user, PATH: ensureAgents().join(delimiter) };
    const editors = ['one', 'two'].map((name) => join(home.user, name, `termspan.termspan-${version}`));
    for (const folder of editors) {
      cpSync(dist, join(folder, 'dist'), { recursive: true });
      await install(home, { dist: join(folder, 'dist'), release: version, runtime: process.execPath });
    }
    const config = join(home.user, '.codex', 'config.toml');
    mkdirSync(dirname(config));
    writeFileSync(
      config,
      `[analytics]\nenabled = false\n[mcp_servers.termspan]\ncommand = ${JSON.stringify(home.script)}\n`,
    );
    const { steps } = await planSetUp({
      home,
      env: {},
      agents: [codex],
      isOn: () => false,
      titles: { reachTabs: true },
    });
    await carryOut(steps, home, {});
    assert.match(readFileSync(config, 'utf8'), /terminal_title/);
    assert.match(
      (await runCli(['uninstall'], { HOME: home.user })).stderr,
      /launcher stays.*"codex mcp remove termspan"/,
    );
    const hook = (folder) => execFileSync(process.execPath, [join(folder, 'dist', 'uninstall.js')], { env });
    assert.match(String(hook(editors[0])), /another editor/);
    execFileSync('rm', ['-r', editors[0]]);
    hook(editors[1]);
    await waitFor('the launcher to go', () => readdirSync(home.root).length === 0);
    assert.doesNotMatch(readFileSync(config, 'utf8'), /termspan|terminal_title/i);
  });
});
