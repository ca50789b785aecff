import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Median milliseconds of each job. They take turns, so that a busy moment weighs on all alike. */
export async function race(rounds, jobs) {
  const times = Object.fromEntries(Object.keys(jobs).map((name) => [name, []]));
  for (let round = -2; round < rounds; round++) {
    for (const [name, job] of Object.entries(jobs)) {
      const began = performance.now();
      const own = await job();
      if (round >= 0) times[name].push(typeof own === 'number' ? own : performance.now() - began);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)]));
}

export async function finish([program, ...args], env, input = '') {
  const child = spawn(program, args, { env });
  child.stdin.on('error', () => undefined).end(input);
  const [status] = await once(child, 'exit');
  if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}`);
}

/** Milliseconds until a program first prints. It is then left to finish. */
export async function untilOutput([program, ...args], env) {
  const began = performance.now();
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
  let ms;
  child.stdout.on('data', () => (ms ??= performance.now() - began));
  const [status] = await once(child, 'close');
  if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}`);
  return ms;
}

export const residentMiB = (pid) =>
  Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;

/** The barest MCP client, so that what is measured is the server. */
export function talkTo([program, ...args], env) {
  const child = spawn(program, args, { env, stdio: ['pipe', 'pipe', 'ignore'] });
  const waiting = new Map();
  createInterface({ input: child.stdout }).on('line', (line) => {
    const message = JSON.parse(line);
    waiting.get(message.id)?.(message);
    waiting.delete(message.id);
  });
  let id = 0;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  const request = (method, params = {}) =>
    new Promise((resolve) => (waiting.set(++id, resolve), send({ id, method, params })));
  return {
    ...{ child, request },
    async list() {
      await request('initialize', {
        protocolVersion: '2025-06-18',
        capabilities: {},
        clientInfo: { name: 'bench', version: '1' },
      });
      send({ method: 'notifications/initialized' });
      const { tools } = (await request('tools/list')).result;
      if (tools.length === 0) throw new Error('The server has no tools.');
      return tools;
    },
    async call(name, args = {}) {
      const { result, error } = await request('tools/call', { name, arguments: args });
      if (error || result.isError) throw new Error(`${name}: ${JSON.stringify(error ?? result)}`);
      return result;
    },
    close: () => (child.stdin.end(), once(child, 'exit')),
  };
}

/** Milliseconds from the spawn to the answer to tools/list. */
export async function startUp(command, env) {
  const [began, server] = [performance.now(), talkTo(command, env)];
  await server.list();
  const ms = performance.now() - began;
  await server.close();
  return ms;
}

const round = (value) => (value >= 100 ? Math.round(value) : Number(value.toPrecision(3)));

/** The figures of this run that have missed their goals. */
export const missed = [];

/** Prints a figure against its baseline and its goal. */
export function report(what, ours, unit, { against, base, most, faster } = {}) {
  const ratio = base === undefined ? ours : faster ? base / ours : ours / base;
  const met = faster ? ratio >= faster : most === undefined || ratio <= most;
  const compared =
    base === undefined
      ? ''
      : `${against} ${round(base)} ${unit}: ${round(ratio)} times${faster ? ' faster' : ''}`;
  const goal = faster ? `at least ${faster}` : most === undefined ? '' : `at most ${most}`;
  console.log(
    `| ${what} | ${round(ours)} ${unit} | ${compared} | ${goal} | ${goal && (met ? 'met' : 'MISSED')} |`,
  );
  if (!met) missed.push(what);
}
