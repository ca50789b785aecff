import { spawn } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../src/wire/files';
import { parseObject } from '../src/wire/json';
import { findEditor } from './editor/find';
import { packageExtension } from './package';
import { artifacts, root, runCommand } from './places';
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
    await packageExtension();
    const folders = readdirSync(join(root, 'test')).filter(
      (name) => !['e2e', 'support', 'fixtures'].includes(name),
    );
    await suite('units', folders);
    await suite('editor', ['e2e']);
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    tally.failed++;
  }
  console.log(`${tally.passed} passed, ${tally.failed} failed`);
  return tally.failed > 0 ? 1 : 0;
});
