import { basename } from 'node:path/posix';
import type { ProcessInfo, ProcessTable } from '../../tools/ports/processes';
import { walkUp } from './ancestry';

/** Runs a program and gives its output, which is empty if it failed. */
export type Query = (program: string, args: string[]) => Promise<string>;

const columns = 'pid=,ppid=,pgid=,tpgid=,flags=,state=,tty=,lstart=,args=';
const row =
  /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+([\da-f]+)\s+(\S+)\s+(\S+)\s+(\w{3} \w{3} +\d+ [\d:]+ \d{4})\s+(.*)$/;
const execFlag = 0x4000;

export function parsePs(output: string): ProcessInfo[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, group, foreground, flags = '', state, tty, started = '', args] =
      row.exec(line) ?? [];
    if (args === undefined || state?.startsWith('Z')) return [];
    // ps joins arguments with spaces. A space inside a path shows by a relative path following it.
    const argv = args.match(/\/\S*(?: [^-/\s][^/\s]*\/\S*)*|\S+/g) ?? [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      start: String(Date.parse(`${started} UTC`) / 1000),
      name: basename(argv[0] ?? ''),
      argv,
      group: Number(group),
      foreground: Number(foreground),
      forked: (parseInt(flags, 16) & execFlag) === 0,
      tty: tty?.startsWith('tty') ? `/dev/${tty}` : undefined,
    };
  });
}

export function macProcesses(query: Query): ProcessTable {
  const ps = async (...which: string[]): Promise<ProcessInfo[]> =>
    parsePs(await query('/bin/ps', ['-ww', '-o', columns, ...which]));
  return {
    get: async (pid) => (await ps('-p', String(pid)))[0],
    async ancestry(pid) {
      const all = await ps('-ax');
      return walkUp(pid, (wanted) => all.find((info) => info.pid === wanted));
    },
    named: async (name) => (await ps('-x')).filter((info) => name.test(info.name)),
    cwd: async (pid) =>
      /^n(.+)$/m.exec(await query('/usr/sbin/lsof', ['-a', '-p', String(pid), '-d', 'cwd', '-Fn']))?.[1],
    async variable(pid, name) {
      const line = await query('/bin/ps', ['-ww', '-E', '-o', 'command=', '-p', String(pid)]);
      return new RegExp(` ${name}=(.*?)(?= \\w+=|$)`, 'm').exec(line)?.[1];
    },
  };
}
