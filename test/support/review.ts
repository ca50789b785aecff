import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Git } from '../../src/git/git';
import { lastTurn } from '../../src/review/scopes';
import { Saves } from '../../src/review/store/saves';
import { Store } from '../../src/review/store/store';
import { Turns } from '../../src/review/turns';
import { carryOut } from '../../src/review/undo';
import { planFor } from '../../src/review/undo-plan';
import { gitEnvironment, gitProgram } from './git';

export const gitDriver = (options = {}) =>
  new Git({ paths: () => [gitProgram], env: gitEnvironment, ...options });

/** A window's checkpoints. Another on the same folder is another window, or this one after a reload. */
export function turnsIn(
  folder,
  { limits, git = gitDriver(), isAlive = async (agent) => agent?.start === 'alive' } = {},
) {
  return new Turns(git, new Store(folder, isAlive, limits), new Saves(folder));
}

/** An agent that is held for each turn's start. */
export async function agentIn(turns, top, owner = {}) {
  const id = await turns.store.open({ top, agent: { pid: 1, start: 'alive' }, ...owner });
  const agent = {
    id,
    turns,
    journal: () => turns.store.get(id),
    begin: (more) => turns.begin(id, { at: Date.now(), heldUntil: Infinity, ...more }),
    async end() {
      await turns.end(id, Date.now());
      await turns.store.sweep(id);
    },
    changes: async () => (await lastTurn(turns, id)).changes,
    async turn(work) {
      await agent.begin();
      await work();
      await agent.end();
      return (await agent.journal()).lastTurn ? [] : agent.changes();
    },
    plan: (direction, more) => planFor(turns, id, { direction, unsaved: [], ...more }),
    /** Does what is ready, and with `picksAll` what the user has to pick too. */
    async go(direction, { picksAll, ...more } = {}) {
      const plan = await agent.plan(direction, more);
      const agreed = plan.items.filter(
        ({ state }) => state === 'ready' || (picksAll && state === 'optional'),
      );
      const left = plan.items.filter((item) => item.why && !agreed.includes(item));
      return {
        plan,
        left: Object.fromEntries(left.map(({ path, why }) => [path, why])),
        ...(await carryOut(turns, plan, agreed)),
      };
    },
  };
  return agent;
}

export function write(top, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(top, name)), { recursive: true });
    writeFileSync(join(top, name), content);
  }
}

/** Every file and link under a folder, .git included, each with its permissions and its content's hash. */
export function contentsOf(top, folder = '', found = {}) {
  for (const name of readdirSync(join(top, folder))) {
    const path = folder + name;
    const stats = lstatSync(join(top, path));
    const hash = () =>
      stats.size > 2 ** 27
        ? `${stats.size} ${stats.mtimeMs}`
        : createHash('sha1')
            .update(readFileSync(join(top, path)))
            .digest('hex');
    if (stats.isDirectory()) contentsOf(top, `${path}/`, found);
    else if (stats.isSymbolicLink()) found[path] = `link ${readlinkSync(join(top, path))}`;
    else found[path] = `${(stats.mode & 0o777).toString(8)} ${stats.isFile() && hash()}`;
  }
  return found;
}

/** What a folder takes on disk. */
export function bytesIn(folder) {
  return readdirSync(folder, { recursive: true }).reduce(
    (sum, name) => sum + 512 * (lstatSync(join(folder, name), { throwIfNoEntry: false })?.blocks ?? 0),
    0,
  );
}
