import { runShim } from '../shim/shim';
import { workingDirectory } from '../system/environment';
import { runtimeFolder } from '../wire/runtime-folder';
import { chosenTools, parseOptions, toolOptions } from './options';

export function run(args: string[]): Promise<number> {
  // Loading the parser costs a millisecond, and agents mostly pass no arguments.
  const { values } =
    args.length > 0 ? parseOptions('mcp', args, { window: { type: 'string' }, ...toolOptions }) : {};
  return runShim({
    input: process.stdin,
    output: process.stdout,
    log: (message) => process.stderr.write(`termspan: ${message}\n`),
    folder: runtimeFolder(),
    greeting: { cwd: workingDirectory(), narrow: chosenTools(values ?? {}, ['TERMSPAN']) },
    window: values?.window,
  });
}
