// "npm run record [ID…]" plays the scenes with the real agents in tmux, and keeps all that each one tells of its state.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ensureBuilt } from '../../scripts/build';
import { dist, runCommand } from '../../scripts/places';
import { ensureAgents } from '../../scripts/programs';
import { waitFor } from '../../scripts/wait';
import { agentUnder, isPartOf } from '../../src/agents/processes';
import { builtInAgents } from '../../src/agents/registry';
import { terminalVariables } from '../../src/install/environment';
import { Home } from '../../src/install/home';
import { install } from '../../src/install/install';
import { apply } from '../../src/install/set-up/changes';
import { WatchedFiles } from '../../src/roster/watched-files';
import { foregroundOf } from '../../src/system/processes/foreground';
import { systemProcesses } from '../../src/system/processes/system';
import { reportReader } from '../../src/terminals/program-reports';
import { agentEnvironment, configureAgents, manners } from './agents';
import { Follower, readingKey, recordings } from './follower';
import { startModel } from './model';

/** Long enough for whatever follows a change of state to be recorded with it. */
const settleMs = 2_500;

/** A home with Termspan set up, whose launcher writes each hook's input to a file. */
async function prepare(root, adapter, url) {
  const home = new Home(join(root, 'home'));
  const cwd = join(root, 'project');
  mkdirSync(cwd);
  configureAgents(home.user, url, [cwd]);
  await install(home, {
    dist,
    release: '0.0.0',
    runtime: process.execPath,
    runtimeFolder: join(root, 'run'),
  });
  const PATH = [...ensureAgents(), '/usr/bin', '/bin'].join(delimiter);
  const env = { HOME: home.user, PATH, LANG: 'C.UTF-8', SHELL: '/bin/bash', ...agentEnvironment(url) };
  const variables = await terminalVariables({ home, env, isOn: (key) => key.endsWith('autoConnect') }, false);
  for (const [name, { value }] of variables) if (name !== 'PATH') env[name] = value;
  const { environment, commands, setUp } = adapter.connect;
  const installation = home.installation(adapter.id);
  const { connect, hooks = [] } = setUp?.(installation, { home: home.user, env }) ?? {};
  for (const change of environment ? [] : [...(connect ?? []), ...hooks]) await apply(change);
  if (!environment && !connect)
    execFileSync(adapter.program, commands.add(installation), { env, cwd: home.user });
  renameSync(home.script, `${home.script}-real`);
  const keep = `printf '{"at":%s,"hook":%s}\\n' "$(date +%s%3N)" "$(cat)" >> ${root}/hooks`;
  writeFileSync(home.script, `#!/bin/sh\n[ "$1" = hook ] || exec "$0-real" "$@"\n${keep}\n`, { mode: 0o755 });
  for (const name of ['hooks', 'output']) writeFileSync(join(root, name), '');
  return { home: home.user, cwd, env };
}

/** Feeds a follower from the running agent, and adds to `steps` whatever is new. */
function listen(root, adapter, start, agent, steps) {
  const files = new WatchedFiles(() => undefined);
  const seen = new Map();
  const follower = new Follower(adapter, start, async (method, argument, wanted) => {
    const value = await (method === 'owns'
      ? isPartOf(agent, adapter, argument, systemProcesses())
      : files[method](argument, wanted));
    const read = readingKey(method, argument);
    const last = seen.get(read);
    const grew = method === 'records' && last && isDeepStrictEqual(value.slice(0, last.length), last);
    const isNew = method === 'head' ? !last : !isDeepStrictEqual(value, last);
    if (isNew)
      steps.push({ at: Date.now(), read, ...(grew ? { added: value.slice(last.length) } : { value }) });
    seen.set(read, value);
    return value;
  });
  const reportsIn = reportReader();
  const offsets = { hooks: 0, output: 0 };
  const news = (name) => {
    const bytes = readFileSync(join(root, name)).subarray(offsets[name]);
    offsets[name] += bytes.length;
    return String(bytes);
  };
  let lastOutput;
  const poll = async () => {
    follower.advanceTo(Date.now());
    for (const hook of news('hooks')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))) {
      steps.push(hook);
      follower.report(follower.hookReports(hook));
    }
    for (const output of reportsIn(news('output'))) {
      // One frame of a spinner stands for all.
      const plain = JSON.stringify(output).replace(/[\u2800-\u28ff]/, '');
      if (plain !== lastOutput) steps.push({ at: Date.now(), output });
      lastOutput = plain;
      follower.output(output);
    }
    follower.report(await follower.current());
  };
  return { follower, poll, stop: () => files.dispose() };
}

