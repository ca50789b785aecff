import { rmSync } from 'node:fs';
import { isWindows } from '../src/system/platform';
import { instrumentedCopy } from './coverage';
import { findEditor } from './editor/find';
import { ensureAgents, ensurePrograms } from './programs';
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

export async function testAll(run: TestRun): Promise<void> {
  const suites = allSuites();
  await prepareFor(suites);
  const lint = async (): Promise<void> =>
    run.count('lint', await runTool('eslint/bin/eslint.js', ['--max-warnings', '0', '.']));
  const formatAndTypes = async (): Promise<void> => {
    run.count('format', await runTool('prettier/bin/prettier.cjs', ['--check', '--log-level', 'warn', '.']));
    run.count('types', await runTool('typescript/bin/tsc', []));
  };
  await Promise.all([lint(), formatAndTypes()]);
  if (isWindows) return run.suites([...suites.filter(runsOnWindows), ...editorSuitesOnWindows]);
  const { folder, holds } = instrumentedCopy();
  try {
    await run.suites(suites.filter(isCovered), { cwd: folder });
    run.count('coverage', holds());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  await run.suites(suites.filter((suite) => !isCovered(suite) && !needsEditor(suite)));
  await run.suites(suites.filter(needsEditor));
}
