import { timeSlices } from '../base/slices';
import { branchAt } from './branch';
import { statusOptions } from './confinement';
import type { Git, Invocation } from './git';
import { commitNamed } from './trees';

export interface Head {
  /** Nothing before the first commit. */
  commit?: string;
  /** Nothing while HEAD is detached. */
  branch?: string;
}

/** Paths are relative to the top of the work tree, with forward slashes. A folder's path ends in a slash. */
export interface Status extends Head {
  /** Tracked files that differ from HEAD, in the index or on disk. */
  changed: string[];
  /** The only folders among these are nested repositories. */
  untracked: string[];
  ignored: string[];
}

/** In porcelain v2, the path follows seven fields in an ordinary entry ("1"), and nine in one with a conflict ("u"). */
const trackedEntry = /^(?:1(?: \S+){7}|u(?: \S+){9}) ([^]*)/;

export async function readHead(git: Git, top: string): Promise<Head> {
  return { commit: await commitNamed(git, top, 'HEAD'), branch: await branchAt(git, top) };
}

/** Lists what differs from HEAD. Submodules are not looked at. */
export async function readStatus(git: Git, top: string, how: Invocation = {}): Promise<Status> {
  const output = await git.readWith(top, how, 'status', ...statusOptions);
  const status: Status = { changed: [], untracked: [], ignored: [] };
  const yieldIfDue = timeSlices();
  for (const entry of String(output).split('\0')) {
    const tracked = trackedEntry.exec(entry)?.[1];
    if (tracked) status.changed.push(tracked);
    else if (entry.startsWith('? ')) status.untracked.push(entry.slice(2));
    else if (entry.startsWith('! ')) status.ignored.push(entry.slice(2));
    else {
      status.commit ??= /^# branch\.oid ([\da-f]+)$/.exec(entry)?.[1];
      status.branch ??= /^# branch\.head (?!\(detached\))(.+)/.exec(entry)?.[1];
    }
    const pause = yieldIfDue();
    if (pause) await pause;
  }
  return status;
}