async function record(adapter, model) {
  const root = mkdtempSync('/tmp/termspan-record-');
  const { home, cwd, env } = await prepare(root, adapter, model.url);
  const tmux = (...args) =>
    String(execFileSync('tmux', ['-S', join(root, 'tmux'), '-f', '/dev/null', ...args], { env }));
  const shows = (pattern) => waitFor(String(pattern), () => pattern.test(tmux('capture-pane', '-p')), 60_000);
  const press = (key) => delay(400).then(() => tmux('send-keys', key));
  const { ready, shell, asks, interrupt = ['Escape'] } = manners[adapter.id];
  tmux('new-session', '-d', '-x', '120', '-y', '40', '-c', cwd, 'bash --norc');
  const steps = [{ at: Date.now(), home, cwd }];
  let isOver = false;
  try {
    tmux('pipe-pane', `cat >> ${root}/output`);
    tmux('send-keys', adapter.program, 'Enter');
    const { process: agent } = await waitFor('the agent', async () => {
      const { process: leader } = await foregroundOf(
        systemProcesses(),
        Number(tmux('display', '-p', '#{pane_pid}')),
      );
      return (await agentUnder(leader, systemProcesses(), builtInAgents)).agent;
    });
    const { follower, poll, stop } = listen(root, adapter, steps[0], agent, steps);
    const polling = (async () => {
      while (!isOver) await poll().then(() => delay(25));
    })();
    /** `phase` is what the scene has brought about, and is checked only so that the next scene starts in time. */
    const reach = async (scene, phase) => {
      await waitFor(`${adapter.id} to be ${phase} in "${scene}"`, () => follower.record.phase === phase);
      await delay(settleMs);
      steps.push({ at: Date.now(), scene, phase });
    };
    const tell = async (...script) => {
      const word = `task${model.scripts.size}x`;
      model.scripts.set(word, script);
      tmux('send-keys', '-l', `do ${word}`);
      await press('Enter');
    };
    if (adapter.id === 'codex') {
      await shows(/Trust all/);
      await reach('trust hooks', 'needs_you');
      for (const key of ['Down', 'Enter']) await press(key);
    }
    await shows(ready);
    await reach('start', 'ready');
    await tell('The answer.');
    await reach('finish', 'finished');
    await tell(shell('touch made; until [ -e go-on ]; do sleep .1; done'));
    await shows(asks);
    await reach('ask', 'needs_you');
    await press('Enter');
    await reach('approve', 'working');
    writeFileSync(join(cwd, 'go-on'), '');
    await reach('finish the approved turn', 'finished');
    await tell(shell('touch refused'));
    await reach('ask again', 'needs_you');
    await press('Escape');
    await reach('refuse', adapter.id === 'pi' ? 'finished' : 'interrupted');
    await tell(() => new Promise(() => undefined));
    await reach('think', 'working');
    for (const key of interrupt) await press(key);
    await reach('Esc', 'interrupted');
    await press('C-u');
    await tell(400);
    await reach('HTTP error', 'failed');
    isOver = true;
    await polling;
    stop();
  } catch (error) {
    throw new Error(`${error.message}\n${tmux('capture-pane', '-p')}`, { cause: error });
  } finally {
    isOver = true;
    if (adapter.id === 'codex')
      execFileSync('codex', ['app-server', 'daemon', 'stop'], { env, stdio: 'ignore' });
    tmux('kill-server');
    await delay(1_000);
    rmSync(root, { recursive: true, force: true });
  }
  // Long texts are the agents' own instructions, which are not ours to keep. A small file is kept whole.
  const short = (_key, value) => (typeof value === 'string' ? value.slice(0, 300) : value);
  const lines = steps
    .map((step) => JSON.stringify(step, step.read?.startsWith('text') ? undefined : short))
    .join('\n');
  mkdirSync(recordings, { recursive: true });
  const neutral = lines.replaceAll(root, '/scratch').replaceAll(root.replaceAll('/', '-'), '-scratch');
  writeFileSync(join(recordings, `${adapter.id}.jsonl`), `${neutral}\n`);
  console.log(`${adapter.id}: ${steps.length} steps`);
}

runCommand(async () => {
  await ensureBuilt();
  const model = await startModel();
  const wanted = process.argv.slice(2);
  for (const adapter of builtInAgents)
    if (wanted.length === 0 || wanted.includes(adapter.id)) await record(adapter, model);
});
