import { createHash } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { StoredOAuthClientInformation, StoredOAuthTokens } from '@modelcontextprotocol/client';
import { codeOf } from '../../base/errors';
import { JsonFile } from '../../system/json-file';
import { serverLimits } from '../server-limits';

export interface StoredLogin {
  url: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  expiresAt?: number;
}

export function withTokens(login: StoredLogin, tokens: StoredOAuthTokens | undefined): StoredLogin {
  return { ...login, tokens, expiresAt: tokens?.expires_in && Date.now() + tokens.expires_in * 1000 };
}

/** OAuth logins, a file for each server. */
export class LoginStore {
  constructor(private readonly folder: string) {}

  async list(): Promise<StoredLogin[]> {
    const names = (await this.names()).filter((name) => name.endsWith('.json'));
    const logins = await Promise.all(names.map((name) => this.file(name).read()));
    return logins.filter((login) => login !== undefined);
  }

  async get(url: string): Promise<StoredLogin> {
    return (await this.file(nameOf(url)).read()) ?? { url };
  }

  /** No other process changes this login while `change` runs. */
  update(url: string, change: (login: StoredLogin) => StoredLogin | Promise<StoredLogin>): Promise<void> {
    const changeStored = async (stored: StoredLogin | undefined): Promise<StoredLogin | undefined> => {
      const login = stored ?? { url };
      const changed = await change(login);
      return changed === login ? stored : changed;
    };
    return this.file(nameOf(url)).update(changeStored, { waitMs: serverLimits.refreshWaitMs });
  }

  /** Removes one server's login, or all, and says how many there were. */
  async clear(url?: string): Promise<number> {
    const names = (await this.names()).filter((name) => url === undefined || name.startsWith(nameOf(url)));
    const logins = names.filter((name) => name.endsWith('.json'));
    for (const name of logins) await this.file(name).remove();
    // A damaged login that was moved aside may still hold tokens.
    for (const name of names.filter((one) => one.includes('.json.damaged')))
      await rm(join(this.folder, name), { force: true });
    return logins.length;
  }

  private async names(): Promise<string[]> {
    try {
      return await readdir(this.folder);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return [];
      throw error;
    }
  }

  private file(name: string): JsonFile<StoredLogin | undefined> {
    return new JsonFile<StoredLogin | undefined>(join(this.folder, name), {
      version: 1,
      empty: undefined,
      parse: (data) => (typeof data.url === 'string' ? { ...data, url: data.url } : undefined),
      // A damaged file is no great loss, since the user can log in again.
      dispensable: true,
    });
  }
}

function nameOf(url: string): string {
  const { origin, pathname } = new URL(url);
  const hash = createHash('sha256').update(origin + pathname.replace(/\/$/, ''));
  return `${hash.digest('hex').slice(0, 32)}.json`;
}
