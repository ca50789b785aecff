import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { takeOutput } from '../../src/roster/intake';
import { newRecord } from '../../src/roster/record';
import { reduce } from '../../src/roster/reduce';
import { fromStored, toStored } from '../../src/roster/stored-row';

export const recordings = join(__dirname, '../fixtures/agents');

/** The steps of one agent's recording. The first says where and when it ran. */
export const recordingOf = (id) =>
  readFileSync(join(recordings, `${id}.jsonl`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const place = { terminal: 't1', shell: { pid: 1, start: '1' } };

/** One agent's record, fed through its adapter and the reducer with no editor, no files and no timers. */
export class Follower {
  alerts = [];

  /** `reader` answers the adapter's questions about files and processes. */
  constructor(
    readonly adapter,
    readonly start,
    readonly reader,
  ) {
    const { at, cwd } = start;
    this.now = at;
    const identity = { kind: adapter.id, agent: { pid: 2, start: '2' }, startedAt: at };
    this.record = newRecord({ key: 't1', name: adapter.title, cwd, ...place, ...identity }, at);
  }

  dispatch(event) {
    const { record, effects } = reduce(this.record, event, this.now);
    this.record = record;
    this.recheckAt = effects.find(({ type }) => type === 'recheck')?.at;
    for (const { type, kind } of effects) if (type === 'alert') this.alerts.push(kind);
  }

  report = (reports) => this.dispatch({ type: 'reported', reports });

  advanceTo(time) {
    while (this.recheckAt <= time) {
      this.now = this.recheckAt;
      this.dispatch({ type: 'recheck' });
    }
    this.now = Math.max(this.now, time);
  }

  hookReports({ at, hook }) {
    const facts = this.adapter.observe.hook(hook);
    return facts ? [{ ...facts, source: 'hook', at }] : [];
  }

  output(output) {
    const roster = { get: () => this.record, dispatch: (_key, event) => this.dispatch(event), refresh() {} };
    takeOutput(roster, 't1', [output], this.now);
  }

  current() {
    const { startedAt, cwd, conversation, transcript, evidence } = this.record;
    const { home } = this.start;
    const ask = (method) => (argument, wanted) => this.reader(method, argument, wanted);
    return this.adapter.observe.current({
      ...{ home, env: {}, now: this.now, startedAt, cwd, conversation, transcript },
      busyAt: evidence.turnBeganAt,
      hasJustListed: false,
      folder: join(home, '.termspan', 'agents', this.adapter.id),
      files: Object.fromEntries(
        ['text', 'head', 'records', 'names', 'changedAt'].map((name) => [name, ask(name)]),
      ),
      owns: ask('owns'),
      startOf: async () => undefined,
      isAlone: async () => true,
      isAnothers: () => false,
    });
  }

  /** The record goes through its stored form, and comes back with these reports. */
  reload(reports) {
    this.record = fromStored(JSON.parse(JSON.stringify(toStored(this.record))));
    this.dispatch({ type: 'restored', place, reports });
  }
}

export const readingKey = (method, argument) => `${method} ${String(argument).replaceAll('\\', '/')}`;

/** The files of a recording as they stand after the steps that `take` has been given. */
export function recordedFiles() {
  const values = new Map();
  const empty = { head: '', records: [], names: [] };
  return {
    take: ({ read, value, added }) =>
      values.set(read, added ? [...(values.get(read) ?? []), ...added] : value),
    reader: async (method, argument) => values.get(readingKey(method, argument)) ?? empty[method],
  };
}
