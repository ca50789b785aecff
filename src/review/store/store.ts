import { randomUUID } from 'node:crypto';
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { Emitter } from '../../base/events';
import { exists } from '../../system/files';
import type { JsonFile } from '../../system/json-file';
import { isSameProcess, type ProcessRef } from '../../system/processes/table';
import { type Journal, journalFile, neededObjects, type Owner } from './journal';
import { Objects } from './objects';

export interface StoreLimits {
  turns: number;
  ms: number;
  bytes: number;
}

export const storeLimits: StoreLimits = { turns: 20, ms: 14 * 24 * 60 * 60_000, bytes: 2 ** 30 };

/** The share of the store that is kept free for the next turn. Each of that turn's two checkpoints may use half. */
const headroom = 1 / 4;
const journalId = /^[\da-f-]+$/;
const maxConversations = 20;
const blockBytes = 4_096;
/** An empty journal is kept this long, since it may still be in use, as for the view of a worktree. */
const emptyMs = 60 * 60_000;

export const commentsName = 'comments.json';

/**
 * Keeps a folder for each journal, with that journal's own objects. Every change runs under the journal's lock, so no
 * window removes an object that another is about to refer to.
 */
export class Store {
  private readonly changed = new Emitter<string>();
  /** Fires with the id of a journal that this object has written. */
  readonly onDidChange = this.changed.event;
  private readonly files = new Map<string, JsonFile<Journal | undefined>>();

  constructor(
    readonly folder: string,
    /** Whether a process still runs. It is also true if the system cannot tell. */
    readonly isAlive: (process: ProcessRef | undefined) => Promise<boolean>,
    private readonly limits = storeLimits,
  ) {}

  get maxCheckpointBytes(): number {
    return (this.limits.bytes * headroom) / 2;
  }

  folderOf(id: string): string {
    if (!journalId.test(id)) throw new Error('That is no journal of checkpoints.');
    return join(this.folder, id);
  }

  objectsOf(id: string): Objects {
    return new Objects(join(this.folderOf(id), 'objects'));
  }

  read(id: string): Promise<Journal | undefined> {
    return this.fileOf(id).read();
  }

  async get(id: string): Promise<Journal> {
    return present(await this.read(id));
  }

  /** Every journal by its id, except those that cannot be read, such as a later release's. */
  async all(): Promise<Map<string, Journal>> {
    const read = async (id: string): Promise<[string, Journal][]> => {
      const journal = await this.read(id).catch(() => undefined);
      return journal ? [[id, journal]] : [];
    };
    return new Map((await pMap(await this.ids(), read, { concurrency: 4 })).flat());
  }

  /** Nothing is written if `change` returns the very journal that it was given. */
  async update(id: string, change: (journal: Journal) => Journal | Promise<Journal>): Promise<void> {
    let hasChanged = false;
    await this.fileOf(id).update(async (found) => {
      const changed = await change(present(found));
      hasChanged = changed !== found;
      return changed;
    });
    if (hasChanged) this.changed.fire(id);
  }

  /**
   * Finds or creates an agent's journal, and gives its id. A resumed conversation goes on with the journal that it had.
   */
  async open(owner: Owner): Promise<string> {
    const here = [...(await this.all())].filter(([, { top }]) => top === owner.top);
    const { conversation, ...identity } = owner;
    const own = here.filter(([, { agent }]) => (owner.agent ? isSameProcess(agent, owner.agent) : !agent));
    const past: typeof here = [];
    for (const [id, journal] of here) {
      const isSame =
        conversation && journal.kind === owner.kind && journal.conversations?.includes(conversation);
      if (isSame && !(await this.isAlive(journal.agent))) past.push([id, journal]);
    }
    const newest = async (list: typeof here): Promise<string | undefined> => {
      for (const [id, journal] of list.sort(([, a], [, b]) => b.updatedAt - a.updatedAt))
        if (!(await this.isEmpty(id, journal))) return id;
      return undefined;
    };
    const id = (await newest(own)) ?? (await newest(past)) ?? own[0]?.[0] ?? randomUUID();
    await this.fileOf(id).update((found) => {
      const conversations = new Set(found?.conversations);
      if (conversation !== undefined) conversations.add(conversation);
      return {
        bytes: 0,
        turns: [],
        ...found,
        ...identity,
        conversations: [...conversations].slice(-maxConversations),
        updatedAt: Date.now(),
      };
    });
    return id;
  }

