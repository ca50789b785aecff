import { setTimeout as delay } from 'node:timers/promises';
import { runCommand } from '../../scripts/places';
import { ensurePrograms } from '../../scripts/programs';
import { cleanUp } from '../../test/support/scratch';
import { startEditor } from '../../test/support/start-editor';
import { browserGivesWay } from '../priority';
import { commands } from './commands';
import { faults } from './faults';
import { garbage } from './garbage';
import { leftovers } from './leftovers';
import { load } from './load';
import { openings } from './openings';
import { restarts } from './restarts';
import { servers } from './servers';
import { stores } from './stores';
import { titles } from './titles';
import { turns } from './turns';

const trials = {
  load,
  restarts,
  commands,
  titles,
  openings,
  faults,
  garbage,
  servers,
  stores,
  turns,
  leftovers,
};
const trialMs = 20 * 60_000;

runCommand(async () => {
  const wanted = process.argv.slice(2);
  if (!wanted.every((name) => name in trials))
    throw new Error(`The trials are ${Object.keys(trials).join(', ')}.`);
  ensurePrograms(['chromium', 'tmux', 'zsh', 'fish']);
  const running = await startEditor({ prepare: browserGivesWay });
  let failed = 0;
  try {
    for (const [name, trial] of Object.entries(trials).filter(
      ([key]) => wanted.length === 0 || wanted.includes(key),
    )) {
      const overdue = delay(trialMs, undefined, { ref: false }).then(() =>
        Promise.reject(new Error('It took over twenty minutes.')),
      );
      const outcome = await Promise.race([trial(running), overdue]).then(
        (figures) => `held: ${figures}`,
        (error) => (failed++, `FAILED: ${error.stack}`),
      );
      console.log(`${name} ${outcome}`);
      await cleanUp();
      if (name !== 'leftovers') await running.window.reset();
    }
  } finally {
    await running.close();
  }
  return failed > 0 ? 1 : 0;
});
