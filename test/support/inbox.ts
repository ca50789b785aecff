import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Emitter } from '../../src/base/events';
import { takeHook } from '../../src/roster/intake';
import { fakeProcesses } from './fake-terminals';
import { rosterIn } from './roster';

/** A card with these fields, and the least of the others. */
export const card = (key, fields = {}) => ({
  ...{ key, label: key, name: 'Agent', phase: 'ready', since: 0, place: 'tab', queued: [], showings: [] },
  ...fields,
});

/** Other windows whose lists a test sets. */
export function fakeOthers() {
  const changed = new Emitter();
  const others = {
    windows: [],
    acted: [],
    list: () => others.windows,
    onDidChange: changed.event,
    heardFromAll: async () => undefined,
    act: async (pid, action) => (others.acted.push([pid, action]), { is: 'done' }),
    set: (...windows) => ((others.windows = windows), changed.fire()),
  };
  return others;
}

/** A roster whose terminals are t1 to t9, and in which this very process plays Claude Code. */
export function claudeIn({ processes = fakeProcesses(), ...options } = {}) {
  // Rows are stored only for processes that really run.
  const shell = { pid: process.ppid, start: '1' };
  const window = rosterIn({ processes, shellOf: (id) => (/^t\d$/.test(id) ? shell : undefined), ...options });
  const sighting = (more = {}, kind = 'claude', pid = process.pid) => ({
    id: 'caller',
    name: 'client',
    terminal: 't1',
    agent: { kind, process: { pid, start: processes.all.get(pid).start }, nested: false },
    ...more,
  });
  return {
    ...window,
    sighting,
    async hook(hook_event_name, more = {}, { from = sighting(), at = window.clock.now() } = {}) {
      const event = { at, input: { hook_event_name, session_id: 'c1', ...more } };
      await takeHook(window.roster, from, 'claude', event);
      return event;
    },
    status(status, statusUpdatedAt = window.clock.now()) {
      const folder = join(window.home, '.claude/sessions');
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `${process.pid}.json`), JSON.stringify({ status, statusUpdatedAt }));
    },
  };
}
