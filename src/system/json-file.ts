import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../base/errors';
import { type JsonObject, parseObject } from '../base/json';
import { SerialQueue } from '../base/serial-queue';
import { until } from '../base/until';
import { exists, readBytes, whileBusy, writeAtomically } from './files';
import { tryLock, type Unlock } from './lock';

const defaultWaitMs = 10_000;
/** The `code` of the error for a file that a later release wrote. */
export const laterFormat = 'LATER_FORMAT';

export interface Format<T> {
  version: number;
  /** What a file that does not exist yet holds. */
  empty: T;
  /** Gives undefined if the data is not of this format. */
  parse(data: JsonObject): T | undefined;
  /** Set if Termspan can do without the content. A damaged file then reads as empty, and an update moves it aside. */
  dispensable?: boolean;
}

/** A stored file that several processes share. What cannot be read is never overwritten. */
export class JsonFile<T extends object | undefined> {
  /** Changes through this object run in order, so that they do not compete with each other for the lock. */
  private readonly queue = new SerialQueue();

  constructor(
    readonly path: string,
    private readonly format: Format<T>,
  ) {}

  async read(): Promise<T> {
    return (await this.load()).value;
  }

  /**
   * No other process writes between the read that `change` is given and the write of its result. If it
   * returns the very value that it was given, nothing is written. `waitMs` limits the wait for the lock.
   */
  update(change: (value: T) => T | Promise<T>, { waitMs = defaultWaitMs } = {}): Promise<void> {
    return this.locked(waitMs, async () => {
      const { value, isDamaged } = await this.load();
      const changed = await change(value);
      if (changed === value) return;
      if (isDamaged) await this.moveAside();
      await writeAtomically(this.path, JSON.stringify({ ...changed, version: this.format.version }));
    });
  }

  /**
   * Removes the file. With `when`, the file is read under the lock, and is removed only if `when` accepts its
   * value.
   */
  remove(when?: (value: T) => boolean): Promise<void> {
    return this.locked(defaultWaitMs, async () => {
      if (!when || when(await this.read())) await whileBusy(() => rm(this.path, { force: true }));
    });
  }

  private async load(): Promise<{ value: T; isDamaged?: boolean }> {
    const { path, format } = this;
    const bytes = await whileBusy(() => readBytes(path)).catch((error: unknown) => {
      throw new Error(`${path} cannot be read (${messageOf(error)}). Make it readable, or move it away.`);
    });
    if (!bytes) return { value: format.empty };
    const data = parseObject(new TextDecoder().decode(bytes));
    if (Number(data?.version) > format.version) {
      const message = `${path} was written by a later release of Termspan. Update Termspan.`;
      throw Object.assign(new Error(message), { code: laterFormat });
    }
    const value = data?.version === format.version ? format.parse(data) : undefined;
    if (value) return { value };
    if (!format.dispensable) throw new Error(`${path} is damaged. Mend it or move it away.`);
    return { value: format.empty, isDamaged: true };
  }

  private async moveAside(): Promise<void> {
    const name = `${this.path}.damaged`;
    const isTaken = await exists(name);
    await whileBusy(() => rename(this.path, isTaken ? `${name}-${Date.now()}` : name));
  }

  private locked(waitMs: number, action: () => Promise<void>): Promise<void> {
    return this.queue.run(async () => {
      const unlock = await this.lock(waitMs);
      try {
        await action();
      } finally {
        await unlock();
      }
    });
  }

  private async lock(waitMs: number): Promise<Unlock> {
    const lock = `${this.path}.lock`;
    await mkdir(dirname(lock), { recursive: true, mode: 0o700 });
    let unlock: Unlock | undefined;
    await until(async () => {
      unlock = await tryLock(lock);
      return unlock;
    }, waitMs);
    if (!unlock)
      throw new Error(`${this.path} is in use by another process, which ${lock} names. Try again.`);
    return unlock;
  }
}
