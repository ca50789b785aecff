import type { FSWatcher } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Signal } from '../../agents/definition';
import { agentOfKind } from '../../agents/known';
import { parseObject } from '../../base/json';
import { readBytes, watchFolder } from '../../system/files';
import type { Roster } from '../roster/roster';
import type { Row } from '../roster/row';

const maxBytes = 2 ** 20;

/** Follows the status that an agent keeps in a file of its own. No hook tells that a prompt was answered. */
export class StatusFiles {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly last = new WeakMap<Row, Signal['state']>();
  /** One read at a time, so that an older status never follows a newer one. */
  private reading = Promise.resolve();

  constructor(
    private readonly roster: Roster,
    private readonly apply: (row: Row, signal: Signal) => void,
  ) {}

  follow(row: Row): void {
    const folder = agentOfKind(row.kind)?.statusFolder?.(homedir(), process.env);
    if (!folder || this.watchers.has(folder)) return;
    const watcher = watchFolder(folder, (name) => {
      for (const one of this.roster.all())
        if (name === `${one.agent?.pid}.json`)
          this.reading = this.reading.then(() => this.read(one, join(folder, name))).catch(console.error);
    });
    // If the folder is not there yet, the row's next change tries again.
    if (watcher)
      this.watchers.set(
        folder,
        watcher.on('error', () => this.watchers.delete(folder)),
      );
  }

  saysWaiting(row: Row): boolean {
    return this.last.get(row) === 'needs_you';
  }

  dispose(): void {
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private async read(row: Row, file: string): Promise<void> {
    const bytes = await readBytes(file, maxBytes).catch(() => undefined);
    const signal = agentOfKind(row.kind)?.readStatus?.(parseObject(String(bytes)) ?? {});
    // The file is rewritten for other reasons too, and a hook may know better by then.
    if (!signal || signal.state === this.last.get(row)) return;
    this.last.set(row, signal.state);
    if (signal.state !== row.state) this.apply(row, signal);
  }
}
