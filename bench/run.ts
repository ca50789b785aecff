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
import { benchRequests } from './requests';
import { benchReview } from './review';
import { benchTmux } from './tmux';
import { benchWine } from './wine';

const groups = {
  editor: benchEditor,
  commands: benchCommands,
  agents: benchAgents,
  requests: benchRequests,
  inbox: benchInbox,
  review: benchReview,
  client: benchClient,
  tmux: benchTmux,
  wine: benchWine,
};

runCommand(async () => {
  const { values, positionals } = parseArgs({
    options: { peer: { type: 'string', multiple: true, default: [] } },
    allowPositionals: true,
  });
  if (!positionals.every((name) => name in groups))
    throw new Error(`The groups are ${Object.keys(groups).join(', ')}.`);
  const peers = Object.fromEntries(
    values.peer.map((peer) => /^(tmux|mcpc)=(.+)$/.exec(peer)?.slice(1) ?? ['tmux', peer]),
  );
  ensurePrograms(['chromium', 'tmux', 'zsh', 'fish']);
  const running = await startEditor({ prepare: browserGivesWay });
  try {
    console.log(
      `${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}, editor ${await running.window.run((api) => api.version)}\n`,
    );
    console.log('| Measure | Termspan | Baseline | Goal | Outcome |\n| --- | --- | --- | --- | --- |');
    for (const name of positionals.length > 0 ? positionals : Object.keys(groups))
      await groups[name](running, peers);
  } finally {
    await running.close();
  }
  if (missed.length > 0) throw new Error(`\nGoals missed: ${missed.join('; ')}.`);
});
