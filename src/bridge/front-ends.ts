import { realpath } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { recognize } from '../agents/known';
import type { ProcessTable } from '../system/processes/table';
import { type Lineage, lineageOf } from './lineage';

/**
 * For a caller under a shared daemon: the one front end with its working directory, if the user has
 * exactly one. Those outside the editor count, and so does one whose directory cannot be known.
 * Where two could have started the caller, that stays so after one has gone.
 */
export async function frontEndOf(
  { chain: [caller], daemonOf: agent }: Lineage,
  cwd: string | undefined,
  processes: ProcessTable,
): Promise<number | 'undecidable' | undefined> {
  if (!agent?.frontEnd || !caller || !cwd) return undefined;
  const possible = [];
  for (const info of await processes.named(new RegExp(`^${agent.program}`, 'i'))) {
    const front = recognize(info.argv) === agent && !agent.isDaemon?.(info.argv) && agent.frontEnd(info.argv);
    if (!front || (await lineageOf(info.pid, processes)).daemonOf) continue;
    const own = await processes.cwd(info.pid);
    const isHere = own !== undefined && (await isSameFolder(resolve(own, front.folder ?? ''), cwd));
    if (isHere || front.anywhere || own === undefined) possible.push({ info, isHere });
  }
  // A front end starts before the servers that it asks for.
  const [only, another] = possible.filter(({ info }) => Number(info.start) <= Number(caller.start));
  if (another) return 'undecidable';
  return only?.isHere && possible.length === 1 ? only.info.pid : undefined;
}

/** On Windows `relative` ignores case, since the editor gives drive letters in lower case. */
async function isSameFolder(a: string, b: string): Promise<boolean> {
  const real = (path: string): Promise<string> => realpath(path).catch(() => path);
  return relative(await real(a), await real(b)) === '';
}
