import { spawn } from 'node:child_process';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../src/base/errors';
import { parseObject } from '../src/base/json';
import { readTextSync } from '../src/system/files';
import { artifacts, root, runCommand } from './places';

/** Runs a script of one of our packages, and tells whether it succeeded. */
export function runTool(script: string, args: string[], cwd = root, env = {}): Promise<boolean> {
  const child = spawn(process.execPath, [join(root, 'node_modules', script), ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', 'inherit', 'inherit'],
  });
  return new Promise((resolve) => child.on('close', (status) => resolve(status === 0)));
}

/** Adds up checks and runs of Mocha. */
export class TestRun {
  passed = 0;
  failed = 0;

  /** `mochaFlags` go to each run of Mocha. */
  constructor(readonly mochaFlags: string[]) {}

  count(name: string, passed: boolean): void {
    console.log(`${passed ? '✔' : 'FAILED:'} ${name}`);
    if (passed) this.passed++;
    else this.failed++;
  }

  async suites(names: string[], { cwd = root, env = {} } = {}): Promise<void> {
    const args = [...this.mochaFlags, ...names.map((name) => `test/${name}.test.ts`)];
    await this.tally((file) => runTool('mocha/bin/mocha.js', args, cwd, { ...env, TERMSPAN_TALLY: file }));
  }

  /** `mocha` runs with our reporter, which writes its counts to the file given. */
  async tally(mocha: (file: string) => Promise<boolean>): Promise<void> {
    const file = join(artifacts, `tally-${process.pid}.json`);
    const succeeded = await mocha(file);
    const { passes = 0, failures = 0, pending = 0 } = parseObject(readTextSync(file) ?? '') ?? {};
    rmSync(file, { force: true });
    const skipped = process.env.CI ? Number(pending) : 0;
    this.passed += Number(passes);
    this.failed += Math.max(Number(failures) + skipped, succeeded && passes ? 0 : 1);
  }
}

/** The main function of a test command. It takes names and `--grep`, and ends with the line of counts. */
export function testCommand(main: (run: TestRun, names: string[]) => Promise<void>): void {
  runCommand(async () => {
    const { values, positionals } = parseArgs({
      options: { grep: { type: 'string' } },
      allowPositionals: true,
    });
    const run = new TestRun(values.grep ? ['--grep', values.grep] : []);
    mkdirSync(artifacts, { recursive: true });
    await main(run, positionals).catch((error: unknown) => run.count(messageOf(error), false));
    console.log(`${run.passed} passed, ${run.failed} failed`);
    return run.failed > 0 ? 1 : 0;
  });
}
