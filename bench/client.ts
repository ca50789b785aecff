import { cli } from '../test/support/scratch';
import { serverOf } from '../test/support/shell';
import { finish, race, report } from './measure';

export async function benchClient({ editor }) {
  const env = { HOME: editor.profile.home, TERMSPAN_RUNTIME_DIR: editor.profile.runtime };
  const termspan = (...args) => finish([process.execPath, cli, ...args], env);
  const [call, server] = [
    ['tools/call', 'get-sum', 'a=1', 'b=2'],
    ['--', ...serverOf('everything')],
  ];
  await termspan('connect', ...server);
  const { node, open } = await race(40, {
    node: () => finish([process.execPath, '-e', '0'], env),
    open: () => termspan(...call),
  });
  const { once } = await race(7, { once: () => termspan(...call, ...server) });
  await termspan('daemon/stop');
  report('`tools/call` in an open session', open, 'ms', { against: '`node -e 0`', base: node, most: 1.6 });
  report('`tools/call` in an open session', open, 'ms', { against: 'one-shot', base: once, faster: 4 });
}
