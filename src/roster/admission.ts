import type { Registry } from '../agents/registry';
import type { Clock } from '../base/clock';
import { messageOf } from '../base/errors';
import type { Log } from '../base/log';
import {
  isSameProcess,
  livenessOf,
  type ProcessRef,
  type ProcessTable,
  refOf,
} from '../system/processes/table';
import { type AgentRecord, type NewRecord, noTerminal, nowhere, type Place } from './record';
import type { Records } from './reduce';
import { claimOn, identityOf, keyOf, type Sighting } from './sighting';
import type { RowStore } from './store';

export interface AdmissionParts {
  store: RowStore;
  processes: ProcessTable;
  clock: Clock;
  log: Log;
  registry(): Registry;
  /** The process of one of this window's terminals. */
  shellOf(terminal: string | undefined): ProcessRef | undefined;
  /** Whether another window lists the agent with this key. */
  isElsewhere(key: string): boolean;
}

/** What admission needs of the roster. */
interface AdmissionHost extends Records {
  add(fields: NewRecord): AgentRecord;
  detach(key: string): void;
  load(stored: AgentRecord, place: Place): Promise<void>;
}

/**
 * Decides which agents this window lists: those that it sights, and those whose stored rows are its own. Records are
 * made and loaded one at a time, so that two sightings of one agent give one record.
 */
export class Admission {
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly roster: AdmissionHost,
    private readonly parts: AdmissionParts,
  ) {}

  enter(sighting: Sighting): Promise<AgentRecord | undefined> {
    return this.enqueue(() => this.admit(sighting));
  }

  adopt(): Promise<void> {
    return this.enqueue(async () => {
      const { roster, parts } = this;
      const adopt = async (record: AgentRecord): Promise<void> => {
        const { key, pane, agent, terminal, shell } = record;
        if (!pane || !agent || roster.get(key) || parts.isElsewhere(key)) return;
        if (terminal === noTerminal || (await livenessOf(parts.processes, shell)) === 'gone')
          await roster.load(record, nowhere);
      };
      await Promise.all((await parts.store.all()).map(adopt));
    });
  }

  restore(terminal: string): Promise<void> {
    return this.enqueue(async () => {
      const { roster, parts } = this;
      const stored = await parts.store.all();
      const shell = parts.shellOf(terminal);
      const own = stored.filter((record) => isSameProcess(record.shell, shell) && !roster.get(record.key));
      await Promise.all(own.map((record) => roster.load(record, { terminal, shell: record.shell })));
    });
  }

  private enqueue<T>(job: () => Promise<T>): Promise<T> {
    const result = this.queue.then(job);
    this.queue = result.catch((error: unknown) =>
      this.parts.log.warn(`A row was not loaded: ${messageOf(error)}`),
    );
    return result;
  }

  private async admit(sighting: Sighting): Promise<AgentRecord | undefined> {
    const { roster, parts } = this;
    const { terminal, agent, pane, cwd } = sighting;
    const key = keyOf(sighting);
    const isStray = sighting.isDetached && agent?.kind && !agent.nested && !parts.isElsewhere(key);
    // Another window may have shown this pane until now, and stored its row.
    const mayBeStored = pane && (terminal || isStray) && !roster.get(key);
    const stored = mayBeStored ? await parts.store.get(key) : undefined;
    const shell = parts.shellOf(terminal);
    const staysHere = pane && (isStray || roster.get(key)?.agent);
    if (!shell && !staysHere) {
      // The program's session has been detached, so the tab that last showed it is no longer its own.
      const last =
        roster.get(key) ?? roster.all().find((record) => isSameProcess(record.agent, agent?.process));
      if (last) roster.detach(last.key);
      return undefined;
    }
    const place = terminal && shell ? { terminal, shell: refOf(shell) } : nowhere;
    if (stored) await roster.load(stored, place);
    const known = roster.get(key);
    const claim = known ? claimOn(known, agent) : 'replaces';
    if (claim === 'takesOver')
      roster.dispatch(key, { type: 'started', identity: identityOf(agent, parts.clock.now(), known) });
    if (claim !== 'replaces') return roster.dispatch(key, { type: 'attached', place });
    const identity = identityOf(agent, parts.clock.now());
    const name = parts.registry().get(identity.launchedAs ?? identity.kind)?.title ?? sighting.name;
    return roster.add({ key, ...place, pane, cwd, name, ...identity });
  }
}
