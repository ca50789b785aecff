import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Caller } from '../ports/caller';
import type { Editor } from '../ports/editor';

export interface Found {
  path: string;
  kind: 'file' | 'folder';
  size: number;
}

/** The folders that a relative path is tried against, in order. */
export function baseFolders(caller: Caller, editor: Editor): string[] {
  return [...(caller.cwd ? [caller.cwd] : []), ...editor.folders()];
}

function candidates(path: string, from: string[]): string[] {
  if (/^file:\/\//i.test(path)) return [fileURLToPath(path)];
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(path))
    throw new Error(`${path} is a URL. Save it to a file, and give the path.`);
  if (/^~([/\\]|$)/.test(path)) return [join(homedir(), path.slice(1))];
  return isAbsolute(path) ? [resolve(path)] : [...new Set(from.map((base) => resolve(base, path)))];
}

/** Finds the file or folder that a tool's path argument names, or returns undefined. */
export async function lookFor(path: string, from: string[]): Promise<Found | undefined> {
  for (const candidate of candidates(path, from)) {
    const stats = await stat(candidate).catch(() => undefined);
    if (!stats) continue;
    // Opening a pipe or a device would hang.
    if (!stats.isFile() && !stats.isDirectory()) throw new Error(`${candidate} is not a regular file.`);
    return { path: candidate, kind: stats.isFile() ? 'file' : 'folder', size: stats.size };
  }
  return undefined;
}

/** Like `lookFor`, but throws if nothing is found, or if it is not of this `kind`. */
export async function locate(path: string, from: string[], kind?: Found['kind']): Promise<Found> {
  const found = await lookFor(path, from);
  if (!found) {
    const tried = candidates(path, from).join(', ') || 'nowhere, for want of a folder to start from';
    throw new Error(`${path} was not found. Looked at: ${tried}. Give the full path.`);
  }
  if (kind && found.kind !== kind) throw new Error(`${found.path} is a ${found.kind}, not a ${kind}.`);
  return found;
}
