// The entry point of the `termspan` command.
import { codeOf } from '../base/errors';
import { exitCodes, Failure } from '../base/failure';
import { commands } from './commands';
import type { Command } from './declaration';
import { endOfOptions, parseArguments } from './parse';

const isHelpFlag = (arg: string): boolean => arg === '--help' || arg === '-h';

async function main([name = 'help', ...args]: string[]): Promise<number> {
  const command = Object.hasOwn(commands, name) ? commands[name] : undefined;
  const end = endOfOptions(args);
  const others = args.filter((arg, at) => at >= end || !isHelpFlag(arg));
  const wantsHelp = others.length < args.length;
  if (isHelpFlag(name)) return main(['help', ...others]);
  if (command && (!wantsHelp || name === 'help' || describesWord(name, command, others))) {
    const invocation = { ...parseArguments(name, command, others), wantsHelp };
    return (await command.load()).run(invocation, commands);
  }
  return (await import('./help')).run(
    { name: 'help', flags: {}, words: [name], serverCommand: [] },
    commands,
  );
}

/** Whether these arguments name something that --help can describe. */
function describesWord(name: string, command: Command, args: string[]): boolean {
  return (
    command.describesWord === true &&
    parseArguments(name, { ...command, isLenient: true }, args).words.length > 0
  );
}

function exit(status: number): void {
  // The callback of an empty write runs once all earlier output has been flushed.
  process.stdout.write('', () => process.exit(status));
}

// The launcher sets this variable for this process alone, so child processes must not inherit it.
delete process.env.ELECTRON_RUN_AS_NODE;
process.stdout.on('error', (error: Error) => {
  // "termspan serve" has calls to cancel first, and then exits by itself.
  if (process.argv[2] === 'serve') return;
  // A reader that went away, as "head" does, is no error.
  if (codeOf(error) !== 'EPIPE') process.stderr.write(`termspan: ${error.message}\n`);
  process.exit(codeOf(error) === 'EPIPE' ? exitCodes.ok : exitCodes.failed);
});
// If Node's event loop runs empty before the command has finished, that must not look like success.
process.exitCode = exitCodes.failed;
main(process.argv.slice(2)).then(exit, (error: unknown) => {
  process.stderr.write(`termspan: ${Failure.messageOf(error)}\n`);
  exit(Failure.statusOf(error));
});
