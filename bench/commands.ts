import { cleanUp } from '../test/support/scratch';
import { shells } from '../test/support/shells';
import { race, report } from './measure';

/** What the length of a command costs. The long one is 100 KB of comments, and then `true`. */
export async function benchCommands({ window }) {
  const long = `${`# ${'x'.repeat(97)}\n`.repeat(1_024)}true`;
  for (const [name, shell] of Object.entries(shells)) {
    const agent = await window.agent();
    await window.useStartUp(shell, '');
    const run = (command) => async () => {
      const result = await agent.call('run_in_terminal', { command });
      if (result.exit_code !== 0) throw new Error(JSON.stringify(result));
    };
    const times = await race(40, { short: run('true'), long: run(long) });
    report(`A 100 KB command in ${name}`, times.long, 'ms', {
      against: '`true`',
      base: times.short,
      most: 2,
    });
    await cleanUp();
    await window.reset();
  }
}
