import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The git under test, with none of the user's configuration. */
export const gitProgram = process.env.TERMSPAN_TEST_GIT ?? 'git';
export const gitEnvironment = { PATH: process.env.PATH, HOME: '/nonexistent', GIT_CONFIG_NOSYSTEM: '1' };

/** Plain git, as a user would run it. */
export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=t', '-c', 'user.email=t@example.com'];
  const options = { cwd, env: gitEnvironment, encoding: 'utf8', stdio: 'pipe', timeout: 10_000 };
  return execFileSync(gitProgram, [...identity, ...args], options).trim();
}

/** Makes a repository on the branch main, with one commit of these files. */
export function repository(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  git(folder, 'init', '-q');
  git(folder, 'symbolic-ref', 'HEAD', 'refs/heads/main');
  git(folder, 'add', '.');
  git(folder, 'commit', '-qm', 'first');
  return folder;
}

/** Turns a repository into a partial clone that lacks this object, which git would fetch from `url`. */
export function lacking(folder, revision, url = folder) {
  const id = git(folder, 'rev-parse', revision);
  rmSync(join(folder, '.git/objects', id.slice(0, 2), id.slice(2)));
  git(folder, 'config', 'core.repositoryFormatVersion', '1');
  git(folder, 'config', 'extensions.partialClone', 'origin');
  git(folder, 'config', 'remote.origin.promisor', 'true');
  git(folder, 'config', 'remote.origin.url', url);
}
