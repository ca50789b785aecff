import type { ProcessInfo } from './table';

const maxDepth = 128;

export function walkUp(pid: number, get: (pid: number) => ProcessInfo | undefined): ProcessInfo[] {
  const chain: ProcessInfo[] = [];
  let info = get(pid);
  while (info && chain.length < maxDepth) {
    chain.push(info);
    info = info.parent > 0 && info.parent !== info.pid ? get(info.parent) : undefined;
  }
  return chain;
}

/** Windows keeps the pid of a parent that has exited, and reuses it. A real parent is never the younger. */
export function isParentOf(parent: ProcessInfo, child: ProcessInfo): boolean {
  return child.parent === parent.pid && BigInt(parent.start) <= BigInt(child.start);
}

/** As `walkUp`, but it stops at a process that has only taken over a parent's pid. */
export function walkUpOnWindows(pid: number, get: (pid: number) => ProcessInfo | undefined): ProcessInfo[] {
  const chain = walkUp(pid, get);
  const orphan = chain.findIndex((child, at) => {
    const parent = chain[at + 1];
    return !parent || !isParentOf(parent, child);
  });
  return chain.slice(0, orphan + 1);
}
