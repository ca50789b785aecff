import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { onExit } from 'signal-exit';
import { messageOf } from '../src/base/errors';
import { isStringList, parseObject } from '../src/base/json';
import { readTextSync } from '../src/system/files';
import { artifacts, root, runCommand } from './places';

interface ToolOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** It runs beside other tools, so its output is printed only when it has ended. */
  isParallel?: boolean;
}

/** Runs a script of one of our packages, and tells whether it succeeded. */
export async function runTool(
  script: string,
  args: string[],
  { cwd = root, env, isParallel }: ToolOptions = {},
): Promise<boolean> {
  const output = isParallel ? 'pipe' : 'inherit';
  // Linux shares the cores out by session. In one session, all editors together would get no more than one terminal.
  const detached = isParallel && process.platform === 'linux';
  const child = spawn(process.execPath, [join(root, 'node_modules', script), ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ['ignore', output, output],
    detached,
  });
  const stopWatching = onExit(() => {
    if (detached && child.pid) process.kill(-child.pid, 'SIGINT');
  });
  child.once('exit', stopWatching);
  const chunks: Buffer[] = [];
  for (const stream of [child.stdout, child.stderr])
    stream?.on('data', (chunk: Buffer) => chunks.push(chunk));
  await once(child, 'close');
  process.stdout.write(Buffer.concat(chunks));
  return child.exitCode === 0;
}

/** Adds up checks and runs of Mocha. */
export class TestRun {
  passed = 0;
  failed = 0;
  /** What has failed, to be named again at the end of a long report. */
  readonly failures: string[] = [];

  /** `mochaFlags` go to each run of Mocha. */
  constructor(readonly mochaFlags: string[]) {}

  count(name: string, passed: boolean): void {
    console.log(`${passed ? '✔' : 'FAILED:'} ${name}`);
    if (passed) {
      this.passed++;
    } else {
      this.failed++;
      this.failures.push(name);
    }
  }

  async suites(names: string[], options: ToolOptions = {}): Promise<void> {
    const args = [...this.mochaFlags, ...names.map((name) => `test/${name}.test.ts`)];
    await this.tally((file) =>
      runTool('mocha/bin/mocha.js', args, { ...options, env: { ...options.env, TERMSPAN_TALLY: file } }),
    );
  }

  /** `mocha` runs with our reporter, which writes its counts to the file given. */
  async tally(mocha: (file: string) => Promise<boolean>): Promise<void> {
    const file = join(artifacts, `tally-${randomUUID()}.json`);
    const succeeded = await mocha(file);
    const { passes = 0, failures = 0, pending = 0, failed } = parseObject(readTextSync(file) ?? '') ?? {};
    rmSync(file, { force: true });
    const skipped = process.env.CI ? Number(pending) : 0;
    this.passed += Number(passes);
    this.failed += Math.max(Number(failures) + skipped, succeeded && passes ? 0 : 1);
    if (isStringList(failed)) this.failures.push(...failed);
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
    for (const name of run.failures) console.log(`FAILED: ${name}`);
    console.log(`${run.passed} passed, ${run.failed} failed`);
    return run.failed > 0 ? 1 : 0;
  });
}
