import { createHash } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere, writeAtomically } from '../../wire/files';
import { isObject, parseObject } from '../../wire/json';
import { assertPrivate } from '../../wire/runtime-folder';
import { isRunning } from '../../wire/spawning';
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

  /** The rows of all windows. Those whose shell is gone are removed on the way. */
  load(): Row[] {
    try {
      assertPrivate(this.runtime);
      return readdirSync(this.folder).flatMap((name) => {
        const { version, row } = parseObject(readIfThere(join(this.folder, name)) ?? '') ?? {};
        if (version !== 1 || !isRow(row)) return [];
        if (isRunning(row.agent && row.pane ? row.agent.pid : row.shell.pid)) return [row];
        this.remove(row);
        return [];
      });
    } catch {
      return [];
    }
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

  private fileOf({ key }: Row): string {
    return join(this.folder, `${createHash('sha256').update(key).digest('hex').slice(0, 24)}.json`);
  }
}

function isRow(value: unknown): value is Row {
  return (
    isObject(value) &&
    [value.key, value.terminal, value.name, value.state].every((field) => typeof field === 'string') &&
    isObject(value.shell) &&
    typeof value.shell.pid === 'number'
  );
}
