import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../src/wire/files';
import { parseObject } from '../src/wire/json';
import { instrumentedCopy } from './coverage';
import { findEditor } from './editor/find';
import { packageExtension } from './package';
import { artifacts, root, runCommand } from './places';
import { ensureAgents, ensurePrograms } from './programs';

const tally = { passed: 0, failed: 0 };
/** The folders of test/ that count towards coverage. */
const covered = ['wire', 'shim', 'bridge', 'cli'];
/** The other suites need a POSIX shell, tmux or Unix sockets. */
const onWindows = [
  'tools/*',
  'wire/framing',
  'bridge/{identity,front-ends,platforms}',
  'editor/recording',
  'e2e/01-first-run',
];

function node(script: string, args: string[], cwd = root, env = {}): Promise<boolean> {
  const child = spawn(process.execPath, [join(root, 'node_modules', script), ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  return new Promise((resolve) => child.on('close', (status) => resolve(status === 0)));
}

function count(name: string, passed: boolean): void {
  console.log(`${passed ? '✔' : 'FAILED:'} ${name}`);
  tally[passed ? 'passed' : 'failed']++;
}

async function suite(names: string[], cwd = root): Promise<void> {
  const file = join(artifacts, 'tally.json');
  rmSync(file, { force: true });
  const ended = await node(
    'mocha/bin/mocha.js',
    names.map((name) => `test/${name}.test.ts`),
    cwd,
    { TERMSPAN_TALLY: file },
  );
  const { passes = 0, failures = 0, pending = 0 } = parseObject(readIfThere(file) ?? '') ?? {};
  tally.passed += Number(passes);
  tally.failed += Math.max(Number(failures) + (process.env.CI ? Number(pending) : 0), ended ? 0 : 1);
}

const allOf = (folders: string[]): string[] => folders.map((folder) => `${folder}/*`);

async function coveredSuites(): Promise<void> {
  const { folder, holds } = instrumentedCopy();
  try {
    await node('tsx/dist/cli.mjs', ['scripts/build-command.ts'], folder);
    await suite(allOf(covered), folder);
    count('coverage', holds());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function everything(): Promise<void> {
  const windows = process.platform === 'win32';
  mkdirSync(artifacts, { recursive: true });
  const { kind } = await findEditor();
  ensurePrograms([
    ...(kind === 'server' ? ['chromium'] : []),
    ...(windows ? [] : ['tmux', 'zsh', 'fish', 'git']),
  ]);
  ensureAgents();
  const lint = async (): Promise<void> =>
    count('lint', await node('eslint/bin/eslint.js', ['--max-warnings', '0', '.']));
  const formatAndTypes = async (): Promise<void> => {
    count('format', await node('prettier/bin/prettier.cjs', ['--check', '--log-level', 'warn', '.']));
    count('types', await node('typescript/bin/tsc', []));
  };
  await Promise.all([lint(), formatAndTypes()]);
  await packageExtension();
  if (windows) return suite(onWindows);
  await coveredSuites();
  const apart = [...covered, 'e2e', 'support', 'fixtures'];
  await suite(allOf(readdirSync(join(root, 'test')).filter((name) => !apart.includes(name))));
  await suite(allOf(['e2e']));
}

runCommand(async () => {
  await everything().catch((error: unknown) =>
    count(error instanceof Error ? error.message : String(error), false),
  );
  console.log(`${tally.passed} passed, ${tally.failed} failed`);
  return tally.failed > 0 ? 1 : 0;
});
