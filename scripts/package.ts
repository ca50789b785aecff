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
  const flags = ['--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links'];
  execFileSync(process.execPath, [vsce, 'package', ...flags, '--target', target, '--out', vsixPath(target)], {
    cwd: root,
  });
  return vsixPath(target);
}
