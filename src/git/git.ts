import { dirname } from 'node:path';
import { cleanEnvironment } from '../system/environment';
import { findProgram } from '../system/programs';
import { failureOf, type ProgramResult, runForBytes } from '../system/run';
import { neverBare, readArguments, type ReadCommand, readEnvironment, withoutFilters } from './confinement';
import { GitError } from './errors';
import { findTop } from './layout';

export const maxOutputMiB = 50;

export interface GitOptions {
  /** The programs to try before "git" on PATH, as the editor's git.path names them. */
  paths?: () => string[];
  env?: NodeJS.ProcessEnv;
  readMs?: number;
}

export interface Invocation {
  input?: string;
  timeoutMs?: number;
}

/** The time limit for `change`. It is long because a commit's hooks may run tests, or a submodule may be fetched. */
const changeMs = 10 * 60_000;

/**
 * An editor that git has opened, as for a commit message, inherits these variables. They would point every git command
 * at that one repository, so they are removed.
 */
const repositoryVariables = /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;

/** The one way to run git. Git is always started at the top of a work tree, and may not search above it. */
export class Git {
  constructor(private readonly options: GitOptions = {}) {}

  async topOf(folder: string): Promise<string> {
    const top = await findTop(folder);
    if (top === undefined) throw new GitError('notRepository', `${folder} is in no git repository.`);
    return top;
  }

  /**
   * Runs a command that starts no program which the repository names, and writes nothing. An error does not quote git,
   * because git quotes files that it cannot parse, and a repository can link those to any file of the user's.
   */
  read(top: string, command: ReadCommand, ...args: string[]): Promise<Buffer> {
    return this.readWith(top, {}, command, ...args);
  }

  async readWith(top: string, how: Invocation, command: ReadCommand, ...args: string[]): Promise<Buffer> {
    const { input, timeoutMs = this.options.readMs ?? 15_000 } = how;
    const filtersOff = command === 'status' ? withoutFilters((await this.settings(top, how)).keys()) : [];
    const all = [...filtersOff, ...readArguments(command, args)];
    const ran = await this.run(top, all, readEnvironment, timeoutMs, input);
    if (ran.status === 0) return ran.stdout;
    throw new GitError('failed', `git ${command} failed in ${top}. Run "git status" there to see why.`);
  }

  /** The configuration that holds in a repository, with each key's last value. */
  async settings(top: string, how: Invocation = {}): Promise<Map<string, string>> {
    const entries = String(await this.readWith(top, how, 'config', '-z', '--list')).split('\0');
    return new Map(
      entries.map((entry) => {
        const [key = '', value = 'true'] = entry.split('\n');
        return [key, value];
      }),
    );
  }

  /**
   * Runs any command, with the repository's hooks and filters. Use it only for what the user or an execute tool has
   * asked for.
   */
  async change(top: string, ...args: string[]): Promise<Buffer> {
    const ran = await this.run(top, args, {}, changeMs);
    const failure = failureOf({ ...ran, stdout: String(ran.stdout) });
    if (failure) throw new GitError('failed', `git: ${failure}`);
    return ran.stdout;
  }

  private async run(
    top: string,
    args: string[],
    variables: NodeJS.ProcessEnv,
    timeoutMs: number,
    input?: string,
  ): Promise<ProgramResult<Buffer>> {
    const inherited = Object.entries(cleanEnvironment(this.options.env)).filter(
      ([name]) => !repositoryVariables.test(name),
    );
    const env = {
      ...Object.fromEntries(inherited),
      GIT_CEILING_DIRECTORIES: dirname(top),
      GIT_TERMINAL_PROMPT: '0',
      ...variables,
    };
    const job = {
      program: this.program(),
      args: ['--no-pager', ...neverBare, ...args],
      cwd: top,
      input,
      timeoutMs,
      maxMiB: maxOutputMiB,
    };
    const ran = await runForBytes(job, env);
    if (ran.timedOut)
      throw new GitError(
        'timedOut',
        `git did not end within ${Math.ceil(timeoutMs / 1000)} seconds in ${top}.`,
      );
    // Git's message is translated, but it names this setting in every language.
    if (ran.status === 128 && ran.stderr.includes('safe.directory'))
      throw new GitError(
        'notOwner',
        `${top} is another user's. The user can add it to git's safe.directory.`,
      );
    return ran;
  }

  private program(): string {
    for (const candidate of [...(this.options.paths?.() ?? []), 'git']) {
      const found = findProgram(candidate, this.options.env?.PATH);
      if (found) return found;
    }
    throw new GitError('notInstalled', 'git was not found. The user can install it, or set git.path.');
  }
}
