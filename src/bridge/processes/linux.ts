import { readFileSync, readlinkSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { setImmediate as breathe } from 'node:timers/promises';
import type { ProcessInfo, ProcessTable } from '../../tools/ports/processes';
import { walkUp } from './ancestry';

const forkedFlag = 0x40;

/** The fields of /proc/PID/stat. A name may itself hold spaces and parentheses. */
export function parseStat(stat: string): Omit<ProcessInfo, 'argv'> | undefined {
  const close = stat.lastIndexOf(')');
  const fields = stat.slice(close + 2).split(' ');
  const [state, parent, group, , device, foreground, flags] = fields;
  const start = fields[19];
  if (start === undefined || state === 'Z') return undefined;
  const major = (Number(device) >> 8) & 0xfff;
  const minor = (Number(device) & 0xff) | ((Number(device) >> 12) & 0xfff00);
  return {
    pid: parseInt(stat),
    name: stat.slice(stat.indexOf('(') + 1, close),
    parent: Number(parent),
    start,
    group: Number(group),
    foreground: Number(foreground),
    forked: (Number(flags) & forkedFlag) !== 0,
    tty: major >= 136 && major <= 143 ? `/dev/pts/${(major - 136) * 256 + minor}` : undefined,
  };
}

/** Reads /proc synchronously: it never waits for a disk, and takes microseconds. */
export function linuxProcesses(root = '/proc'): ProcessTable {
  const attempt = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch {
      return undefined;
    }
  };
  const text = (pid: number, file: string): string =>
    attempt(() => readFileSync(`${root}/${pid}/${file}`, 'utf8')) ?? '';
  const get = (pid: number): ProcessInfo | undefined => {
    const stat = parseStat(text(pid, 'stat'));
    return stat && { ...stat, argv: text(pid, 'cmdline').replace(/\0+$/, '').split('\0') };
  };
  return {
    get: async (pid) => get(pid),
    ancestry: async (pid) => walkUp(pid, get),
    async named(name) {
      const found: ProcessInfo[] = [];
      const pids = (await readdir(root).catch(() => [])).map(Number).filter(Boolean);
      for (const [index, pid] of pids.entries()) {
        if (index % 200 === 199) await breathe();
        if (!name.test(text(pid, 'comm').trim())) continue;
        const info =
          attempt(() => statSync(`${root}/${pid}`).uid) === process.getuid?.() ? get(pid) : undefined;
        if (info) found.push(info);
      }
      return found;
    },
    cwd: async (pid) => attempt(() => readlinkSync(`${root}/${pid}/cwd`)),
    variable: async (pid, name) =>
      text(pid, 'environ')
        .split('\0')
        .find((entry) => entry.startsWith(`${name}=`))
        ?.slice(name.length + 1),
  };
}
