import { createHash } from 'node:crypto';
import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import * as esbuild from 'esbuild';
import { version } from '../package.json';
import { readTextSync } from '../src/system/files';
import { fingerprint } from './fingerprint';
import { licencesOf } from './licences';
import { nativeModule, thisTarget } from './native';
import { dist as ownDist, root } from './places';

const src = join(root, 'src');

/** Names all that a build is made from. */
function sourceId(target: string): string {
  const inputs = ['src', 'package.json', 'package-lock.json', 'scripts/build.ts', 'scripts/native.ts'];
  return `${target} ${fingerprint(inputs)}`;
}

/** Builds dist/ unless it has been built from today's source. */
export async function ensureBuilt(target = thisTarget()): Promise<void> {
  if (readTextSync(join(ownDist, 'source-id')) !== sourceId(target)) await build(target);
}

/** Builds the bundles for a Marketplace platform. */
export async function build(target = thisTarget(), dist = ownDist): Promise<void> {
  const source = sourceId(target);
  rmSync(dist, { recursive: true, force: true });
  const entries = new Map([
    ['load-extension', join(src, 'load-extension.ts')],
    ['extension', join(src, 'extension.ts')],
    ['termspan', join(src, 'cli', 'termspan.ts')],
    ['uninstall', join(src, 'install', 'uninstall-hook.ts')],
    ['tmux-helper', join(src, 'tmux', 'helper.ts')],
    ['console-helper', join(src, 'system', 'console-helper.ts')],
  ]);
  const inputs = new Set<string>();
  // A Map's iteration takes in the entries that are added on the way.
  for (const [name, entry] of entries) {
    const { metafile } = await esbuild.build({
      entryPoints: [entry],
      outfile: join(dist, `${name}.js`),
      absWorkingDir: root,
      bundle: true,
      platform: 'node',
      target: 'node20',
      mainFields: ['module', 'main'],
      supported: { 'dynamic-import': false },
      minify: true,
      sourcemap: true,
      metafile: true,
      banner: name === 'termspan' ? { js: '#!/usr/bin/env node' } : {},
      plugins: [bundlePerImport(entries)],
    });
    for (const input of Object.keys(metafile?.inputs ?? {})) inputs.add(input);
  }
  for (const name of ['opencode', 'pi']) await buildPlugin(name, dist);
  chmodSync(join(dist, 'termspan.js'), 0o755);
  const native = nativeModule(target);
  if (native) copyFileSync(native, join(dist, 'koffi.node'));
  // A copy of dist must not take its module type from a package.json above it.
  writeFileSync(join(dist, 'package.json'), '{ "type": "commonjs" }\n');
  writeFileSync(join(dist, 'THIRD-PARTY-LICENSES.txt'), licencesOf([...inputs]));
  const hash = createHash('sha256');
  for (const name of readdirSync(dist).sort()) hash.update(readFileSync(join(dist, name)));
  writeFileSync(join(dist, 'build-id'), hash.digest('hex').slice(0, 12));
  writeFileSync(join(dist, 'source-id'), source);
}

/** A plugin runs in its agent's process, and both agents load ES modules. */
async function buildPlugin(name: string, dist: string): Promise<void> {
  await esbuild.build({
    entryPoints: [join(src, 'agents', 'plugins', `${name}-entry.ts`)],
    outfile: join(dist, `${name}-plugin.mjs`),
    absWorkingDir: root,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    define: { __dirname: 'pluginFolder' },
    banner: {
      js: "import { fileURLToPath as toPath } from 'node:url';\nconst pluginFolder = toPath(new URL('.', import.meta.url));",
    },
  });
}

/** Makes each of our own `import()`s a separate file, so that it costs nothing until it runs. */
function bundlePerImport(entries: Map<string, string>): esbuild.Plugin {
  return {
    name: 'bundle-per-import',
    setup(bundler) {
      bundler.onResolve({ filter: /^\./ }, ({ kind, path, importer, resolveDir }) => {
        if (kind !== 'dynamic-import' || !importer.startsWith(src)) return undefined;
        const entry = resolve(resolveDir, path);
        const name = relative(src, entry).replace(/[/\\]/g, '-');
        entries.set(name, `${entry}.ts`);
        return { path: `./${name}.js`, external: true };
      });
      // For each "import * as vscode", esbuild would copy the whole API. From this stand-in it copies nothing.
      bundler.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
        namespace === 'api' ? { path, external: true } : { path, namespace: 'api' },
      );
      bundler.onLoad({ filter: /^/, namespace: 'api' }, () => ({
        contents: "module.exports = Object.create(require('vscode'))",
      }));
      // The calls that we make need only the native module, not its loader.
      bundler.onResolve({ filter: /^koffi$/ }, () => ({ path: './koffi.node', external: true }));
      bundler.onLoad({ filter: /package\.json$/ }, ({ path }) =>
        path === join(root, 'package.json')
          ? { contents: JSON.stringify({ version }), loader: 'json' }
          : undefined,
      );
    },
  };
}
