import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { waitFor } from '../scripts/wait';
import { git, gitEnvironment, repository } from '../test/support/git';
import { bytesIn, write } from '../test/support/review';
import { bundle } from './bundle';
import { watchLoop } from './host-probes';
import { race, report } from './measure';
import { standInAgent } from './stand-in';

const nameOf = (n) => `packages/p${n % 50}/src/m${n % 2_500}/file${n}.txt`;
const textOf = (mark) =>
  Array.from({ length: 60 }, (_, line) => (line === 3 ? mark : `Line ${line} of a file of some 2 KB.`)).join(
    '\n',
  );
const filesOf = (count, step, mark) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [nameOf(n * step), textOf(`${mark} ${n}`)]));

/** The product's own code, bundled, runs in the extension host, and so does the baseline. */
async function benchCheckpoints({ editor, window }) {
  const { root } = editor.profile;
  const [top, store, program] = ['large', 'store', 'review.js'].map((name) => join(root, name));
  write(top, filesOf(50_000, 1, 'First'));
  // Git reads every file that is as new as its index.
  await delay(2_000);
  for (const args of [
    'init -q',
    'add .',
    '-c user.name=t -c user.email=t@example.com -c gc.auto=0 commit -qm first',
  ])
    execFileSync('git', args.split(' '), { cwd: top, env: gitEnvironment });
  bundle(join(__dirname, '../test/support/review.ts'), program);
  await window.run(
    async function (_api, path, folder, cwd, env) {
      const { agentIn, turnsIn } = this.require(path);
      const agent = await agentIn(turnsIn(folder), cwd);
      const run = this.require('util').promisify(this.require('child_process').execFile);
      this.steps = {
        begin: () => agent.begin(),
        end: () => agent.turns.end(agent.id, Date.now()),
        sweep: () => agent.turns.store.sweep(agent.id),
        status: () => run('git', ['--no-optional-locks', 'status'], { cwd, env }),
      };
    },
    ...[program, store, top, gitEnvironment],
  );
  const timed = (step) =>
    window.run(async function (_api, name) {
      const began = performance.now();
      await this.steps[name]();
      return performance.now() - began;
    }, step);
  const change = (count) => write(top, filesOf(count, 49, randomUUID()));
  let longest = 0;
  /** Every changed file has new content each time, so that all are read and stored. */
  const turn = (count, measured, before?) => async () => {
    const times = {};
    for (const step of ['begin', 'end']) {
      if (step === measured) change(count);
      if (step === measured) before?.();
      const stop = await watchLoop(window);
      times[step] = await timed(step);
      longest = Math.max(longest, (await stop()).busy);
    }
    await timed('sweep');
    return times[measured];
  };
  const status = () => timed('status');
  const staging = () => (write(top, { staged: randomUUID() }), git(top, 'add', 'staged'));
  const few = await race(15, {
    start: turn(100, 'begin'),
    status,
    end: turn(100, 'end'),
    staged: turn(100, 'begin', staging),
  });
  const against = { against: '`git status`', base: few.status };
  report('A checkpoint of 50,000 files with 100 changed', few.start, 'ms', { ...against, most: 1.5 });
  report('The same, just after the index has changed', few.staged, 'ms', against);
  report("The same at a turn's end, with the comparison and the line counts", few.end, 'ms', against);
  const many = await race(7, { start: turn(1_000, 'begin'), end: turn(1_000, 'end') });
  report('A checkpoint with 1,000 changed', many.start, 'ms', {
    against: '100 changed',
    base: few.start,
    most: 10,
  });
  report('The longest pause in any of these', longest, 'ms', { most: 50 });
  const size = bytesIn(store);
  for (let round = 0; round < 10; round++) for (const step of ['begin', 'end', 'sweep']) await timed(step);
  report(
    'Disk for a turn that changes nothing, with 1,000 files uncommitted',
    Math.max(0, bytesIn(store) - size) / 10_000,
    'KB',
    { most: 10 },
  );
  for (const folder of [top, store]) rmSync(folder, { recursive: true });
}

/** From the command until the page shows the first file's changed line. The baseline's old files are on disk. */
async function benchView({ editor, window }) {
  const top = repository(join(window.folder, 'reviewed'), filesOf(200, 1, 'Before'));
  const old = join(editor.profile.root, 'old');
  write(old, filesOf(200, 1, 'Before'));
  await window.showAgents();
  const hook = await standInAgent(window, top);
  await hook('UserPromptSubmit', { prompt: 'Edit' });
  const journals = join(editor.profile.home, '.termspan/checkpoints');
  const isOpen = (id) =>
    existsSync(join(journals, id, 'journal.json')) &&
    /"open"/.test(readFileSync(join(journals, id, 'journal.json'), 'utf8'));
  await waitFor('the checkpoint', () => readdirSync(journals).some(isOpen));
  write(top, filesOf(200, 1, 'After'));
  await hook('Stop');
  await window.row('200 files').waitFor();
  const opening = (open) => async () => {
    const began = performance.now();
    const shown = window.page.waitForFunction(
      `document.querySelector('.multiDiffEntry .modified .char-insert')`,
      undefined,
      { polling: 'raf' },
    );
    await Promise.all([open(), shown]);
    const ms = performance.now() - began;
    await window.run((api) => api.commands.executeCommand('workbench.action.closeAllEditors'));
    await window.page
      .locator('.multiDiffEntry')
      .first()
      .waitFor({ state: 'detached' })
      .catch(() => undefined);
    await delay(2_000);
    return ms;
  };
  const names = Object.keys(filesOf(200, 1, '')).sort();
  const times = await race(7, {
    ours: opening(() => window.command('termspan.showChanges')),
    theirs: opening(() =>
      window.run(
        (api, pairs) =>
          void api.commands.executeCommand(
            'vscode.changes',
            'Changes',
            pairs.map(([a, b]) => [b, a, b].map((path) => api.Uri.file(path))),
          ),
        names.map((name) => [join(old, name), join(top, name)]),
      ),
    ),
  });
  report('Show Changes with 200 files', times.ours, 'ms', {
    against: '`vscode.changes`',
    base: times.theirs,
    most: 1.5,
  });
  await window.reset();
  rmSync(top, { recursive: true });
}

export async function benchReview(running) {
  await benchCheckpoints(running);
  await benchView(running);
}
