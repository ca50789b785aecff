import { createHash } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, parseObject } from '../../base/json';
import { readIfThere, writeAtomically } from '../../system/files';
import { isRunning } from '../../system/processes/running';
import { assertPrivate } from '../../wire/runtime-folder';
import type { Row } from './row';

/**
 * Rows on disk, one file each, written before a call returns. The editor's own storage saves late, and
 * loses the last changes at a reload. The runtime folder lasts as long as the shells that rows describe.
 */
export class RowStore {
  private readonly folder: string;

  constructor(
    private readonly runtime: string,
    private readonly failed: (error: unknown) => void,
  ) {
    this.folder = join(runtime, 'rows');
  }

  get(key: string): Row | undefined {
    return this.read(() => [this.fileOf({ key })]).find(isLive);
  }

  /** The rows of all windows. */
  all(): Row[] {
    return this.readAll().filter(isLive);
  }

  /** Removes the rows whose processes are gone. */
  sweep(): void {
    for (const row of this.readAll()) if (!isLive(row)) this.remove(row);
  }

  save(row: Row): void {
    try {
      assertPrivate(this.runtime);
      writeAtomically(this.fileOf(row), JSON.stringify({ version: 1, row }));
    } catch (error) {
      this.failed(error);
    }
  }

  remove(row: Row): void {
    try {
      rmSync(this.fileOf(row), { force: true });
    } catch (error) {
      this.failed(error);
    }
  }

  private readAll(): Row[] {
    return this.read(() => readdirSync(this.folder).map((name) => join(this.folder, name)));
  }

  private read(files: () => string[]): Row[] {
    try {
      assertPrivate(this.runtime);
      return files().flatMap((file) => {
        const { version, row } = parseObject(readIfThere(file) ?? '') ?? {};
        return version === 1 && isRow(row) ? [row] : [];
      });
    } catch {
      return [];
    }
  }

  private fileOf({ key }: Pick<Row, 'key'>): string {
    return join(this.folder, `${createHash('sha256').update(key).digest('hex').slice(0, 24)}.json`);
  }
}

function isLive({ agent, pane, shell }: Row): boolean {
  return isRunning(agent && pane ? agent.pid : shell.pid);
}

function isRow(value: unknown): value is Row {
  return (
    isObject(value) &&
    [value.key, value.terminal, value.name, value.state].every((field) => typeof field === 'string') &&
    isObject(value.shell) &&
    typeof value.shell.pid === 'number'
  );
}
