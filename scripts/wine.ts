import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  cpSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { build } from './build';
import { artifacts, root } from './places';
import { cached, condaForgeFolder, ensurePrograms, succeeds } from './programs';

/** Wine shows the whole file system as drive Z. */
const windowsPath = (path: string): string => `Z:${path.replaceAll('/', '\\')}`;

function environmentFor(prefix: string): NodeJS.ProcessEnv {
  // The overrides keep Wine from offering to download its .NET and its browser engine.
  return {
    WINEPREFIX: prefix,
    HOME: prefix,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
    LANG: 'C.UTF-8',
  };
}

/** A copy of the checkout, built for Windows, and Node for Windows to run it with. */
export class WineCheckout {
  /** It lies inside the checkout, so that it finds the same packages. */
  private readonly folder = join(artifacts, 'wine');

  private constructor(
    private readonly node: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  static async prepare(): Promise<WineCheckout> {
    ensurePrograms(['wine']);
    const node = condaForgeFolder('nodejs', '22', true);
    const prefix = cached('wine-prefix', (folder) => {
      mkdirSync(folder, { recursive: true });
      const steps = [
        ['wine', 'wineboot', '-i'],
        ['wine', 'winecfg', '-v', 'win10'],
        ['wineserver', '--wait'],
      ];
      return steps.every((step) => succeeds(step, folder, environmentFor(folder)));
    });
    if (!node || !prefix) throw new Error('Windows under Wine needs Wine, and micromamba on PATH.');
    const env = { ...environmentFor(prefix), PATH: process.env.PATH, WINEPATH: windowsPath(node) };
    const checkout = new WineCheckout(join(node, 'node.exe'), env);
    await checkout.compile();
    return checkout;
  }

  mocha(suites: string[], flags: string[], tallyFile: string): Promise<boolean> {
    const args = [
      windowsPath(join(root, 'node_modules/mocha/bin/mocha.js')),
      ...['--no-config', '--exit', '--timeout=90000', '--reporter=./test/support/reporter.cjs', ...flags],
      ...suites.map((suite) => `test/${suite}.test.js`),
    ];
    return this.run(args, { TERMSPAN_TALLY: windowsPath(tallyFile) }).then(({ succeeded, output }) => {
      console.log(output);
      return succeeded;
    });
  }

  /** Runs Node for Windows in the copy, where each .ts file is a .js file. */
  async run(args: string[], env = {}): Promise<{ succeeded: boolean; output: string }> {
    // node.exe takes files for its standard streams, but gives EBADF for a Unix pipe.
    const log = join(this.folder, 'output.log');
    const stdio = [openSync('/dev/null', 'r'), openSync(log, 'a')] as const;
    const child = spawn('wine', [this.node, ...args], {
      cwd: this.folder,
      env: { ...this.env, ...env },
      stdio: [...stdio, stdio[1]],
    });
    await once(child, 'exit');
    for (const descriptor of stdio) closeSync(descriptor);
    const output = readFileSync(log, 'utf8').replace(/^it looks like wine32[^]*?wine32:i386"\n/, '');
    rmSync(log);
    return { succeeded: child.exitCode === 0, output };
  }

  /** Ends whatever still runs in our own Wine prefix, and removes the copy. */
  close(): void {
    spawnSync('wineserver', ['--kill'], { env: this.env });
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** tsx starts esbuild's own program, which is installed for this system only. So everything is compiled ahead. */
  private async compile(): Promise<void> {
    const { folder } = this;
    const sources = ['src', 'test', 'scripts', 'bench'];
    rmSync(folder, { recursive: true, force: true });
    for (const name of [...sources, 'package.json'])
      cpSync(join(root, name), join(folder, name), { recursive: true });
    await esbuild.build({
      entryPoints: readdirSync(folder, { recursive: true, encoding: 'utf8' })
        .filter((name) => name.endsWith('.ts'))
        .map((name) => join(folder, name)),
      outdir: folder,
      outbase: folder,
      format: 'cjs',
      platform: 'node',
      supported: { 'dynamic-import': false },
      tsconfigRaw: {},
    });
    await build('win32-x64', join(folder, 'dist'));
    // The tests' own process gets the same native module as the bundles.
    mkdirSync(join(folder, 'node_modules'));
    writeFileSync(
      join(folder, 'node_modules', 'koffi.js'),
      "module.exports = require('../dist/koffi.node');\n",
    );
  }
}