  /** Drops a journal's turns that are too many or too old, and then removes the objects that nothing refers to. */
  async sweep(id: string, drop = (journal: Journal): Journal => this.withinLimits(journal)): Promise<void> {
    // The journal is written first. Otherwise a process that is killed could leave it referring to removed objects.
    await this.update(id, drop);
    await this.update(id, async (journal) => {
      const objects = this.objectsOf(id);
      const needed = await neededObjects(journal, objects);
      await objects.keepOnly(needed);
      const bytes = [...needed.values()].reduce(
        (sum, size) => sum + Math.ceil(size / blockBytes) * blockBytes,
        0,
      );
      return bytes === journal.bytes ? journal : { ...journal, bytes };
    });
  }

  /** Brings the whole store within its limits. The oldest data goes first, whichever agent it belongs to. */
  async trim(): Promise<void> {
    const journals = await this.all();
    for (const id of await this.ids()) {
      const journal = journals.get(id);
      if (await this.isExpired(id, journal)) await this.remove(id, journals);
      else if (journal && this.withinLimits(journal) !== journal) await this.sweep(id);
      else if (journal?.open && !journal.open.goneBy && !(await this.isAlive(journal.agent)))
        await this.update(id, (found) => ({
          ...found,
          open: found.open && { ...found.open, goneBy: Date.now() },
        }));
    }
    const total = (): number => [...journals.values()].reduce((sum, { bytes }) => sum + bytes, 0);
    const irreducible = new Set<string>();
    while (total() > this.limits.bytes * (1 - headroom)) {
      const [oldest] = [...journals]
        .filter(([id]) => !irreducible.has(id))
        .sort(([, a], [, b]) => oldestIn(a) - oldestIn(b));
      if (!oldest) return;
      const [id, journal] = oldest;
      if (withoutOldest(journal) !== journal) {
        await this.sweep(id, withoutOldest);
        journals.set(id, await this.get(id));
      } else if (await this.isAlive(journal.agent)) irreducible.add(id);
      else await this.remove(id, journals);
    }
  }

  private async isExpired(id: string, journal: Journal | undefined): Promise<boolean> {
    const folder = this.folderOf(id);
    const changedAt = journal?.updatedAt ?? (await stat(folder).catch(() => undefined))?.mtimeMs ?? 0;
    const age = Date.now() - changedAt;
    if (age < emptyMs || (await this.isAlive(journal?.agent))) return false;
    if (age > this.limits.ms) return true;
    // A journal that cannot be read may be a later release's.
    return (journal !== undefined || !(await exists(this.fileOf(id).path))) && this.isEmpty(id, journal);
  }

  private async isEmpty(id: string, journal: Journal | undefined): Promise<boolean> {
    return !journal?.turns.length && !journal?.open && !(await exists(join(this.folderOf(id), commentsName)));
  }

  private async remove(id: string, journals: Map<string, Journal>): Promise<void> {
    journals.delete(id);
    this.files.delete(id);
    await rm(this.folderOf(id), { recursive: true, force: true, maxRetries: 5 });
  }

  private withinLimits(journal: Journal): Journal {
    const earliest = Date.now() - this.limits.ms;
    let kept = journal;
    while (kept.turns.length > this.limits.turns) kept = withoutTurn(kept);
    while (oldestIn(kept) < earliest && withoutOldest(kept) !== kept) kept = withoutOldest(kept);
    return kept;
  }

  private async ids(): Promise<string[]> {
    return (await readdir(this.folder).catch(() => [])).filter((name) => journalId.test(name));
  }

  private fileOf(id: string): JsonFile<Journal | undefined> {
    const file = this.files.get(id) ?? journalFile(this.folderOf(id));
    this.files.set(id, file);
    return file;
  }
}

function present(journal: Journal | undefined): Journal {
  if (!journal) throw new Error('Its checkpoints are no longer stored.');
  return journal;
}

/**
 * The time of a journal's oldest data. An undone turn counts from its undo, since it holds the files that the undo
 * replaced.
 */
function oldestIn({ base, turns: [turn], latest, updatedAt }: Journal): number {
  return base?.at ?? turn?.undone?.at ?? turn?.endedAt ?? latest?.at ?? updatedAt;
}

function withoutTurn(journal: Journal): Journal {
  return { ...journal, turns: journal.turns.slice(1), droppedUntil: journal.turns[0]?.endedAt };
}

/**
 * The journal without its oldest data, or the same journal if nothing can go. An open turn's start is never dropped.
 */
function withoutOldest(journal: Journal): Journal {
  if (journal.base) return { ...journal, base: undefined, authors: undefined };
  if (journal.turns.length > 0) return withoutTurn(journal);
  return journal.latest ? { ...journal, latest: undefined } : journal;
}
