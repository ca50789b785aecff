import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { version } from '../package.json';
import { readTextSync, writeAtomically } from '../src/system/files';
import { ensureBuilt } from './build';
import { fingerprint } from './fingerprint';
import { thisTarget } from './native';
import { artifacts, root } from './places';

const vsixPath = (target = thisTarget()): string => join(root, `termspan-${target}-${version}.vsix`);

/** Gives the path of a VSIX of today's source. One that is up to date is not made again. */
export async function packageExtension(target = thisTarget()): Promise<string> {
  await ensureBuilt(target);
  const stamp = join(artifacts, `vsix-${target}.txt`);
  const contents = (): string =>
    fingerprint(['dist/source-id', 'media', 'README.md', 'LICENSE', '.vscodeignore', vsixPath(target)]);
  if (readTextSync(stamp) === contents()) return vsixPath(target);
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
  await writeAtomically(stamp, contents());
  return vsixPath(target);
}
