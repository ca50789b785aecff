import { isObject } from '../base/json';
import { JsonFile } from '../system/json-file';
import { limits } from '../wire/limits';

/** When each window, by its pid, last failed to answer a hook. */
interface Failures {
  failedAt: Record<string, unknown>;
}

export function backOffFile(path: string): JsonFile<Failures> {
  return new JsonFile<Failures>(path, {
    version: 1,
    empty: { failedAt: {} },
    parse: ({ failedAt }) => (isObject(failedAt) ? { failedAt } : undefined),
    dispensable: true,
  });
}

/**
 * Remembers which windows have lately failed to answer, so that the next hooks do not wait long for them. Each
 * hook is a process of its own, so this is kept in a file.
 */
export class BackOff {
  private readonly file: JsonFile<Failures>;

  constructor(
    path: string,
    private readonly now = Date.now,
  ) {
    this.file = backOffFile(path);
  }

  /** The pids of the windows that have failed lately. Once there are none, the file is removed. */
  async windows(): Promise<number[]> {
    const pids = Object.keys(this.recent(await this.file.read())).map(Number);
    if (pids.length === 0) await this.file.remove();
    return pids;
  }

  record({ failed, answered }: { failed: number[]; answered?: number }): Promise<void> {
    const change = (found: Failures): Failures => {
      const failedAt = this.recent(found);
      for (const pid of failed) failedAt[pid] ??= this.now();
      if (answered !== undefined) delete failedAt[answered];
      return { failedAt };
    };
    return this.file.update(change, { waitMs: limits.hookBriefMs });
  }

  private recent({ failedAt }: Failures): Failures['failedAt'] {
    const isRecent = (at: unknown): boolean => Math.abs(this.now() - Number(at)) < limits.hookBackOffMs;
    return Object.fromEntries(Object.entries(failedAt).filter(([, at]) => isRecent(at)));
  }
}
