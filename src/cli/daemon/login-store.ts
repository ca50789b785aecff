import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StoredOAuthClientInformation, StoredOAuthTokens } from '@modelcontextprotocol/client';
import { parseObject } from '../../base/json';
import { readIfThere } from '../../system/files';

export interface StoredLogin {
  url: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  expiresAt?: number;
}

/** OAuth logins, a file for each server, so that two commands never write over each other's. */
export class LoginStore {
  constructor(private readonly folder: string) {}

  list(): StoredLogin[] {
    return this.files().flatMap((file) => this.load(file) ?? []);
  }

  get(url: string): StoredLogin {
    return this.load(this.fileOf(url)) ?? { url };
  }

  update(url: string, change: Partial<StoredLogin>): void {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(this.fileOf(url), JSON.stringify({ ...this.get(url), ...change, version: 1 }), {
      mode: 0o600,
    });
  }

  /** Removes one server's login, or all, and says how many there were. */
  clear(url?: string): number {
    const files = (url === undefined ? this.files() : [this.fileOf(url)]).filter((file) => existsSync(file));
    for (const file of files) rmSync(file);
    return files.length;
  }

  private load(file: string): StoredLogin | undefined {
    const stored = parseObject(readIfThere(file) ?? '');
    if (Number(stored?.version) > 1)
      throw new Error(
        `${file} was written by a later Termspan. Update this one, or run "termspan auth/clear".`,
      );
    return typeof stored?.url === 'string' ? { ...stored, url: stored.url } : undefined;
  }

  private files(): string[] {
    const names = existsSync(this.folder) ? readdirSync(this.folder) : [];
    return names.filter((name) => name.endsWith('.json')).map((name) => join(this.folder, name));
  }

  private fileOf(url: string): string {
    const { origin, pathname } = new URL(url);
    return join(
      this.folder,
      `${createHash('sha256')
        .update(origin + pathname.replace(/\/$/, ''))
        .digest('hex')
        .slice(0, 32)}.json`,
    );
  }
}
