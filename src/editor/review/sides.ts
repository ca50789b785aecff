// The URIs of the two sides of a change. Each URI holds all that is needed to read its content after a reload.
import { dirname, join } from 'node:path';
import * as vscode from 'vscode';
import { parseObject } from '../../base/json';
import { findBareAbove } from '../../git/layout';
import { inBatches } from '../../git/trees';
import { standInFor } from '../../review/change-text';
import { type Change, sizeOf } from '../../review/changes';
import { batchBytes, readVersions } from '../../review/committed';
import { Disk } from '../../review/disk';
import type { ChangeSet } from '../../review/scopes';
import type { Turns } from '../../review/turns';
import { hasSameContent, type Version } from '../../review/version';
import { checkpointScheme } from '../showing/revisions';

export interface StoredSide {
  journal: string;
  top: string;
  path: string;
  side: 'before' | 'after';
  version: Version;
}

export interface Pair {
  originalUri?: vscode.Uri;
  modifiedUri?: vscode.Uri;
}

/**
 * The editor asks for a diff's files one by one, but git reads many at once far more quickly. So this many batches
 * are read ahead, and kept for `aheadMs`.
 */
const aheadBatches = 4;
const aheadMs = 30_000;

const uriOf = (path: string, data: object): vscode.Uri =>
  vscode.Uri.file(path).with({ scheme: checkpointScheme, query: JSON.stringify(data) });

export function storedUri({ journal, top, path, side, version }: StoredSide): vscode.Uri {
  return uriOf(join(top, path), { journal, top, path, side, version });
}

export function textUri(path: string, text: string): vscode.Uri {
  return uriOf(path, { text });
}

export function storedSideOf(uri: vscode.Uri): StoredSide | undefined {
  const data = uri.scheme === checkpointScheme ? parseObject(uri.query) : undefined;
  return data?.version ? (data as unknown as StoredSide) : undefined;
}

/** Makes the URIs for the sides of a diff, and reads their content from the checkpoint store. */
export class Sides {
  private readonly ahead = new Map<string, Promise<Buffer | undefined>>();

  constructor(private readonly turns: Turns) {}

  async read(uri: vscode.Uri): Promise<Buffer> {
    const stored = storedSideOf(uri);
    if (!stored) return Buffer.from(String(parseObject(uri.query)?.text));
    const source = this.turns.sourceOf(stored.journal, stored.top);
    const bytes = (await this.ahead.get(uri.query)) ?? (await readVersions(source, [stored.version]))[0];
    return bytes ?? Buffer.from('This version is no longer stored.\n');
  }

  /**
   * The URIs for each change. The right side is the file on disk, if that is still as the change left it. With
   * `asBytes`, a binary file such as a picture is shown itself, and not a text that describes it.
   */
  async pairsOf(journal: string, { top, changes, isCurrent }: ChangeSet, asBytes = false): Promise<Pair[]> {
    const disk = new Disk(top);
    const bare = new Map<string, Promise<unknown>>();
    const stored: StoredSide[] = [];
    const isOnDisk = async ({ path, after }: Change): Promise<boolean> => {
      const folder = dirname(join(top, path));
      // A file in a bare repository is not opened from disk, since the editor's git extension would run the programs
      // that the repository's configuration names.
      if (!bare.has(folder))
        bare.set(
          folder,
          findBareAbove(folder).catch(() => true),
        );
      if (await bare.get(folder)) return false;
      const seen = isCurrent ? undefined : await disk.see(path).catch(() => undefined);
      return isCurrent || (seen !== undefined && hasSameContent(seen.version, after));
    };
    const pairOf = async (change: Change): Promise<Pair> => {
      const { path, from = path, before, after, kind } = change;
      const isShown = kind === 'text' || (asBytes && kind === 'binary');
      const sideOf = (one: StoredSide): vscode.Uri | undefined => {
        if (one.version.is === 'absent') return undefined;
        if (!isShown) return textUri(join(top, one.path), standInFor(one.version, kind));
        stored.push(one);
        return storedUri(one);
      };
      const isLive = isShown && after.is !== 'absent' && (await isOnDisk(change));
      return {
        originalUri: sideOf({ journal, top, path: from, side: 'before', version: before }),
        modifiedUri: isLive
          ? vscode.Uri.file(join(top, path))
          : sideOf({ journal, top, path, side: 'after', version: after }),
      };
    };
    const pairs: Pair[] = [];
    for (const batch of inBatches(changes, () => 1, 32))
      pairs.push(...(await Promise.all(batch.map(pairOf))));
    this.readAhead(journal, top, stored);
    return pairs;
  }

  private readAhead(journal: string, top: string, sides: StoredSide[]): void {
    const batches = inBatches(sides, ({ version }) => sizeOf(version), batchBytes);
    for (const batch of batches.slice(0, aheadBatches)) {
      const reading = readVersions(
        this.turns.sourceOf(journal, top),
        batch.map(({ version }) => version),
      ).catch(() => []);
      const keys = batch.map((side) => storedUri(side).query);
      for (const [at, key] of keys.entries())
        this.ahead.set(
          key,
          reading.then((contents) => contents[at]),
        );
      setTimeout(() => keys.forEach((key) => this.ahead.delete(key)), aheadMs).unref();
    }
  }
}
