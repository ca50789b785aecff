import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type JsonObject, parseObject } from '../base/json';
import { until } from '../base/until';
import { readText, writeAtomically } from './files';
import { tryLock } from './lock';

const lockMs = 5_000;

export interface Format<T> {
  version: number;
  /** What a file that does not exist yet holds. */
  empty: T;
  /** Nothing if the data is not of this format. */
  parse(data: JsonObject): T | undefined;
}

/** A stored file that several processes share. What cannot be read is an error, and is never overwritten. */
export class JsonFile<T extends object> {
  constructor(
    readonly path: string,
    private readonly format: Format<T>,
  ) {}

  async read(): Promise<T> {
    const text = await readText(this.path);
    if (text === undefined) return this.format.empty;
    const data = parseObject(text.trim());
    if (Number(data?.version) > this.format.version)
      throw new Error(`${this.path} was written by a later release of Termspan. Update Termspan.`);
    const value = data?.version === this.format.version ? this.format.parse(data) : undefined;
    if (!value) throw new Error(`${this.path} is damaged. Mend it or move it away.`);
    return value;
  }

  /** No other process writes between the read that `change` is given and the write of its result. */
  async update(change: (value: T) => T | Promise<T>): Promise<void> {
    await mkdir(dirname(this.path), { recursive: true, mode: 0o700 });
    let unlock: (() => void) | undefined;
    await until(() => (unlock = tryLock(`${this.path}.lock`)), lockMs);
    if (!unlock) throw new Error(`${this.path} is in use by another window. Try again.`);
    try {
      const value = await change(await this.read());
      writeAtomically(this.path, JSON.stringify({ ...value, version: this.format.version }));
    } finally {
      unlock();
    }
  }
}
