// What the system can tell of a terminal from outside, with nothing typed into it.
import { closeSync, constants, openSync, readvSync } from 'node:fs';
import { readdir, readFile, readlink } from 'node:fs/promises';
import { WriteStream } from 'node:tty';
import { codeOf } from '../base/errors';
import { isMacOS, isWindows } from './platform';
import { failureOf, runProgram } from './run';

export interface TtyModes {
  /** The tty gives its program whole lines, and not each key. */
  byLines: boolean;
  echoes: boolean;
  /** Ctrl-C sends a signal, as it does not in a full-screen program. */
  signals: boolean;
  /**
   * The Enter key is translated in the way that a shell's line editor sets up. The `read` builtin does not do
   * that.
   */
  editsLine: boolean;
}

export interface TtySize {
  cols: number;
  rows: number;
}

/** Each method gives undefined where the system has no way to tell. */
export interface TtyProbe {
  modes(tty: string): Promise<TtyModes | undefined>;
  /** Whether some thread is blocked in a read of the tty. A thread that only polls the tty does not count. */
  hasReader(tty: string): boolean | undefined;
  /** What a process's main thread is waiting for. */
  waitOf(pid: number): Promise<'read' | 'poll' | 'child' | 'other' | undefined>;
  /** The regular files that a process has open. */
  openFiles(pid: number): Promise<string[] | undefined>;
  threadNames(pid: number): Promise<string[] | undefined>;
}

const isLinux = !isMacOS && !isWindows;
const queryMs = 2_000;

/** Reads a tty's modes with stty. It throws with the reason if stty fails. */
export async function modesOf(tty: string): Promise<TtyModes> {
  // On macOS, PATH may lead to GNU's stty, which takes another flag.
  const [program, flag] = isMacOS ? ['/bin/stty', '-f'] : ['stty', '-F'];
  const ran = await runProgram({ program, args: [flag, tty, '-a'], timeoutMs: queryMs });
  const failure = failureOf(ran);
  if (failure) throw new Error(failure);
  const flags = new Set(ran.stdout.split(/\s+/));
  const byLines = flags.has('icanon');
  // Readline, fish and PowerShell turn icrnl off, and zsh turns inlcr on.
  return {
    byLines,
    echoes: flags.has('echo'),
    signals: flags.has('isig'),
    editsLine: !byLines && (flags.has('-icrnl') || flags.has('inlcr')),
  };
}

/**
 * Linux lets only one thread read a tty at a time. While one is blocked there, a non-blocking read fails with
 * EAGAIN even if it asks for no bytes, so this test takes none of the input.
 */
function hasReader(tty: string): boolean | undefined {
  if (!isLinux) return undefined;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(tty, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    // For an empty buffer Node's readSync makes no system call, but readvSync does.
    readvSync(descriptor, [Buffer.alloc(0)]);
    return false;
  } catch (error) {
    return codeOf(error) === 'EAGAIN' ? true : undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

async function waitOf(pid: number): ReturnType<TtyProbe['waitOf']> {
  const channel = await readFile(`/proc/${pid}/wchan`, 'utf8').catch(() => '0');
  if (channel === '0') return undefined;
  if (/^(wait_woken|n_tty_read)/.test(channel)) return 'read';
  if (channel.startsWith('do_wait')) return 'child';
  return /^(do_select|do_sys_poll|poll_schedule_timeout|core_sys_select)/.test(channel) ? 'poll' : 'other';
}

async function openFiles(pid: number): Promise<string[] | undefined> {
  if (isLinux) {
    const paths = await readEachEntry(`/proc/${pid}/fd`, (path) => readlink(path));
    return paths?.filter((path) => path.startsWith('/') && !path.startsWith('/dev/'));
  }
  const args = ['-a', '-p', String(pid), '-d', '0-255', '-Fn'];
  const { status, stdout } = await runProgram({ program: '/usr/sbin/lsof', args, timeoutMs: queryMs });
  return status === 0 ? (stdout.match(/(?<=^n)\/(?!dev\/).*/gm) ?? []) : undefined;
}

async function readEachEntry(
  folder: string,
  read: (path: string) => Promise<string>,
): Promise<string[] | undefined> {
  const names = await readdir(folder).catch(() => undefined);
  return names && Promise.all(names.map((name) => read(`${folder}/${name}`).catch(() => '')));
}

/** Neither the editor nor a recording tells a terminal's size, and where cursor moves land depends on it. */
export function sizeOfTty(tty: string | undefined): TtySize {
  const unknown = { cols: 400, rows: 50 };
  if (!tty) return unknown;
  try {
    const fd = openSync(tty, constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    const stream = new WriteStream(fd);
    const { columns: cols, rows } = stream;
    // Where it can, Node's stream opens the tty again for itself, and then does not close our descriptor.
    const reopened = '_handle' in stream && Reflect.get(Object(stream._handle), 'fd') !== fd;
    stream.destroy();
    if (reopened) closeSync(fd);
    return cols > 1 && rows > 0 ? { cols, rows } : unknown;
  } catch {
    return unknown;
  }
}

export const systemTty: TtyProbe = {
  modes: (tty) => modesOf(tty).catch(() => undefined),
  hasReader,
  waitOf,
  openFiles,
  threadNames: (pid) => readEachEntry(`/proc/${pid}/task`, (path) => readFile(`${path}/comm`, 'utf8')),
};
