import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { commandLine } from '../../src/system/shells';
import { runCli, startCli } from './clients';
import { afterTest, cli, scratchFolder, waitFor } from './scratch';

export const fixtureServer = [process.execPath, join(__dirname, 'mcp-server.cjs')];
export const serverOf = (name) => [
  process.execPath,
  join(__dirname, `../../node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
];

/** A user's shell with a scratch home, in which to run the built command. */
export function scratchShell(more = {}) {
  const home = scratchFolder();
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    TERMSPAN_RUNTIME_DIR: join(home, 'run'),
    RECORD: join(home, 'record'),
    ...more,
  };
  const words = (args) => args.flatMap((arg) => (typeof arg === 'string' ? arg.split(' ') : arg));
  const run = (...args) => runCli(words(args), env, { cwd: home });
  const ok = async (...args) => {
    const { status, stdout, stderr } = await run(...args);
    assert.equal(status, 0, stderr);
    return stdout.trimEnd();
  };
  afterTest(() => run('daemon/stop'));
  return {
    ...{ home, env, run, ok },
    json: async (first, ...rest) => JSON.parse(await ok(first, '--format json', ...rest)),
    start: (...args) => startCli(words(args), env, { cwd: home }),
    async fails(status, pattern, ...args) {
      const result = await run(...args);
      assert.match(result.stderr + result.stdout, pattern);
      assert.equal(result.status, status, result.stderr);
    },
    /** Runs it on a real tty, with this typed: all at once, or as a list of prompts and their answers. */
    async onTty(args, typed = '', extra = {}) {
      const line = commandLine('sh', [process.execPath, cli, ...words(args)]);
      // macOS's script refuses the socket that Node gives a child as its input, so there cat makes that a pipe.
      const [program, ...form] =
        process.platform === 'darwin'
          ? ['bash', '-c', 'script -q /dev/null sh -c "$0" < <(exec cat 2>/dev/null); exit', line]
          : ['script', '-qec', line, '/dev/null'];
      const child = spawn(program, form, { env: { ...env, TERM: 'xterm', ...extra }, cwd: home });
      let shown = '';
      child.stdout.setEncoding('utf8').on('data', (text) => (shown += text));
      child.on('exit', () => child.stdin.destroy());
      const closed = once(child, 'close');
      for (const [prompt, answer] of typeof typed === 'string' ? [[/^/, typed]] : typed) {
        await waitFor(`the prompt ${prompt}`, () => prompt.test(shown));
        child.stdin.write(answer);
      }
      await closed;
      return shown;
    },
    recorded: () => (existsSync(env.RECORD) ? readFileSync(env.RECORD, 'utf8').trim().split('\n') : []),
  };
}

export function freePort() {
  return new Promise((resolve) => {
    const probe = createServer().listen(0, '127.0.0.1', () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });
}

/** What names server-everything to "termspan connect", over this transport. */
export async function everythingOver(transport) {
  if (transport === 'stdio') return ['--', serverOf('everything')];
  const port = await freePort();
  const [node, script] = serverOf('everything');
  const loopback = ['--require', join(__dirname, 'loopback-only.cjs')];
  const server = spawn(node, [...loopback, script, transport === 'sse' ? 'sse' : 'streamableHttp'], {
    env: { PORT: String(port) },
    stdio: 'ignore',
  });
  afterTest(() => server.kill());
  await waitFor('the server', () => fetch(`http://127.0.0.1:${port}/none`));
  return [`http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`];
}
