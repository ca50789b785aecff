import { readdir, rm, stat } from 'node:fs/promises';
import { join, win32 } from 'node:path';
import { asNumber, asObject, asObjects, type JsonObject } from '../base/json';
import { exists } from '../system/files';
import { JsonFile } from '../system/json-file';
import { assertPrivate } from '../system/private-path';
import { fileNameFor } from './files';

/** The input of one hook, and when its process started. */
export interface HookEvent {
  at: number;
  input: JsonObject;
}

const maxEvents = 4;
/** A file younger than this is not swept: another window may have made it, and not yet have stored the agent's row. */
const keptMs = 10_000;

export function eventsIn({ events }: JsonObject): HookEvent[] {
  return asObjects(events).map(({ at, input }) => ({ at: asNumber(at) ?? 0, input: asObject(input) }));
}

export function missedHooksFile(path: string): JsonFile<{ events: HookEvent[] }> {
  return new JsonFile(path, {
    version: 1,
    empty: { events: [] },
    dispensable: true,
    parse: (data) => ({ events: eventsIn(data) }),
  });
}

/**
 * The last hooks of a conversation that no window took, as during a reload or while its tmux session is detached.
 * A window makes the file, and a hook only adds to one. So nothing is kept of an agent that runs outside the editor.
 */
export class MissedHooks {
  private readonly folder: string;

  constructor(private readonly runtime: string) {
    this.folder = join(runtime, 'missed');
  }

  /** Every hook names its transcript. Only the file's own name counts, since a link can give it another path. */
  pathOf(transcript: string): string {
    return join(this.folder, fileNameFor(win32.basename(transcript)));
  }

  async open(transcript: string): Promise<void> {
    assertPrivate(this.runtime);
    await missedHooksFile(this.pathOf(transcript)).update((found) => ({ ...found }));
  }

  /** Gives false, and stores nothing, if no window follows that conversation. */
  async add(transcript: string, event: HookEvent, waitMs: number): Promise<boolean> {
    const path = this.pathOf(transcript);
    if (!(await exists(path))) return false;
    assertPrivate(this.runtime);
    await missedHooksFile(path).update(({ events }) => ({ events: [...events, event].slice(-maxEvents) }), {
      waitMs,
    });
    return true;
  }

  async close(transcript: string): Promise<void> {
    await rm(this.pathOf(transcript), { force: true });
  }

  /** Removes the files of agents that ended while no window was open. `kept` are the transcripts of live rows. */
  async sweep(kept: string[], now: number): Promise<void> {
    const paths = new Set(kept.map((transcript) => this.pathOf(transcript)));
    for (const name of await readdir(this.folder).catch(() => [])) {
      const path = join(this.folder, name);
      if (!paths.has(path) && now - (await stat(path)).mtimeMs > keptMs) await rm(path, { force: true });
    }
  }
}
