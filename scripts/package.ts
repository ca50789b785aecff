import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { version } from '../package.json';
import { build } from './build';
import { thisTarget } from './native';
import { root } from './places';

export const vsixPath = (target = thisTarget()): string => join(root, `termspan-${target}-${version}.vsix`);

export async function packageExtension(target = thisTarget()): Promise<string> {
  await build(target);
  const vsce = join(root, 'node_modules', '@vscode', 'vsce', 'vsce');
  // The Marketplace shows the README's image only from a full address.
  const { GITHUB_REPOSITORY: repository, GITHUB_SHA: commit } = process.env;
  const at = (kind: string): string => `https://github.com/${repository}/${kind}/${commit}`;
  const links = repository
    ? ['--baseContentUrl', at('blob'), '--baseImagesUrl', at('raw')]
    : ['--no-rewrite-relative-links'];
  const flags = ['--no-dependencies', '--allow-missing-repository', ...links];
  execFileSync(process.execPath, [vsce, 'package', ...flags, '--target', target, '--out', vsixPath(target)], {
    cwd: root,
  });
  return vsixPath(target);
}
