export interface Flag {
  help: string;
  /** The name of the flag's value in the help. A flag with none is a switch. */
  value?: string;
  choices?: readonly string[];
  isRepeatable?: boolean;
  /** The flag may be given with no value, which is then the empty string. */
  isValueOptional?: boolean;
}

/** Every flag. A flag means the same in each command that takes it. */
export const flags = {
  format: { value: 'FORMAT', choices: ['text', 'json'], help: 'text, or json for bare JSON' },
  window: {
    value: 'W',
    isValueOptional: true,
    help: 'a window, from outside its terminals; bare, the only one',
  },
  timeout: { value: 'SECONDS', help: 'how long to wait with no answer or progress; default: 300' },

  level: { value: 'LEVEL', help: 'info, warning or error' },
  options: { value: 'A,B', help: 'two to six answers to choose from; default: any text' },
  focus: { help: 'move the keyboard there too' },
  caption: { value: 'TEXT', help: 'one line under it' },
  pause: { help: 'wait for Enter at the end' },
  wait: { help: 'for a request: print the answer, if the user gives one in the editor' },

  toolsets: { value: 'A,B', help: 'inspect, manage, execute, teardown (or TERMSPAN_TOOLSETS)' },
  tools: { value: 'A,B', help: 'single tools besides those (or TERMSPAN_TOOLS)' },
  'exclude-tools': { value: 'A,B', help: 'tools to leave out; this wins (or TERMSPAN_EXCLUDE_TOOLS)' },
  lean: { help: 'list the tmux tools only while a tmux server runs (see termspan.tmux.list)' },
  'require-confirmation': { help: 'refuse to kill for a client that cannot ask its user' },
  'socket-name': { value: 'NAME', help: 'the default server, as for tmux -L' },
  'socket-path': { value: 'PATH', help: 'the default server, as for tmux -S' },
  tmux: { value: 'PROGRAM', help: 'the tmux to run' },

  name: { value: 'NAME', help: "the session's name" },
  session: { value: 'NAME', help: 'instead of the current session (or TERMSPAN_SESSION)' },
  server: { value: 'NAME|URL', help: 'connect for this command alone; or end with -- COMMAND' },
  config: { value: 'FILE', isRepeatable: true, help: 'a catalog to use instead of the usual ones' },
  transport: {
    value: 'KIND',
    choices: ['http', 'sse', 'auto'],
    help: 'http or sse, for a URL; default: try them in that order',
  },
  era: {
    value: 'ERA',
    choices: ['legacy', 'modern'],
    help: 'legacy or modern (2026-07-28); default: ask the server',
  },
  header: {
    value: '"NAME: VALUE"',
    isRepeatable: true,
    help: 'an HTTP header; ${VAR} in it is read from the environment',
  },
  root: { value: 'PATH', isRepeatable: true, help: 'a root to offer the server' },
  relogin: { help: 'forget the stored login first' },
  'stored-auth-only': { help: 'fail rather than open a browser' },
  'any-issuer': { help: 'accept login metadata that names another issuer, as some older servers have' },
  'client-id': { value: 'ID', help: 'a registered OAuth client; its secret goes in TERMSPAN_CLIENT_SECRET' },
  'client-metadata-url': { value: 'URL', help: 'an OAuth client ID metadata document' },
  meta: { value: 'KEY=VALUE', isRepeatable: true, help: "for the request's _meta; or a JSON object" },
  task: { help: 'start it as a task, and print the task' },
  output: { value: 'FILE', help: "save the result's images and other binary content, or else its text" },
  all: { help: 'remove all of them' },
  yes: { help: 'confirm --all' },
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof flags;

type ValueOf<Declared> = Declared extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Declared extends { isRepeatable: true }
    ? string[]
    : Declared extends { value: string }
      ? string
      : boolean;

/** The flags of one command line. */
export type Flags = { [Name in FlagName]?: ValueOf<(typeof flags)[Name]> };
