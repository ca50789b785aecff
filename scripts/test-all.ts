import { rmSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import pMap from 'p-map';
import { isWindows } from '../src/system/platform';
import { instrumentedCopy } from './coverage';
import { findEditor } from './editor/find';
import { groupsOf } from './groups';
import { packageExtension } from './package';
import { root } from './places';
import { ensureAgents, ensureAllFromConda, ensurePrograms } from './programs';
import { allSuites, isCovered, isUnit, needsEditor, runsOnWindows } from './suites';
import { runTool, type TestRun } from './test-run';

/** The editor's other suites type POSIX commands. */
const editorSuitesOnWindows = ['e2e/doctor'];

/** Installs what these suites need. */
export async function prepareFor(suites: string[]): Promise<void> {
  if (suites.every(isUnit)) return;
  const needsBrowser = suites.some(needsEditor) && (await findEditor()).kind === 'server';
  ensurePrograms([
    ...(needsBrowser ? ['chromium'] : []),
    ...(isWindows ? [] : ['tmux', 'screen', 'zsh', 'fish', 'git', 'less', 'vim', 'ssh-keygen', 'python3']),
  ]);
  ensureAgents();
}

/** An editor with its browser keeps more than one core busy. With more groups than cores, its calls time out. */
const groupsAtOnce = Math.min(availableParallelism(), 6);

type Job = () => Promise<void>;

function checks(run: TestRun): Job[] {
  const tools: Record<string, [script: string, ...args: string[]]> = {
    lint: ['eslint/bin/eslint.js', '--max-warnings', '0', '.'],
    format: ['prettier/bin/prettier.cjs', '--check', '--log-level', 'warn', '.'],
    types: ['typescript/bin/tsc'],
  };
  return Object.entries(tools).map(([name, [script, ...args]]) => async () => {
    run.count(name, await runTool(script, args, { isParallel: true }));
  });
}

const runSideBySide = (jobs: Job[]): Promise<unknown> =>
  pMap(jobs, (job) => job(), { concurrency: groupsAtOnce });

/** Two groups must not install or build the same thing at once, so all of that comes first. */
async function buildAhead(): Promise<void> {
  ensureAllFromConda();
  await packageExtension();
}

/** Runs the suites that need an editor, and nothing else. */
export async function testInEditor(run: TestRun, suites: string[]): Promise<void> {
  await prepareFor(suites);
  await buildAhead();
  const groups = groupsOf(suites.filter(needsEditor));
  await runSideBySide(groups.map((group) => () => run.suites(group, { isParallel: true })));
}

export async function testAll(run: TestRun): Promise<void> {
  const suites = allSuites();
  await prepareFor(suites);
  if (isWindows) {
    await runSideBySide(checks(run));
    return run.suites([...suites.filter(runsOnWindows), ...editorSuitesOnWindows]);
  }
  await buildAhead();
  const copy = instrumentedCopy();
  try {
    if (!(await runTool('tsx/dist/cli.mjs', ['scripts/build-command.ts'], { cwd: copy.folder })))
      throw new Error('The copy that counts coverage could not be built.');
    const groups = groupsOf(suites).map((group): Job => {
      const cwd = group.every(isCovered) ? copy.folder : root;
      return () => run.suites(group, { cwd, isParallel: true });
    });
    await runSideBySide([...checks(run), ...groups]);
    run.count('coverage', copy.holds());
  } finally {
    rmSync(copy.folder, { recursive: true, force: true });
  }
}
