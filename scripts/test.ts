import { spawn } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../src/wire/files';
import { isObject, parseObject } from '../src/wire/json';
import { build } from './build';
import { findEditor } from './editor/find';
import { packageExtension } from './package';
import { artifacts, dist, root, runCommand } from './places';
import { ensureAgents, ensurePrograms } from './programs';

const tally = { passed: 0, failed: 0 };

function node(script: string, args: string[], env: Record<string, string> = {}): Promise<boolean> {
  const child = spawn(process.execPath, [join(root, 'node_modules', script), ...args], {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  return new Promise((resolve) => child.on('close', (status) => resolve(status === 0)));
}

async function check(name: string, script: string, ...args: string[]): Promise<void> {
  const passed = await node(script, args);
  console.log(`${passed ? '✔' : 'FAILED:'} ${name}`);
  tally[passed ? 'passed' : 'failed']++;
}

async function suite(name: string, folders: string[], env: Record<string, string> = {}): Promise<void> {
  const file = join(artifacts, `${name}.json`);
  rmSync(file, { force: true });
  const files = folders.map((folder) => `test/${folder}/**/*.test.ts`);
  const ended = await node('mocha/bin/mocha.js', files, { ...env, TERMSPAN_TALLY: file });
  const { passes = 0, failures = 0, pending = 0 } = parseObject(readIfThere(file) ?? '') ?? {};
  tally.passed += Number(passes);
  tally.failed += Math.max(Number(failures) + (process.env.CI ? Number(pending) : 0), ended ? 0 : 1);
}

/** The suites whose processes count towards coverage, and the files of which each needs 90% of its lines run. */
const covered = ['wire', 'shim', 'bridge', 'cli'];
const gated = ['src/{wire,shim,bridge,cli/daemon}/**', 'src/cli/client/daemon-*'];

async function withCoverageGate(): Promise<void> {
  const raw = join(artifacts, 'coverage');
  rmSync(raw, { recursive: true, force: true });
  await build(undefined, { forCoverage: true });
  await suite('covered', covered, { NODE_V8_COVERAGE: raw });
  for (const name of readdirSync(dist).filter((file) => file.endsWith('.js'))) {
    appendFileSync(join(dist, name), `//# sourceMappingURL=${name}.map\n`);
  }
  // Most of what a process reports is about Node itself and packages.
  for (const name of readdirSync(raw)) {
    const { result, ...rest } = parseObject(readIfThere(join(raw, name)) ?? '') ?? {};
    const ours = [result]
      .flat()
      .filter((script) => isObject(script) && /^file:(?!.*node_modules)/.test(String(script.url)));
    writeFileSync(join(raw, name), JSON.stringify({ ...rest, result: ours }));
  }
  // host.ts holds types alone, so nothing loads it.
  const files = gated.flatMap((pattern) => ['--include', pattern]);
  const gate = [
    '--all',
    '--src',
    'src',
    '--exclude-after-remap',
    '--check-coverage',
    '--per-file',
    '--lines',
    '90',
  ];
  await check(
    'coverage',
    'c8/bin/c8.js',
    'report',
    '--temp-directory',
    raw,
    '--merge-async',
    ...files,
    ...gate,
    '--exclude',
    'src/bridge/host.ts',
  );
  rmSync(raw, { recursive: true, force: true });
}

runCommand(async () => {
  try {
    mkdirSync(artifacts, { recursive: true });
    const { kind } = await findEditor();
    const shells = process.platform === 'win32' ? [] : ['tmux', 'zsh', 'fish'];
    ensurePrograms([...(kind === 'server' ? ['chromium'] : []), ...shells]);
    ensureAgents();
    await Promise.all([
      check('lint', 'eslint/bin/eslint.js', '--max-warnings', '0', '.'),
      check('format', 'prettier/bin/prettier.cjs', '--check', '--log-level', 'warn', '.').then(() =>
        check('types', 'typescript/bin/tsc'),
      ),
    ]);
    await withCoverageGate();
    await packageExtension();
    const apart = [...covered, 'e2e', 'support', 'fixtures'];
    await suite(
      'units',
      readdirSync(join(root, 'test')).filter((name) => !apart.includes(name)),
    );
    await suite('editor', ['e2e']);
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    tally.failed++;
  }
  console.log(`${tally.passed} passed, ${tally.failed} failed`);
  return tally.failed > 0 ? 1 : 0;
});
