import type { Shell } from '../../system/shells';
import type { Exports } from './exports';

/** The shells that can run one of our scripts. */
export type ScriptShell = Exclude<Shell, 'cmd'>;

export const isScriptShell = (shell: Shell | undefined): shell is ScriptShell =>
  shell !== undefined && shell !== 'cmd';

/** fish and PowerShell have no subshells, so our script and the command run in the shell's own process. */
export const runsWithoutSubshell = (shell: Shell | undefined): boolean =>
  shell === 'fish' || shell === 'powershell';

/** A shell for which Termspan has no script. It is started with the command's file as its last argument. */
export interface Interpreter {
  words: string[];
  /** What the file's name must end with. */
  ending?: string;
}

export interface CommandWork {
  command: string;
  cwd?: string;
  /**
   * The changes to the environment that the command starts with. If this is absent, its own changes are not
   * recorded.
   */
  exports?: Exports;
  interpreter?: Interpreter;
}

/** A program that is started as a job of the shell itself, so that it can be suspended. */
export interface LaunchWork {
  words: string[];
  /** An alias or a function of the program's name runs in its place. */
  honoursAliases: boolean;
}

/** How a run looks in an editor's terminal. A run in a tmux pane has none of this. */
export interface Display {
  /** Printed before the run, for the user to see. */
  preview: string;
  title?: string;
  /** The title stays on the tab after the run. */
  keepsTitle?: boolean;
}

export interface Job {
  shell: ScriptShell;
  work: CommandWork | LaunchWork;
  display?: Display;
  /** The shell's own integration tells the editor that the script has started, so the script does not. */
  isReported?: boolean;
}

/**
 * The files of a run's folder. Termspan writes `script`, `command`, `run.json` and `go`, which holds one of the words
 * of `Route`. The script writes the others.
 */
export type RunFile =
  | 'script'
  | 'command'
  | 'go'
  /** The shell has started to read the script. */
  | 'began'
  /** The script is about to print its opening, and to wait for `go`. */
  | 'ready'
  /** What a later extension host needs to take the run over. */
  | 'run.json'
  /** The environment before and after the command, as `env -0` prints it, and the folder that it ended in. */
  | 'before'
  | 'after'
  | 'cwd'
  /** The names of the exported variables, while bash lists them. */
  | 'names'
  /** The pid of a job that the command has left running. */
  | 'background'
  /** The output, where it goes through a pipe. */
  | 'output'
  /** In tmux, the pid of the process that copies the pane's output to `output`. */
  | 'copier'
  /** The command's exit code. */
  | 'status'
  /** The script has ended. The terminal's own shell writes this, and `status` counts only once it is there. */
  | 'done';

/** Gives the path of one of a run's files, quoted for the script's shell. */
export type QuotedPath = (file: RunFile) => string;

/** Whether the output is read from the terminal, or has to be piped to a file. */
export type Route = 'stream' | 'pipe';

/** What a script is written from. */
export interface Script extends Job {
  id: string;
  pathOf: (file: RunFile) => string;
}

/**
 * Keeps a command from waiting in a pager or an editor. Git expands its two variables only when it runs them,
 * so a command that sets PAGER or EDITOR itself still gets what it set.
 */
export const noPagerOrEditor: Exports = {
  PAGER: { value: 'cat' },
  GIT_PAGER: { value: '$PAGER' },
  EDITOR: { value: 'true' },
  GIT_EDITOR: { value: '${VISUAL:-$EDITOR}' },
  AWS_PAGER: { value: 'cat' },
  GH_PAGER: { value: 'cat' },
  JJ_PAGER: { value: 'cat' },
  BAT_PAGER: { value: 'cat' },
  VISUAL: {},
  MANPAGER: {},
  PSQL_PAGER: {},
  SYSTEMD_PAGER: {},
};

/** Windows has no `cat` and no `true`. Git and gh take "cat" for no pager, and Git has a `true` of its own. */
export const noPagerOrEditorOnWindows: Exports = {
  GIT_PAGER: { value: 'cat' },
  GIT_EDITOR: { value: 'true' },
  GH_PAGER: { value: 'cat' },
};
