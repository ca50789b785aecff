import { basename } from 'node:path/posix';
import { walkUp } from './ancestry';
import type { Query } from './query';
import type { ProcessInfo, ProcessTable } from './table';

const columns = 'pid=,ppid=,pgid=,tpgid=,flags=,state=,tty=,lstart=,args=';
const row =
  /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(-?\d+)\s+([\da-f]+)\s+(\S+)\s+(\S+)\s+(\w{3} \w{3} +\d+ [\d:]+ \d{4})\s+(.*)$/;
/** P_EXEC: the process has run a program since its fork. */
const execFlag = 0x4000;

// ps joins arguments with spaces, so these patterns have to guess which spaces lie inside an argument. A path
// is taken to go on through capitalised words to the next slash, as in "Visual Studio Code.app/", unless it
// already names a program.
const program = String.raw`/s?bin/[^/\s]+|\.(?:[cm]?js|sh)`;
const restOfFolder = String.raw`(?: (?:[A-Z\d(][^/\s]*|-))* [^-./~"\s][^/\s]*/\S*`;
// The editor hands fish and PowerShell its integration script as one argument.
const sourcing = String.raw`(?:source|\.) "[^"]*"`;
const argument = new RegExp(String.raw`${sourcing}|/\S*(?:(?<!${program})${restOfFolder})*|\S+`, 'g');

export function parsePs(output: string): ProcessInfo[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, group, foreground, flags = '', state, tty, started = '', args] =
      row.exec(line) ?? [];
    if (args === undefined || state?.startsWith('Z')) return [];
    const argv = args.match(argument) ?? [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      start: String(Date.parse(`${started} UTC`) / 1000),
      name: basename(argv[0] ?? ''),
      argv,
      group: Number(group),
      foreground: Number(foreground),
      forked: (parseInt(flags, 16) & execFlag) === 0,
      ...(state?.startsWith('T') && { stopped: true }),
      tty: tty?.startsWith('tty') ? `/dev/${tty}` : undefined,
    };
  });
}

/** lsof doubles a backslash, and spells out the bytes of what its locale cannot print. */
function parseLsof(output: string): string | undefined {
  return /^n(.+)$/m
    .exec(output)?.[1]
    ?.replace(/\\\\|(?:\\x[\da-f]{2})+/g, (escape) =>
      escape === '\\\\' ? '\\' : String(Buffer.from(escape.replaceAll('\\x', ''), 'hex')),
    );
}

/** The process table for macOS when the native module does not load. */
export function psProcesses(query: Query): ProcessTable {
  const ps = async (...which: string[]): Promise<ProcessInfo[]> =>
    parsePs(await query('/bin/ps', ['-ww', '-o', columns, ...which]));
  return {
    // ps fails in the same way for a pid that is gone as for a fault of its own. Asking for launchd (pid 1) too
    // makes it succeed in the first case.
    get: async (pid) => (await ps('-p', `1,${pid}`)).find((info) => info.pid === pid),
    async ancestry(pid) {
      const all = await ps('-ax');
      return walkUp(pid, (wanted) => all.find((info) => info.pid === wanted));
    },
    named: async (name) => (await ps('-x')).filter((info) => name.test(info.name)),
    children: async (pid) => (await ps('-x')).filter((info) => info.parent === pid),
    cwd: async (pid) =>
      parseLsof(await query('/usr/sbin/lsof', ['-a', '-p', String(pid), '-d', 'cwd', '-Fn'])),
    async variable(pid, name) {
      const line = await query('/bin/ps', ['-ww', '-E', '-o', 'command=', '-p', String(pid)]);
      return new RegExp(` ${name}=(.*?)(?= \\w+=|$)`, 'm').exec(line)?.[1];
    },
  };
}
