import type { FSWatcher } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Signal } from '../../agents/definition';
import { agentOfKind } from '../../agents/known';
import { parseObject } from '../../base/json';
import { readIfThere, watchFolder } from '../../system/files';
import type { Roster } from '../roster/roster';
import type { Row } from '../roster/row';

/** Follows the status that an agent keeps in a file of its own. No hook tells that a prompt was answered. */
export class StatusFiles {
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly last = new WeakMap<Row, Signal['state']>();

  constructor(
    private readonly roster: Roster,
    private readonly apply: (row: Row, signal: Signal) => void,
  ) {}

  follow(row: Row): void {
    const folder = agentOfKind(row.kind)?.statusFolder?.(homedir(), process.env);
    if (!folder || this.watchers.has(folder)) return;
    const watcher = watchFolder(folder, (name) => {
      for (const one of this.roster.all())
        if (name === `${one.agent?.pid}.json`) this.read(one, join(folder, name));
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

  private read(row: Row, file: string): void {
    const signal = agentOfKind(row.kind)?.readStatus?.(parseObject(readIfThere(file) ?? '') ?? {});
    // The file is rewritten for other reasons too, and a hook may know better by then.
    if (!signal || signal.state === this.last.get(row)) return;
    this.last.set(row, signal.state);
    if (signal.state !== row.state) this.apply(row, signal);
  }
}
