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

/** koffi's binary for a platform. Nothing for one that the Marketplace does not have. */
export function nativeModule(target: string): string | undefined {
  const [system, arch] = target.split('-');
  if (!targets.includes(target)) return undefined;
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
    execFileSync('tar', ['-xzf', readdirSync(cwd).find((file) => file.endsWith('.tgz')) ?? ''], { cwd });
  }
  return join(cwd, 'package');
}
