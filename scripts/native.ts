import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './places';

/** This machine, as the Marketplace names platforms. */
export function thisTarget(): string {
  return `${existsSync('/etc/alpine-release') ? 'alpine' : process.platform}-${process.arch}`;
}

/** koffi's binary for a platform. Windows needs none, since a pipe's peer cannot be read from Node. */
export function nativeModule(target: string): string | undefined {
  const [system, arch] = target.split('-');
  if (system === 'win32') return undefined;
  const name = `koffi-${system === 'alpine' ? 'linux' : system}-${arch}`;
  return join(
    root,
    'node_modules',
    '@koromix',
    name,
    `${system === 'alpine' ? 'musl' : system}_${arch}`,
    'koffi.node',
  );
}
