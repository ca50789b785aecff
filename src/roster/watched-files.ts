import type { FSWatcher } from 'node:fs';
import { type FileHandle, readdir, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { recordsIn } from '../agents/past';
import type { AgentFiles } from '../agents/subject';
import type { JsonObject } from '../base/json';
import { watchFolder, withFile } from '../system/files';
import { readRange } from './files';

const maxTextBytes = 4 * 2 ** 20;
const headBytes = 4_096;
const tailBytes = 256 * 1024;
const anyName = '';

function tailOf(file: FileHandle, size: number): Promise<string> {
  const length = Math.min(size, tailBytes);
  return readRange(file, size - length, length);
}

/** One agent's files. Those that the last reading used are watched, and `changed` is told when one changes. */
export class WatchedFiles implements AgentFiles {
  private readonly watchers = new Map<string, FSWatcher>();
  /** By folder, the names that matter, and whether each is a log that grows with every step of a turn. */
  private readonly wanted = new Map<string, Map<string, { isLog: boolean; reading: number }>>();
  private readonly tails = new Map<string, { stamp: string; records: JsonObject[]; reading: number }>();
  private reading = 0;
  private isDisposed = false;

  constructor(private readonly changed: (isLog: boolean) => void) {}

  /** Runs one reading, and then stops watching whatever it did not use. */
  async during<T>(read: () => Promise<T>): Promise<T> {
    const current = ++this.reading;
    const result = await read();
    for (const [path, { reading }] of this.tails) if (reading !== current) this.tails.delete(path);
    for (const [folder, names] of this.wanted) {
      for (const [name, { reading }] of names) if (reading !== current) names.delete(name);
      if (names.size === 0) this.unwatch(folder);
    }
    return result;
  }

  async text(path: string): Promise<{ text: string; at: number } | undefined> {
    this.watch(dirname(path), basename(path), false);
    return withFile(path, async (file, size) => {
      if (size > maxTextBytes) return undefined;
      const { mtimeMs } = await file.stat();
      return { text: await file.readFile('utf8'), at: Math.floor(mtimeMs) };
    }).catch(() => undefined);
  }

  head(path: string): Promise<string> {
    this.watch(dirname(path), basename(path), true);
    return withFile(path, (file) => readRange(file, 0, headBytes)).catch(() => '');
  }

  records(path: string, wanted: RegExp): Promise<JsonObject[]> {
    this.watch(dirname(path), basename(path), true);
    return withFile(path, async (file, size) => {
      const stamp = `${size} ${(await file.stat()).mtimeMs} ${wanted.source}`;
      const known = this.tails.get(path);
      const records = known?.stamp === stamp ? known.records : recordsIn(await tailOf(file, size), wanted);
      this.tails.set(path, { stamp, records, reading: this.reading });
      return records;
    }).catch(() => []);
  }

  names(folder: string): Promise<string[]> {
    this.watch(folder, anyName, true);
    return readdir(folder).catch(() => []);
  }

  async changedAt(path: string): Promise<number | undefined> {
    const stats = await stat(path).catch(() => undefined);
    return stats && Math.floor(stats.mtimeMs);
  }

  dispose(): void {
    this.isDisposed = true;
    for (const folder of this.wanted.keys()) this.unwatch(folder);
  }

  /** If the folder does not exist yet, its parent is watched until it appears. */
  private watch(folder: string, name: string, isLog: boolean): void {
    if (this.isDisposed) return;
    const watcher = this.watchers.get(folder) ?? this.open(folder);
    if (!watcher) {
      if (dirname(folder) !== folder) this.watch(dirname(folder), basename(folder), isLog);
      return;
    }
    const names = this.wanted.get(folder) ?? new Map<string, { isLog: boolean; reading: number }>();
    this.wanted.set(folder, names.set(name, { isLog, reading: this.reading }));
  }

  private open(folder: string): FSWatcher | undefined {
    // A watcher stays on a folder that has been removed, and hears nothing of a new folder with the same name.
    const removed = (): void => {
      this.unwatch(folder);
      this.changed(true);
    };
    const watcher = watchFolder(folder, (name) => {
      const names = this.wanted.get(folder);
      const wanted = names?.get(name) ?? names?.get(anyName);
      // Windows reports the removal with the folder's full path, or as an error.
      if (basename(name) === basename(folder)) removed();
      else if (wanted) this.changed(wanted.isLog);
    })?.on('error', removed);
    if (watcher) this.watchers.set(folder, watcher);
    return watcher;
  }

  private unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
    this.wanted.delete(folder);
  }
}
