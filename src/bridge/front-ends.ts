import { resolve } from 'node:path';
import { recognise } from '../agents/recognise';
import { isSameFolder } from '../system/paths';
import type { ProcessTable } from '../system/processes/table';
import { type Lineage, lineageOf } from './lineage';

/**
 * Finds the front end, the process in a terminal, of a caller that runs under an agent's shared daemon. It is the one
 * with the caller's working directory, provided that the user has exactly one. Front ends outside the editor count too,
 * and so does one whose directory cannot be known. `undecidable` means that two could have started the caller;
 * `Connection` remembers that, since it stays true after one of them has exited.
 */
export async function frontEndOf(
  { chain: [caller], daemonOf: agent }: Lineage,
  cwd: string | undefined,
  processes: ProcessTable,
): Promise<number | 'undecidable' | undefined> {
  if (!agent?.recognise.frontEnd || !caller || !cwd) return undefined;
  const possible = [];
  for (const info of await processes.named(new RegExp(`^${agent.program}`, 'i'))) {
    const front =
      recognise(info.argv) === agent &&
      !agent.recognise.isDaemon?.(info.argv) &&
      agent.recognise.frontEnd(info.argv);
    if (!front || (await lineageOf(info.pid, processes)).daemonOf) continue;
    const own = await processes.cwd(info.pid);
    const isHere = own !== undefined && (await isSameFolder(resolve(own, front.folder ?? ''), cwd));
    if (isHere || front.anywhere || own === undefined) possible.push({ info, isHere });
  }
  // A front end starts before the MCP servers that it asks for, so one that is younger than the caller is ruled out.
  const [only, another] = possible.filter(({ info }) => Number(info.start) <= Number(caller.start));
  if (another) return 'undecidable';
  return only?.isHere && possible.length === 1 ? only.info.pid : undefined;
}
