import { basename } from 'node:path/posix';
import { walkUp } from './ancestry';
import { type ProcessInfo, type ProcessTable, valueIn } from './table';

/** Calls into the kernel of macOS. Each gives what the kernel wrote, or undefined if the call failed. */
export interface MacKernel {
  sysctl(name: number[]): Buffer | undefined;
  pidInfo(pid: number, flavor: number, size: number): Buffer | undefined;
  /** A character device's name in /dev. */
  deviceName(device: number): string | undefined;
}

// The numbers here are those of xnu 11417 (macOS 15), and are the same on arm64 and x64.

/** sys/sysctl.h: CTL_KERN, then KERN_PROC with KERN_PROC_PID or KERN_PROC_UID, or KERN_PROCARGS2. */
const processByPid = [1, 14, 1];
const processesByUser = [1, 14, 5];
const argumentsByPid = [1, 49];

/**
 * The offsets in struct kinfo_proc. proc_pidinfo has the same facts, but refuses another user's process,
 * such as `login` or `sudo`.
 */
const kinfo = {
  size: 648,
  startSeconds: 0,
  flags: 32,
  state: 36,
  pid: 40,
  name: 243,
  parent: 560,
  group: 564,
  device: 572,
  foreground: 576,
};
/** sys/proc.h: P_EXEC, SSTOP and SZOMB. */
const hasExecuted = 0x4000;
const stopped = 4;
const zombie = 5;
const noDevice = -1;

/** sys/proc_info.h: PROC_PIDVNODEPATHINFO, and the offset of pvi_cdir.vip_path in its struct. */
const vnodePaths = { flavor: 9, size: 2352, cwd: 152 };

function stringAt(bytes: Buffer, offset: number): string {
  return bytes.toString('utf8', offset, bytes.indexOf(0, offset));
}

/** KERN_PROCARGS2 is argc, the program's path, padding, the arguments and then the environment. */
export function parseArguments(bytes: Buffer): { argv: string[]; environment: string[] } {
  if (bytes.length < 4) return { argv: [], environment: [] };
  const count = bytes.readInt32LE(0);
  const strings = bytes
    .toString('utf8', 4)
    .replace(/^[^\0]*\0+/, '')
    .split('\0');
  // A process that sets its title overwrites its arguments with that title and zeros.
  const argv = strings.slice(0, count).join('\0').replace(/\0+$/, '').split('\0');
  return { argv: argv[0] ? argv : [], environment: strings.slice(count).filter(Boolean) };
}

export function macProcesses(kernel: MacKernel): ProcessTable {
  // Names are cached, because devname searches all of /dev and a device keeps its name.
  const ttys = new Map<number, string>();
  const ttyOf = (device: number): string | undefined => {
    const name = ttys.get(device) ?? (device === noDevice ? undefined : kernel.deviceName(device));
    if (name) ttys.set(device, name);
    return name && `/dev/${name}`;
  };
  // The kernel withholds another user's arguments, and the environment of Apple's own programs.
  const argumentsOf = (pid: number): ReturnType<typeof parseArguments> =>
    parseArguments(kernel.sysctl([...argumentsByPid, pid]) ?? Buffer.alloc(0));
  const records = (name: number[]): Buffer[] => {
    const bytes = kernel.sysctl(name);
    if (!bytes || bytes.length % kinfo.size !== 0) throw new Error('The kernel did not list its processes.');
    return Array.from({ length: bytes.length / kinfo.size }, (_, at) =>
      bytes.subarray(at * kinfo.size),
    ).filter((record) => record[kinfo.state] !== zombie);
  };
  const describe = (record: Buffer): ProcessInfo => {
    const pid = record.readInt32LE(kinfo.pid);
    const { argv } = argumentsOf(pid);
    const program = argv[0] ?? stringAt(record, kinfo.name);
    return {
      pid,
      parent: record.readInt32LE(kinfo.parent),
      // The time is in whole seconds, as ps gives it, so that a stored start time matches whichever table is in use.
      start: String(record.readBigInt64LE(kinfo.startSeconds)),
      name: basename(program),
      argv: argv.length > 0 ? argv : [program],
      group: record.readInt32LE(kinfo.group),
      foreground: record.readInt32LE(kinfo.foreground),
      forked: (record.readInt32LE(kinfo.flags) & hasExecuted) === 0,
      ...(record[kinfo.state] === stopped && { stopped: true }),
      tty: ttyOf(record.readInt32LE(kinfo.device)),
    };
  };
  const get = (pid: number): ProcessInfo | undefined => records([...processByPid, pid]).map(describe)[0];
  const ownWhere = (test: (record: Buffer) => boolean): ProcessInfo[] =>
    records([...processesByUser, process.getuid?.() ?? 0])
      .filter(test)
      .map(describe);
  return {
    get: async (pid) => get(pid),
    ancestry: async (pid) => walkUp(pid, get),
    named: async (name) => ownWhere((record) => name.test(stringAt(record, kinfo.name))),
    children: async (pid) => ownWhere((record) => record.readInt32LE(kinfo.parent) === pid),
    async cwd(pid) {
      const paths = kernel.pidInfo(pid, vnodePaths.flavor, vnodePaths.size);
      return (paths && stringAt(paths, vnodePaths.cwd)) || undefined;
    },
    variable: async (pid, name) => valueIn(argumentsOf(pid).environment, name),
  };
}
