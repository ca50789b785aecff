import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './places';

// A suite is named by its file: test/e2e/titles.test.ts is "e2e/titles".

/** These need the built command, git, tmux, shells or agents. Those in e2e/ need an editor, and all others nothing. */
const integration = [
  'cli',
  'client',
  'conformance',
  'git',
  'release',
  'review/turns',
  'review/undo',
  'review/worktrees',
  'review/follower',
  'shim',
  'tmux',
  'bridge/elicitation',
  'bridge/lean',
  'bridge/tmux-callers',
  'system/real-tty',
  'system/shells',
  'system/windows-live',
  'terminals/real-shells',
];
/** These run on Windows, and under Wine. The others need a POSIX shell or tmux. */
const onWindows = [
  'agents',
  'base',
  'editor',
  'install',
  'roster',
  'shim',
  'terminals',
  'tools',
  'wire',
  'bridge/front-ends',
  'bridge/identity',
  'bridge/peers',
  'bridge/service',
  'bridge/call-scheduler',
  'client/daemon',
  'cli/hook',
  'review/comments',
  'review/text',
  'system/code-cache',
  'system/desktop',
  'system/tty',
  'system/files',
  'system/json-file',
  'system/processes',
  'system/process-fallbacks',
  'system/windows-live',
];
/** These count towards coverage. */
const covered = [
  'agents',
  'base',
  'bridge',
  'cli',
  'client',
  'git',
  'install',
  'review',
  'roster',
  'shim',
  'system',
  'terminals',
  'wire',
];

/** Whether the suite is one of these, or in one of these folders. */
export const isIn = (suite: string, names: string[]): boolean =>
  names.some((name) => suite === name || suite.startsWith(`${name}/`));

export const needsEditor = (suite: string): boolean => isIn(suite, ['e2e']);
export const isUnit = (suite: string): boolean => !needsEditor(suite) && !isIn(suite, integration);
export const runsOnWindows = (suite: string): boolean =>
  isIn(suite, onWindows) && suite !== 'terminals/real-shells';
export const isCovered = (suite: string): boolean => isIn(suite, covered);

export function allSuites(): string[] {
  return readdirSync(join(root, 'test'), { recursive: true, encoding: 'utf8' })
    .flatMap((file) => /^(.*)\.test\.ts$/.exec(file.replaceAll('\\', '/'))?.[1] ?? [])
    .sort();
}

/** The suites that these files, folders or names stand for, in the order given. */
export function suitesNamed(words: string[]): string[] {
  const all = allSuites();
  return words.flatMap((word) => {
    const name = word.replaceAll('\\', '/').replace(/^(.*\/)?test\/|\.test\.ts$|\/$/g, '');
    const inFolder = all.filter((suite) => isIn(suite, [name]));
    const found = inFolder.length > 0 ? inFolder : all.filter((suite) => suite.endsWith(`/${name}`));
    if (found.length === 0) throw new Error(`No suite is called "${word}". There are: ${all.join(', ')}.`);
    return found;
  });
}
