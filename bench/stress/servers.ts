import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fixtureServer, scratchShell } from '../../test/support/shell';
import { transports, unrulyOver } from '../../test/support/unruly';

const capMiB = 1024;
const rounds = 2;
const timeoutSeconds = 2;

const late = /No answer came/;
/** Each command, the error that it must end with, and whether it needs a transport with notifications. */
const cases = [
  { command: 'tools/call slow', error: late },
  { command: 'tools/call deep', error: /nested more than 256 deep/ },
  { command: 'resources/list', error: /list larger than 32 MiB/, seconds: 60 },
  { command: 'prompts/list', error: /more than 10000 pages|No answer came/ },
  { command: 'resources/templates/list', error: late },
  { command: 'tools/call log-flood', error: late, notifies: true },
  { command: 'tools/call notice-flood', error: late, notifies: true },
  { command: 'tools/call stderr-flood', error: late, only: 'stdio' },
  { command: 'tools/call ping-flood', error: /more than 1000 requests/, notifies: true, seconds: 60 },
  { command: 'tools/call endless', error: /larger than 16 MiB/, seconds: 60 },
  // These two pass every limit on messages, and cost the most, so they run in one round only.
  {
    command: 'tools/call invalid',
    error: /Invalid result|more than 512 MiB of memory/,
    seconds: 120,
    once: true,
  },
  { command: 'tools/call spin', error: late, once: true },
];

const statusMiB = (pid, field) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** The most memory that any of the daemon's children has held so far. */
function largestChildMiB(pid) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return Math.max(
    ...children.map((child) => {
      try {
        return statusMiB(child, 'VmHWM');
      } catch {
        return 0;
      }
    }),
  );
}

/** Servers that are slow, huge, deep and endless share the built daemon with a healthy one. */
export async function servers() {
  const shell = scratchShell();
  await shell.ok('connect --name healthy --', fixtureServer);
  const { pid } = await shell.json('daemon/status');
  // The processes of later sessions inherit the cap.
  execFileSync('prlimit', [`--pid=${pid}`, `--data=${capMiB * 2 ** 20}:`]);
  const tally = { going: true, calls: 0, slowest: 0, failures: 0, latest: 0, sessionMiB: 0 };
  const sampler = setInterval(
    () => (tally.sessionMiB = Math.max(tally.sessionMiB, largestChildMiB(pid))),
    50,
  );

  const watch = async () => {
    while (tally.going) {
      const began = Date.now();
      assert.equal(await shell.ok('tools/call count --session healthy'), String(++tally.calls));
      tally.slowest = Math.max(tally.slowest, Date.now() - began);
    }
  };
  const attempt = async (target, { command, error, seconds = timeoutSeconds }) => {
    await shell.ok('connect --name unruly', target);
    const began = Date.now();
    const { status, stderr } = await shell.run(`${command} --session unruly --timeout ${seconds}`);
    assert.match(stderr, error, `${command} at ${target}: ${stderr}`);
    assert.notEqual(status, 0);
    tally.failures++;
    if (late.test(stderr)) tally.latest = Math.max(tally.latest, Date.now() - began - seconds * 1000);
  };
  const provoke = async () => {
    for (const transport of transports) {
      const target = await unrulyOver(transport, shell.env);
      const fitting = cases.filter(
        ({ only = transport, notifies }) => only === transport && !(notifies && transport === 'json'),
      );
      for (let round = 1; round <= rounds; round++) {
        for (const one of fitting.filter(({ once }) => !once || round === rounds)) await attempt(target, one);
      }
      await shell.ok('disconnect unruly');
    }
  };
  try {
    await Promise.all([watch(), provoke().finally(() => (tally.going = false))]);
  } finally {
    tally.going = false;
    clearInterval(sampler);
  }

  assert.equal((await shell.json('daemon/status')).pid, pid);
  const daemonMiB = statusMiB(pid, 'VmHWM');
  const figures =
    `${tally.failures} calls each failed with the error that names its limit, a timeout at most ${tally.latest} ms late; ` +
    `under a cap of ${capMiB} MiB a process, the daemon held at most ${daemonMiB.toFixed(0)} MiB and a session ${tally.sessionMiB.toFixed(0)} MiB; ` +
    `a healthy session's ${tally.calls} calls all worked, the slowest in ${tally.slowest} ms`;
  assert.ok(daemonMiB < 128 && tally.latest < 2_000, figures);
  return figures;
}
