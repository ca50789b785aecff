import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { packageExtension } from '../scripts/package';
import { runCommand } from '../scripts/places';
import { ensurePrograms } from '../scripts/programs';
import { startEditor } from '../test/support/start-editor';
import { benchAgents } from './agents';
import { benchClient } from './client';
import { benchEditor } from './editor';
import { browserGivesWay } from './priority';
import { benchTmux } from './tmux';

const groups = { editor: benchEditor, agents: benchAgents, client: benchClient, tmux: benchTmux };

runCommand(async () => {
  const { values, positionals } = parseArgs({
    options: { peer: { type: 'string' } },
    allowPositionals: true,
  });
  if (!positionals.every((name) => name in groups))
    throw new Error(`The groups are ${Object.keys(groups).join(', ')}.`);
  ensurePrograms(['chromium', 'tmux']);
  await packageExtension();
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
});
