import { existsSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf } from '../../base/errors';
import { walkUp } from './ancestry';
import { type ProcessInfo, type ProcessTable, valueIn } from './table';

/** PF_FORKNOEXEC: the process has forked, and has not run a program since. */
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
    ...(state === 'T' && { stopped: true }),
    // The major numbers 136 to 143 are those of pseudo-terminals.
    tty: major >= 136 && major <= 143 ? `/dev/pts/${(major - 136) * 256 + minor}` : undefined,
  };
}

/** These errors mean that the process has ended, or that it is another user's and /proc is mounted to hide those. */
const absent = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM'];

/** Reads /proc synchronously: it never waits for a disk, and takes microseconds. */
export function linuxProcesses(root = '/proc'): ProcessTable {
  const unlessAbsent = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      // If /proc itself is missing, a missing file does not mean that the process has ended.
      if (absent.includes(codeOf(error) ?? '') && existsSync(`${root}/self`)) return undefined;
      throw error;
    }
  };
  const text = (pid: number, file: string): string =>
    unlessAbsent(() => readFileSync(`${root}/${pid}/${file}`, 'utf8')) ?? '';
  const get = (pid: number): ProcessInfo | undefined => {
    const stat = parseStat(text(pid, 'stat'));
    return stat && { ...stat, argv: text(pid, 'cmdline').replace(/\0+$/, '').split('\0') };
  };
  return {
    get: async (pid) => get(pid),
    ancestry: async (pid) => walkUp(pid, get),
    async named(name) {
      const found: ProcessInfo[] = [];
      const pids = (await readdir(root)).map(Number).filter(Boolean);
      for (const [index, pid] of pids.entries()) {
        if (index % 200 === 199) await nextTurn();
        if (!name.test(text(pid, 'comm').trim())) continue;
        const isOurs = unlessAbsent(() => statSync(`${root}/${pid}`).uid) === process.getuid?.();
        const info = isOurs ? get(pid) : undefined;
        if (info) found.push(info);
      }
      return found;
    },
    // The kernel lists children by the thread that started them.
    children: async (pid) =>
      (unlessAbsent(() => readdirSync(`${root}/${pid}/task`)) ?? [])
        .flatMap((thread) => text(pid, `task/${thread}/children`).match(/\d+/g) ?? [])
        .flatMap((child) => get(Number(child)) ?? []),
    cwd: async (pid) => unlessAbsent(() => readlinkSync(`${root}/${pid}/cwd`)),
    variable: async (pid, name) => valueIn(text(pid, 'environ').split('\0'), name),
  };
}
