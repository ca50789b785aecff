// File helpers that the roster's stores and readers share.
import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';

/** The name of the JSON file for a key, which may itself hold any character. */
export function fileNameFor(key: string): string {
  return `${createHash('sha256').update(key).digest('hex').slice(0, 24)}.json`;
}

/** Reads up to `length` bytes from `position`, as UTF-8. */
export async function readRange(file: FileHandle, position: number, length: number): Promise<string> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.toString('utf8', 0, bytesRead);
}
