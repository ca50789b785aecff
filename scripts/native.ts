import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { devDependencies } from '../package.json';
import { cache, root } from './places';

/** The platforms of the Marketplace. */
export const targets = ['linux', 'alpine', 'darwin', 'win32'].flatMap((system) => [
  `${system}-x64`,
  `${system}-arm64`,
]);

export function thisTarget(): string {
  return `${existsSync('/etc/alpine-release') ? 'alpine' : process.platform}-${process.arch}`;
}

/** koffi's binary for a platform. Windows needs none, since a pipe's peer cannot be read from Node. */
export function nativeModule(target: string): string | undefined {
  const [system, arch] = target.split('-');
  if (system === 'win32' || !targets.includes(target)) return undefined;
  const name = `@koromix/koffi-${system === 'alpine' ? 'linux' : system}-${arch}`;
  const installed = join(root, 'node_modules', name);
  return join(
    existsSync(installed) ? installed : download(name),
    `${system === 'alpine' ? 'musl' : system}_${arch}`,
    'koffi.node',
  );
}

/** npm installs only this platform's package, so the others are unpacked in the cache. */
function download(name: string): string {
  const cwd = join(cache, `${name.replace(/\W/g, '-').slice(1)}-${devDependencies.koffi}`);
  if (!existsSync(join(cwd, 'package'))) {
    mkdirSync(cwd, { recursive: true });
    execFileSync('npm', ['pack', '--silent', `${name}@${devDependencies.koffi}`], {
      cwd,
      shell: process.platform === 'win32',
    });
    execFileSync('tar', ['-xzf', readdirSync(cwd)[0] ?? ''], { cwd });
  }
  return join(cwd, 'package');
}
