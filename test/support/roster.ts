import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Registry } from '../../src/agents/registry';
import { systemClock } from '../../src/base/clock';
import { Pace } from '../../src/base/pace';
import { Conversations } from '../../src/roster/conversations';
import { MissedHooks } from '../../src/roster/missed-hooks';
import { Roster } from '../../src/roster/roster';
import { RowStore } from '../../src/roster/store';
import { afterTest, scratchFolder } from './scratch';

/** A roster with its files in a scratch folder. Another on the same `home` is the window after a reload. */
export function rosterIn({
  processes,
  shellOf,
  home = scratchFolder(),
  clock = systemClock,
  setting = undefined,
  isElsewhere = () => false,
}) {
  const runtime = join(home, 'run');
  mkdirSync(runtime, { recursive: true, mode: 0o700 });
  const lines = [];
  const log = { info: (line) => lines.push(line), warn: (line) => lines.push(line), debug() {} };
  const parts = {
    ...{ processes, clock, log, shellOf, isElsewhere },
    pace: new Pace(clock),
    store: new RowStore(runtime, assert.fail),
    conversations: new Conversations(home, assert.fail),
    missed: new MissedHooks(runtime),
    account: { home, env: {} },
    registry: () => new Registry(setting),
    folderOf: (kind) => join(home, 'agents', kind),
  };
  const roster = new Roster(parts);
  const stops = [];
  roster.onDidStop(({ kind }) => stops.push(kind));
  afterTest(() => (roster.dispose(), Promise.all([roster.stored(), parts.conversations.flush()])));
  return { ...parts, roster, home, lines, stops };
}
