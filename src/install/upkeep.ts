import type { FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../base/errors';
import { exists, watchFolder } from '../system/files';
import { laterFormat } from '../system/json-file';
import type { Home } from './home';
import { install, type Source } from './install';
import { isNewer, isWhole, manifestFile } from './manifest';

/** A watcher misses changes on a network drive, and in a folder below its own. */
const checkEveryMs = 60_000;

/** Installs the launcher, and puts it back while the window is open if a cleaner or a full disk damages it. */
export class Upkeep {
  private watchers: FSWatcher[] = [];
  private timer?: NodeJS.Timeout;
  private queue = Promise.resolve();
  private isDisposed = false;

  /** `report` hears each outcome: a problem, or none. `settleMs` lets whatever is removing files finish. */
  constructor(
    private readonly home: Home,
    private readonly source: Source,
    private readonly report: (problem?: string) => void,
    private readonly settleMs = 1_000,
  ) {}

  start(): Promise<void> {
    return this.enqueue(() => this.install());
  }

  check(): Promise<void> {
    return this.enqueue(() => this.mend());
  }

  dispose(): void {
    this.isDisposed = true;
    this.stopWatching();
  }

  /** A sound launcher of another build stays, or two windows would take it from each other for ever. */
  private async mend(): Promise<string | undefined> {
    const { home, source } = this;
    const file = manifestFile(home);
    if (!(await exists(file.path)) && (await exists(home.root)) && !(await exists(home.script)))
      return 'The launcher has been uninstalled. Reload the window to put it back.';
    const found = await file.read().catch((error: unknown) => {
      if (codeOf(error) !== laterFormat) throw error;
    });
    if (found && !isNewer(source.release, found.release) && (await isWhole(home, found))) return undefined;
    if (!(await exists(source.dist)))
      return 'The launcher is damaged, and this release is gone. Reload the window.';
    return this.install();
  }

  private async install(): Promise<undefined> {
    await install(this.home, this.source).catch(async (error: unknown) => {
      // On a full or read-only disk, a launcher that is there still serves.
      const found = await manifestFile(this.home)
        .read()
        .catch(() => undefined);
      if (!found || !(await isWhole(this.home, found))) throw error;
    });
  }

  private enqueue(work: () => Promise<string | undefined>): Promise<void> {
    this.queue = this.queue.then(async () => {
      if (this.isDisposed) return;
      this.stopWatching();
      const problem = await work().catch(
        (error: unknown) =>
          `The launcher cannot be written (${messageOf(error)}). Make ${this.home.root} writable.`,
      );
      await this.watch();
      if (!this.isDisposed) this.report(problem);
    });
    return this.queue;
  }

  private async watch(): Promise<void> {
    const { home } = this;
    const found = await manifestFile(home)
      .read()
      .catch(() => undefined);
    if (this.isDisposed) return;
    const versions = join(home.root, 'versions');
    const folders = [home.bin, versions, ...(found?.copy ? [join(versions, found.copy)] : [])];
    this.checkIn(checkEveryMs);
    this.watchers = folders.flatMap((folder) => watchFolder(folder, () => this.checkIn(this.settleMs)) ?? []);
  }

  private checkIn(ms: number): void {
    this.stopWatching();
    this.timer = setTimeout(() => void this.check(), ms).unref();
  }

  private stopWatching(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }
}
