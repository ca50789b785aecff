import { runShim } from '../shim/shim';
import { workingDirectory } from '../system/environment';
import { runtimeFolder } from '../wire/runtime-folder';
import { chosenTools } from './chosen-tools';
import type { Invocation } from './declaration';

export function run({ flags }: Invocation): Promise<number> {
  const lean = flags.lean ?? process.env.TERMSPAN_LEAN === '1';
  return runShim({
    input: process.stdin,
    output: process.stdout,
    log: (message) => process.stderr.write(`termspan: ${message}\n`),
    folder: runtimeFolder(),
    greeting: { cwd: workingDirectory(), narrow: chosenTools(flags, ['TERMSPAN']), lean },
    window: flags.window,
  });
}
