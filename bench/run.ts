import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { runCommand } from '../scripts/places';
import { ensurePrograms } from '../scripts/programs';
import { startEditor } from '../test/support/start-editor';
import { benchAgents } from './agents';
import { benchClient } from './client';
import { benchCommands } from './commands';
import { benchEditor } from './editor';
import { benchInbox } from './inbox';
import { missed } from './measure';
import { browserGivesWay } from './priority';
import { benchReview } from './review';
import { benchTmux } from './tmux';
import { benchWine } from './wine';

const groups = {
  editor: benchEditor,
  commands: benchCommands,
  agents: benchAgents,
  inbox: benchInbox,
  review: benchReview,
  client: benchClient,
  tmux: benchTmux,
  wine: benchWine,
};

runCommand(async () => {
  const { values, positionals } = parseArgs({
    options: { peer: { type: 'string' } },
    allowPositionals: true,
  });
  if (!positionals.every((name) => name in groups))
    throw new Error(`The groups are ${Object.keys(groups).join(', ')}.`);
  ensurePrograms(['chromium', 'tmux', 'zsh', 'fish']);
  const running = await startEditor({ prepare: browserGivesWay });
  try {
    console.log(
      `${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}, editor ${await running.window.run((api) => api.version)}\n`,
    );
    console.log('| Measure | Termspan | Baseline | Goal | Outcome |\n| --- | --- | --- | --- | --- |');
    for (const name of positionals.length > 0 ? positionals : Object.keys(groups))
      await groups[name](running, values.peer);
  } finally {
    await running.close();
  }
  if (missed.length > 0) throw new Error(`\nGoals missed: ${missed.join('; ')}.`);
});
