import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from '../test/support/scratch';
import { serverOf } from '../test/support/shell';
import { finish, race, report, untilOutput } from './measure';

/** `mcpc` is the path of that client's script. It runs on the same Node, with a session on the same server. */
export async function benchClient({ editor }, { mcpc }) {
  const env = { HOME: editor.profile.home, TERMSPAN_RUNTIME_DIR: editor.profile.runtime };
  const termspan = (...args) => finish([process.execPath, cli, ...args], env);
  const call = ['tools/call', 'get-sum', 'a=1', 'b=2'];
  const [command, script] = serverOf('everything');
  await termspan('connect', '--', command, script);
  const { node, open, barest } = await race(40, {
    node: () => finish([process.execPath, '-e', '0'], env),
    open: () => termspan(...call),
    barest: () => finish([process.execPath, join(__dirname, 'barest-call.cjs'), ...call], env),
  });
  // This server lingers after its input has ended, which would flatter the open session.
  const oneShot = [process.execPath, cli, ...call, '--', command, script];
  const { once } = await race(7, { once: () => untilOutput(oneShot, env) });
  report('`tools/call` in an open session', open, 'ms', { against: '`node -e 0`', base: node, most: 1.4 });
  report('The same from a script that only connects and prints', barest, 'ms', {
    against: '`node -e 0`',
    base: node,
  });
  report('The open session, against a one-shot', open, 'ms', { against: 'one-shot', base: once, faster: 4 });
  if (mcpc) {
    const catalog = join(editor.profile.root, 'mcpc.json');
    writeFileSync(catalog, JSON.stringify({ mcpServers: { everything: { command, args: [script] } } }));
    // It starts its own helper by the name "node".
    const peer = (...args) => finish([process.execPath, mcpc, ...args], { ...env, PATH: process.env.PATH });
    await peer('connect', `${catalog}:everything`, '@bench');
    const { ours, theirs } = await race(15, {
      ours: () => termspan(...call),
      theirs: () => peer('@bench', 'tools-call', 'get-sum', 'a:=1', 'b:=2'),
    });
    await peer('close', '@bench');
    report('The open session, against mcpc', ours, 'ms', { against: 'mcpc', base: theirs, faster: 10 });
  }
  await termspan('daemon/stop');
}
