import type { ProcessInfo } from '../../tools/ports/processes';

const deepest = 128;

export function walkUp(
  pid: number,
  get: (pid: number, child?: ProcessInfo) => ProcessInfo | undefined,
): ProcessInfo[] {
  const chain: ProcessInfo[] = [];
  for (let info = get(pid); info && chain.length < deepest; info = get(info.parent, info)) {
    chain.push(info);
    if (info.parent === info.pid || info.parent < 1) break;
  }
  return chain;
}
