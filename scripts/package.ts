import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { version } from '../package.json';
import { readTextSync, writeAtomically } from '../src/system/files';
import { ensureBuilt } from './build';
import { fingerprint } from './fingerprint';
import { thisTarget } from './native';
import { artifacts, root } from './places';

const vsixPath = (target = thisTarget()): string => join(root, `termspan-${target}-${version}.vsix`);

const packed = ['dist/source-id', 'media', 'docs', 'README.md', 'CHANGELOG.md', 'LICENSE', '.vscodeignore'];

/**
 * The Marketplace and the editor's page for an extension (VS Code 1.139) show a README's pictures only from https
 * addresses. So vsce points the links at the clone's origin on GitHub. With no such origin they stay relative, and
 * lead to the packed copies when the README is opened by Open Manual.
 */
export function linkFlags(origin: string, commit = 'HEAD'): string[] {
  const repository = /[/@]github\.com[:/]([\w.-]+\/[\w.-]+?)(\.git)?\/?$/.exec(origin.trim())?.[1];
  if (!repository) return ['--no-rewrite-relative-links'];
  const at = (kind: string): string => `https://github.com/${repository}/${kind}/${commit}`;
  return ['--baseContentUrl', at('blob'), '--baseImagesUrl', at('raw')];
}

/** Gives the path of a VSIX of today's source. One that is up to date is not made again. */
export async function packageExtension(target = thisTarget()): Promise<string> {
  await ensureBuilt(target);
  const stamp = join(artifacts, `vsix-${target}.txt`);
  const contents = (): string => fingerprint([...packed, vsixPath(target)]);
  if (readTextSync(stamp) === contents()) return vsixPath(target);
  const vsce = join(root, 'node_modules', '@vscode', 'vsce', 'vsce');
  const origin = spawnSync('git', ['remote', 'get-url', 'origin'], { cwd: root, encoding: 'utf8' }).stdout;
  const links = linkFlags(origin ?? '', process.env.GITHUB_SHA);
  const flags = ['--no-dependencies', '--allow-missing-repository', ...links];
  execFileSync(process.execPath, [vsce, 'package', ...flags, '--target', target, '--out', vsixPath(target)], {
    cwd: root,
  });
  await writeAtomically(stamp, contents());
  return vsixPath(target);
}
