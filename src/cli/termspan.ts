import { codeOf } from '../base/errors';
import { exitCodes, Failure } from '../base/failure';

type Command = () => Promise<{ run: (args: string[], name: string) => Promise<number> }>;

// Each is a bundle of its own, so that the shim starts nearly as fast as Node does.
const commands = new Map<string, Command>([
  ['mcp', () => import('./mcp')],
  ['serve', () => import('./serve')],
  ['ask', () => import('./ask')],
  ['agents', () => import('./agents')],
  ['hook', () => import('./hook')],
  ...['title', 'notify', 'open', 'image'].map((name): [string, Command] => [name, () => import('./script')]),
  ...['completions', 'private'].map((name): [string, Command] => [name, () => import('./shell-support')]),
  ['daemon/run', () => import('./daemon-process')],
  ['daemon/session', () => import('./session-process')],
  ['uninstall', () => import('./uninstall')],
  ['doctor', () => import('./doctor')],
]);

const clientCommand = /^(dis)?connect$|\//;

async function main([name = 'help', ...args]: string[]): Promise<number> {
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const command =
    own.includes('--help') || own.includes('-h')
      ? undefined
      : (commands.get(name) ?? (clientCommand.test(name) ? () => import('./client/command') : undefined));
  return (await (command ?? (() => import('./help')))()).run(args, name);
}

function exit(status: number): void {
  // An empty write's callback runs once everything before it has left.
  process.stdout.write('', () => process.exit(status));
}

// The launcher sets it for this process alone.
delete process.env.ELECTRON_RUN_AS_NODE;
process.stdout.on('error', (error: Error) => {
  // serve has calls to cancel first, and ends by itself.
  if (process.argv[2] === 'serve') return;
  // A reader that went away, as "head" does, is no error.
  if (codeOf(error) !== 'EPIPE') process.stderr.write(`termspan: ${error.message}\n`);
  process.exit(codeOf(error) === 'EPIPE' ? exitCodes.ok : exitCodes.failed);
});
// Running out of things to wait for must never pass for success.
process.exitCode = exitCodes.failed;
main(process.argv.slice(2)).then(exit, (error: unknown) => {
  process.stderr.write(`termspan: ${Failure.messageOf(error)}\n`);
  exit(Failure.statusOf(error));
});
