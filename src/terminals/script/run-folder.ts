import { randomBytes } from 'node:crypto';
import {
  closeSync,
  constants,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { until } from '../../base/until';
import { exists, readBytes, whileBusy } from '../../system/files';
import { isWindows } from '../../system/platform';
import { assertPrivate } from '../../system/private-path';
import { quote } from '../../system/shells';
import { type Exports, parseEnvironment, withChanges } from './exports';
import { fishScript } from './fish';
import type { Job, Route, RunFile, Script, ScriptShell } from './job';
import { posixScript } from './posix';
import { commandRunner, powerShellScript, runnerPath } from './powershell';

const maxEnvironmentBytes = 2 * 1024 * 1024;
const readerMs = 5_000;
/** Ends the name of a folder that is being removed. */
export const removedSuffix = '.removed';

/** What a command has left for the next one. */
export interface Leftovers {
  /** Adds the command's changes to the environment to those of earlier commands. */
  exportsAfter: (earlier: Exports) => Exports;
  cwd?: string;
  /** The pid of a job that it has left running. */
  background?: number;
}

/**
 * The private folder of one run, through which Termspan and a shell talk. Its name starts with the pid of
 * the process that made it.
 */
export class RunFolder {
  readonly id: string;

  constructor(
    readonly path: string,
    readonly shell: ScriptShell,
    private readonly commandEnding = '',
  ) {
    this.id = basename(path).replace(/^\d+-/, '');
  }

  /**
   * Makes the folder and writes its script. The writes are synchronous: the files are small and local, and a
   * turn of the event loop for each would cost more than the write.
   */
  static create(runs: string, job: Job): RunFolder {
    const { shell, work } = job;
    const path = join(runs, `${process.pid}-${randomBytes(4).toString('hex')}`);
    mkdirSync(runs, { recursive: true, mode: 0o700 });
    assertPrivate(dirname(runs));
    mkdirSync(path, { mode: 0o700 });
    const folder = new RunFolder(path, shell, 'command' in work ? work.interpreter?.ending : '');
    const script = { ...job, id: folder.id, pathOf: folder.pathOf };
    writeFileSync(folder.pathOf('script'), scriptText(script));
    if ('command' in work) writeFileSync(folder.pathOf('command'), work.command);
    if (shell === 'powershell') writeFileSync(runnerPath(script), commandRunner);
    return folder;
  }

  /** Git Bash takes a Windows path only with forward slashes, and everything else there takes both kinds. */
  readonly pathOf = (file: RunFile): string => {
    const path = join(this.path, file === 'command' ? file + this.commandEnding : file);
    return isWindows && this.shell !== 'powershell' ? path.replaceAll('\\', '/') : path;
  };

  /** The line that makes the shell run the script. It holds the script's path, and none of the command's text. */
  get line(): string {
    const path = quote(this.shell, this.pathOf('script'));
    if (this.shell === 'powershell') return `iex ([IO.File]::ReadAllText(${path}))`;
    // bash gets `eval`, because while it sources a file it does not pass a hangup on, and the program would
    // outlive its terminal. So does sh, which is bash on macOS.
    if (this.shell === 'sh') return `eval "$(command cat ${path})"`;
    if (this.shell === 'bash') return `eval "$(<${path})"`;
    return `${this.shell === 'fish' ? 'source' : '.'} ${path}`;
  }

  /**
   * The keys that enter that line. Ctrl-U first clears what a program has left unread, and the space before it
   * keeps bash from ringing its bell. PowerShell has no such key in all its edit modes.
   */
  keys(indent = ' '): string {
    return `${this.shell === 'powershell' ? '' : ' \x15'}${indent}${this.line}\r`;
  }

  has(file: RunFile): Promise<boolean> {
    return exists(this.pathOf(file));
  }

  /**
   * Lets the waiting script go on by this route. Resolves to false if the script did not take the message in
   * time.
   */
  async release(route: Route): Promise<boolean> {
    const go = this.pathOf('go');
    if (!isWindows && this.shell !== 'powershell') return until(() => writeToPipe(go, route), readerMs, 1);
    writeFileSync(`${go}.draft`, `${route}\n`);
    await whileBusy(async () => renameSync(`${go}.draft`, go));
    // The script removes the file once it has read it. Until then the folder has to stay.
    return until(async () => !(await this.has('go')), readerMs, 1);
  }

  /** How the script ended, or undefined while it runs. A command that was suspended or killed has no exit code. */
  async ending(): Promise<{ exitCode?: number } | undefined> {
    if (!(await this.has('done'))) return undefined;
    const exitCode = parseInt(await this.read('status'));
    return Number.isNaN(exitCode) ? {} : { exitCode };
  }

  async leftovers(): Promise<Leftovers> {
    const files = ['before', 'after', 'cwd', 'background'] as const;
    const [before, after, cwd, background] = await Promise.all(files.map((file) => this.read(file)));
    return {
      exportsAfter: (earlier) =>
        before && after ? withChanges(earlier, parseEnvironment(before), parseEnvironment(after)) : earlier,
      cwd: cwd?.replace(/\n$/, '') || undefined,
      background: Number(background) || undefined,
    };
  }

  /** Removes the folder. A script that has not been released yet then runs nothing. */
  async remove(): Promise<void> {
    const moved = this.path + removedSuffix;
    // The folder is renamed first, so that no script can begin to wait. A script that already waits is told to stop.
    const hasMoved = await whileBusy(async () => renameSync(this.path, moved)).then(
      () => true,
      () => false,
    );
    if (!isWindows) writeToPipe(join(moved, 'go'), 'stop');
    const path = hasMoved ? moved : this.path;
    // A virus scanner can hold a file for longer than these retries last. The next sweep then removes the
    // renamed folder.
    await whileBusy(async () => rmSync(path, { recursive: true, force: true })).catch(() => undefined);
  }

  /**
   * Removes the folder of a run that is over. It waits one turn of the event loop, so that a plain result is
   * sent first.
   */
  removeSoon(): void {
    setImmediate(() => {
      void this.remove();
    });
  }

  /** A file's text, which is empty if the file is missing or cannot be read. */
  async read(file: RunFile): Promise<string> {
    return String((await readBytes(this.pathOf(file), maxEnvironmentBytes).catch(() => '')) ?? '');
  }
}

function scriptText(script: Script): string {
  if (script.shell === 'fish') return fishScript(script);
  if (script.shell === 'powershell') return powerShellScript(script);
  return posixScript(script);
}

/** Writes a line to a named pipe. False while nobody reads it. */
function writeToPipe(pipe: string, word: string): boolean {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK);
    return writeSync(descriptor, `${word}\n`) > 0;
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
