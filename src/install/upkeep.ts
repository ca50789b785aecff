import type { FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf } from '../base/errors';
import { exists, watchFolder } from '../system/files';
import { laterFormat } from '../system/json-file';
import type { Home } from './home';
import { install, type ReleaseSource } from './install';
import { isIntact, isNewer, type Manifest, manifestFile } from './manifest';

/** The launcher is also checked this often, because a watcher misses changes on a network drive and in subfolders. */
const checkEveryMs = 60_000;

/** Installs the launcher, and puts it back while the window is open if a cleaner or a full disk damages it. */
export class Upkeep {
  private watchers: FSWatcher[] = [];
  private timer?: NodeJS.Timeout;
  private queue = Promise.resolve();
  private isDisposed = false;

  /**
   * `report` is called after each check, with the problem if there is one. `settleMs` is the wait after a change, which
   * lets whatever is removing files finish.
   */
  constructor(
    private readonly home: Home,
    private readonly source: ReleaseSource,
    private readonly report: (problem?: string) => void,
    private readonly settleMs = 1_000,
  ) {}

  start(): Promise<void> {
    return this.enqueue(() => this.install());
  }

  check(): Promise<void> {
    return this.enqueue(() => this.repair());
  }

  dispose(): void {
    this.isDisposed = true;
    this.stopWatching();
  }

  /** An intact launcher of another build is left alone. Otherwise two windows would replace each other's for ever. */
  private async repair(): Promise<string | undefined> {
    const { home, source } = this;
    const file = manifestFile(home);
    if (!(await exists(file.path)) && (await exists(home.root)) && !(await exists(home.script)))
      return 'The launcher has been uninstalled. Reload the window to put it back.';
    const found = await file.read().catch((error: unknown) => {
      if (codeOf(error) !== laterFormat) throw error;
    });
    if (found && !isNewer(source.release, found.release) && (await isIntact(home, found))) return undefined;
    if (!(await exists(source.dist)))
      return 'The launcher is damaged, and this release is gone. Reload the window.';
    return this.install();
  }

  private async install(): Promise<undefined> {
    await install(this.home, this.source).catch(async (error: unknown) => {
      // On a full or read-only disk, an intact launcher that is already there still works.
      const found = await this.readManifest();
      if (!found || !(await isIntact(this.home, found))) throw error;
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
    const found = await this.readManifest();
    if (this.isDisposed) return;
    const versions = join(home.root, 'versions');
    const folders = [home.bin, versions, ...(found?.copy ? [join(versions, found.copy)] : [])];
    this.checkIn(checkEveryMs);
    this.watchers = folders.flatMap((folder) => watchFolder(folder, () => this.checkIn(this.settleMs)) ?? []);
  }

  /** Gives nothing if the manifest cannot be read. */
  private readManifest(): Promise<Manifest | undefined> {
    return manifestFile(this.home)
      .read()
      .catch(() => undefined);
  }

  private checkIn(ms: number): void {
    this.stopWatching();
    this.timer = setTimeout(() => {
      void this.check();
    }, ms).unref();
  }

  private stopWatching(): void {
    clearTimeout(this.timer);
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }
}
