import { join } from 'node:path';
import { type JsonObject, parseObject } from '../base/json';
import type { Subject } from './subject';

/** The agent's own file in a folder that has a PID.json for each process, with the time of its last change. */
export async function ownStatusFile(
  subject: Subject,
  folder: string,
): Promise<{ status: JsonObject; at: number } | undefined> {
  for (const name of await subject.files.names(folder)) {
    if (!/^\d+\.json$/.test(name) || !(await subject.owns(parseInt(name)))) continue;
    const file = await subject.files.text(join(folder, name));
    const status = file && parseObject(file.text);
    // An older file was left by a process that had the same pid.
    if (status && file.at >= subject.startedAt) return { status, at: file.at };
  }
  return undefined;
}
