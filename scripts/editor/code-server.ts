import { mkdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { writeAtomically } from '../../src/system/files';
import { commandLine } from '../../src/system/shells';
import { cached, condaForgeFolder, succeeds } from '../programs';

/** The release of Node that current code-server is built for. */
const nodeMajor = '24';
/** The editor does not start without these. Its other native modules are left unbuilt. */
const nativeModules = ['node-pty', '@vscode/spdlog', '@vscode/native-watchdog'];

/**
 * Installs code-server from its makers' npm package, which is newer than conda-forge's, and gives its program.
 * "npm install --global" loops on its peer dependencies, so this takes the steps of its own installer.
 */
export async function codeServerFromNpm(version: string): Promise<string | undefined> {
  const isOurs = process.versions.node.startsWith(`${nodeMajor}.`);
  const prefix = isOurs ? dirname(dirname(process.execPath)) : condaForgeFolder('nodejs', nodeMajor);
  if (!prefix) return undefined;
  const env = {
    PATH: [join(prefix, 'bin'), process.env.PATH].join(delimiter),
    npm_config_nodedir: prefix,
    CXXFLAGS: `-O0 -I${join(prefix, 'include')}`,
  };
  const folder = cached(`code-server-${version}`, (into) => {
    const at = (path: string): string => join(into, 'package', path);
    const install = ['npm', 'ci', '--omit=dev', '--ignore-scripts', '--legacy-peer-deps', '--no-audit'];
    mkdirSync(into, { recursive: true });
    return (
      succeeds(['npm', 'pack', `code-server@${version}`], into) &&
      succeeds(['tar', '-xzf', `code-server-${version}.tgz`], into) &&
      ['.', 'lib/vscode', 'lib/vscode/extensions'].every((path) => succeeds(install, at(path), env)) &&
      succeeds(['npm', 'rebuild', ...nativeModules], at('lib/vscode'), env)
    );
  });
  if (!folder) return undefined;
  const program = join(folder, 'code-server');
  const entry = commandLine('sh', [
    join(prefix, 'bin', 'node'),
    join(folder, 'package', 'out/node/entry.js'),
  ]);
  await writeAtomically(program, `#!/bin/sh\nexec ${entry} "$@"\n`, 0o755);
  return program;
}
