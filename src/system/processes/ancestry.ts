import type { ProcessInfo } from './table';

const maxDepth = 128;

/** The process `pid`, then its parent, and so on. */
export function walkUp(pid: number, get: (pid: number) => ProcessInfo | undefined): ProcessInfo[] {
  const chain: ProcessInfo[] = [];
  let info = get(pid);
  while (info && chain.length < maxDepth) {
    chain.push(info);
    info = info.parent > 0 && info.parent !== info.pid ? get(info.parent) : undefined;
  }
  return chain;
}

/**
 * On Windows a process keeps its parent's pid after that parent has exited, and the pid may be reused. A real
 * parent is never younger than its child.
 */
export function isParentOf(parent: ProcessInfo, child: ProcessInfo): boolean {
  return child.parent === parent.pid && BigInt(parent.start) <= BigInt(child.start);
}

/** Like `walkUp`, but the chain ends before a process that has only reused a parent's pid. */
export function walkUpOnWindows(pid: number, get: (pid: number) => ProcessInfo | undefined): ProcessInfo[] {
  const chain = walkUp(pid, get);
  const orphan = chain.findIndex((child, at) => {
    const parent = chain[at + 1];
    return !parent || !isParentOf(parent, child);
  });
  return chain.slice(0, orphan + 1);
}
