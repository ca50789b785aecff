import { createHash, randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pMap from 'p-map';
import { readBytes, whileBusy, writeAtomically } from '../../system/files';

/** A reference to a stored piece of JSON. */
export interface Ref {
  hash: string;
  size: number;
}

export function hashOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}

const jsonOf = (data: object): Buffer => Buffer.from(JSON.stringify({ version: 1, data }));

/**
 * A folder of files that are named by the SHA-256 of their bytes. Whoever writes or removes one must hold the lock of
 * their journal.
 */
export class Objects {
  constructor(private readonly folder: string) {}

  async prepare(): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
  }

  /**
   * Stores bytes without flushing them, which would keep an agent waiting. `read` notices an object that a power cut
   * has damaged.
   */
  async put(bytes: Buffer, hash = hashOf(bytes)): Promise<string> {
    const path = join(this.folder, hash);
    if ((await stat(path).catch(() => undefined))?.size === bytes.length) return hash;
    const draft = `${path}.${randomUUID()}`;
    try {
      await writeFile(draft, bytes, { mode: 0o600 });
      await whileBusy(() => rename(draft, path));
    } catch (error) {
      await rm(draft, { force: true });
      throw error;
    }
    return hash;
  }

  /** Stores bytes and flushes them to the disk. Use it where this is about to be their only copy. */
  async putDurably(bytes: Buffer): Promise<string> {
    const hash = hashOf(bytes);
    await writeAtomically(join(this.folder, hash), bytes, 0o600, { evenIfSame: true });
    return hash;
  }

  async read(hash: string): Promise<Buffer> {
    const bytes = /^[\da-f]{64}$/.test(hash) && (await readBytes(join(this.folder, hash)));
    if (!bytes || hashOf(bytes) !== hash) throw new Error("Termspan's copy has expired or is damaged.");
    return bytes;
  }

  async putJson(data: object): Promise<Ref> {
    const bytes = jsonOf(data);
    return { hash: await this.put(bytes), size: bytes.length };
  }

  async putJsonDurably(data: object): Promise<Ref> {
    const bytes = jsonOf(data);
    return { hash: await this.putDurably(bytes), size: bytes.length };
  }

  /** The cast is safe: the hash proves that `putJson` wrote these bytes, and the journal's version fixes their type. */
  async readJson<T>({ hash }: Ref): Promise<T> {
    return (JSON.parse(String(await this.read(hash))) as { data: T }).data;
  }

  /** Removes every file but these objects, including the drafts that killed writers have left. */
  async keepOnly(hashes: { has(hash: string): boolean }): Promise<void> {
    const unused = (await readdir(this.folder).catch(() => [])).filter((name) => !hashes.has(name));
    await pMap(unused, (name) => rm(join(this.folder, name), { force: true }), { concurrency: 4 });
  }
}
