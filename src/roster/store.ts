import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { JsonFile } from '../system/json-file';
import { assertPrivate } from '../system/private-path';
import { isRunning } from '../system/processes/running';
import { fileNameFor } from './files';
import type { AgentRecord } from './record';
import { fromStored, isStoredRow, type StoredRow, toStored } from './stored-row';

export function rowFile(path: string): JsonFile<{ row?: StoredRow }> {
  return new JsonFile<{ row?: StoredRow }>(path, {
    version: 1,
    empty: {},
    dispensable: true,
    parse: ({ row }) => (isStoredRow(row) ? { row } : undefined),
  });
}

/**
 * Keeps each agent's record on disk as a "row", one file each, written at every change. The editor's own storage would
 * not do: it saves late, and loses the last changes at a reload. The files are in the runtime folder, which lasts as
 * long as the shells that they describe.
 */
export class RowStore {
  private readonly folder: string;
  /** The last change of each key that is still to be written. `undefined` means that the row is to be removed. */
  private readonly pending = new Map<string, AgentRecord | undefined>();
  private writing = Promise.resolve();

  constructor(
    private readonly runtime: string,
    private readonly failed: (error: unknown) => void,
  ) {
    this.folder = join(runtime, 'rows');
  }

  async get(key: string): Promise<AgentRecord | undefined> {
    return (await this.read(async () => [this.pathOf(key)])).find(isLive);
  }

  /** The rows of all windows. */
  async all(): Promise<AgentRecord[]> {
    return (await this.readAll()).filter(isLive);
  }

  /** Removes the rows whose processes are gone. */
  async sweep(): Promise<void> {
    for (const { key } of (await this.readAll()).filter((row) => !isLive(row))) {
      // A new agent in the same pane may have taken the row since it was read.
      await rowFile(this.pathOf(key))
        .remove(({ row }) => row !== undefined && !isLive(row))
        .catch(this.failed);
    }
  }

  save(row: AgentRecord): void {
    this.enqueue(row.key, row);
  }

  remove(row: AgentRecord): void {
    this.enqueue(row.key, undefined);
  }

  /** Settles once every change so far has been written, or has failed. */
  flush(): Promise<void> {
    return this.writing;
  }

  private enqueue(key: string, row: AgentRecord | undefined): void {
    if (!this.pending.has(key)) this.writing = this.writing.then(() => this.write(key)).catch(this.failed);
    this.pending.set(key, row);
  }

  private async write(key: string): Promise<void> {
    const row = this.pending.get(key);
    this.pending.delete(key);
    assertPrivate(this.runtime);
    const file = rowFile(this.pathOf(key));
    await (row ? file.update(() => ({ row: toStored(row) })) : file.remove());
  }

  private readAll(): Promise<AgentRecord[]> {
    return this.read(async () =>
      (await readdir(this.folder))
        .filter((name) => name.endsWith('.json'))
        .map((name) => join(this.folder, name)),
    );
  }

  /** A row that cannot be read is passed over, and its agent gets a new one. */
  private async read(paths: () => Promise<string[]>): Promise<AgentRecord[]> {
    await this.flush();
    try {
      assertPrivate(this.runtime);
      const results = await Promise.allSettled((await paths()).map((path) => rowFile(path).read()));
      return results
        .flatMap((result) => (result.status === 'fulfilled' ? (result.value.row ?? []) : []))
        .map(fromStored);
    } catch {
      return [];
    }
  }

  private pathOf(key: string): string {
    return join(this.folder, fileNameFor(key));
  }
}

function isLive({ agent, pane, shell }: Pick<AgentRecord, 'agent' | 'pane' | 'shell'>): boolean {
  return isRunning(agent && pane ? agent.pid : shell.pid);
}
