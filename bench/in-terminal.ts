// Runs in an integrated terminal, where agents run, and writes its figures to a file.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serverArgs } from '../src/agents/adapter';
import { finish, race, residentMiB, startUp, talkTo } from './measure';

const [file] = process.argv.slice(2);
const env = { HOME: process.env.HOME, TERMSPAN_RUNTIME_DIR: process.env.TERMSPAN_RUNTIME_DIR };
// Both sides run on this Node. An editor's own runtime can start far slower, which would flatter the ratios.
const runtime = process.execPath;
const termspan = [runtime, join(__dirname, '../dist/termspan.js')];

async function main() {
  const starts = await race(40, {
    node: () => finish([runtime, '-e', '0'], env),
    shim: () => startUp([...termspan, ...serverArgs], env),
    hook: () => finish([...termspan, 'hook', 'claude'], env, '{"hook_event_name":"PostToolUse"}'),
  });
  const idle = spawn(runtime, ['-e', 'process.stdin.resume()'], { env });
  const socket = `${file}.sock`;
  const echo = spawn(
    runtime,
    ['-e', `net.createServer((s) => s.pipe(s)).listen(process.argv[1], () => console.log())`, socket],
    { env },
  );
  await once(echo.stdout, 'data');
  const relay = talkTo(
    [runtime, '-e', 'process.stdin.pipe(net.connect(process.argv[1])).pipe(process.stdout)', socket],
    env,
  );
  const shim = talkTo([...termspan, ...serverArgs], env);
  const bare = talkTo([...termspan, 'mcp'], env);
  const sizeOf = (tools) => Buffer.byteLength(JSON.stringify({ tools }));
  const listBytes = {
    lean: sizeOf(await shim.list()),
    tmux: sizeOf((await bare.list()).filter(({ description }) => description.startsWith('tmux'))),
  };
  await bare.close();
  for (let n = 0; n < 100; n++) await shim.call('get_editor_context');
  const memory = { shim: residentMiB(shim.child.pid), node: residentMiB(idle.pid) };
  const calls = await race(3_000, {
    echo: () => relay.request('tools/call', { name: 'get_editor_context', arguments: {} }),
    shim: () => shim.call('get_editor_context'),
  });
  for (const child of [idle, echo, relay.child, shim.child]) child.kill();
  writeFileSync(file, JSON.stringify({ starts, memory, calls, listBytes }));
}

main();
