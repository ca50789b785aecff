import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { recognize } from '../agents/known';
import type { ProcessTable } from '../tools/ports/processes';
import { type Lineage, lineageOf } from './lineage';

/**
 * For a caller under a shared daemon: the one front end with its working directory, if the user has
 * exactly one. Those outside the editor count, and so does one whose directory cannot be known.
 */
export async function frontEndOf(
  { chain: [caller], daemonOf: agent }: Lineage,
  cwd: string | undefined,
  processes: ProcessTable,
): Promise<number | undefined> {
  if (!agent?.frontEnd || !caller || !cwd) return undefined;
  const possible = [];
  for (const info of await processes.named(new RegExp(`^${agent.program}`, 'i'))) {
    const front = recognize(info.argv) === agent && !agent.isDaemon?.(info.argv) && agent.frontEnd(info.argv);
    if (!front || (await lineageOf(info.pid, processes)).daemonOf) continue;
    const own = await processes.cwd(info.pid);
    const isHere = own !== undefined && real(resolve(own, front.folder ?? '')) === real(cwd);
    if (isHere || front.anywhere || own === undefined) possible.push({ info, isHere });
  }
  const [only, another] = possible;
  // A front end starts before the servers that it asks for.
  return only?.isHere && !another && Number(only.info.start) <= Number(caller.start)
    ? only.info.pid
    : undefined;
}

function real(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}
