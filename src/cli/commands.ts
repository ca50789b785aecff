import type { Command, Commands, Word } from './declaration';
import type { FlagName } from './flags';

const word = (name: string): Word => ({ name });
const optional = (name: string): Word => ({ name, isOptional: true });
const oneOrMore = (name: string): Word => ({ name, isRepeatable: true });
const any = (name: string): Word => ({ name, isOptional: true, isRepeatable: true });

const choosingTools: FlagName[] = ['toolsets', 'tools', 'exclude-tools'];
const connecting: FlagName[] = [
  'config',
  'transport',
  'era',
  'header',
  'root',
  'window',
  'relogin',
  'stored-auth-only',
  'any-issuer',
  'client-id',
  'client-metadata-url',
  'timeout',
  'format',
];

// Each import() is a bundle of its own, so that a command loads only its own code.
const script: Command['load'] = () => import('./script');
const client: Command['load'] = () => import('./client/command');
const stored: Command['load'] = () => import('./client/stored');
const shellSupport: Command['load'] = () => import('./shell-support');

/** Declares a command that sends a request to an MCP server, in a session or over a connection of its own. */
function method(summary: string, { flags = [], ...more }: Partial<Command> = {}): Command {
  return {
    summary,
    flags: [...flags, 'session', 'server', 'meta', ...connecting],
    takesServerCommand: true,
    load: client,
    ...more,
  };
}

export const commands: Commands = {
  title: {
    summary: "Name this terminal's tab",
    words: [oneOrMore('TEXT')],
    flags: ['window'],
    examples: ['termspan title "Release build"'],
    load: script,
  },
  notify: {
    summary: 'Show a notification that leads to this terminal',
    words: [oneOrMore('TEXT')],
    flags: ['level', 'window'],
    examples: ['make && termspan notify built'],
    load: script,
  },
  ask: {
    summary: 'Ask the user in the Agents view, and print the answer; fails if there is none',
    words: [oneOrMore('QUESTION')],
    flags: ['options', 'timeout', 'window'],
    flagHelp: { timeout: 'how long to wait; default: 600' },
    examples: ['termspan ask "Deploy?" --options yes,no'],
    load: () => import('./ask'),
  },
  agents: { summary: 'List the agents of all windows', flags: ['format'], load: () => import('./agents') },
  open: {
    summary: 'Open a file in this window',
    words: [word('FILE[:LINE[:COLUMN]]')],
    flags: ['focus', 'window'],
    examples: ['termspan open src/app.ts:12'],
    load: script,
  },
  image: {
    summary: 'Show an image in this window',
    words: [word('FILE')],
    flags: ['caption', 'window'],
    examples: ['termspan image plot.png --caption "Latency"'],
    load: script,
  },
  mcp: {
    summary: "The MCP server that agents spawn: relays stdio to this terminal's window",
    flags: ['window', 'lean', ...choosingTools],
    flagHelp: { window: "a window's name, pid or socket, from outside its terminals; bare, the only one" },
    examples: ['termspan mcp --window my-project --toolsets inspect'],
    load: () => import('./mcp'),
  },
  serve: {
    summary: 'An MCP server on stdio with the tmux tools alone, and no editor',
    flags: [...choosingTools, 'require-confirmation', 'socket-name', 'socket-path', 'tmux'],
    examples: ['termspan serve --toolsets inspect --tools send_keys'],
    load: () => import('./serve'),
  },
  doctor: {
    summary: 'Check each step on the way from this terminal to the editor',
    flags: ['pause'],
    load: () => import('./doctor'),
  },

  'servers/list': { summary: 'List the servers in the catalogs', flags: ['config', 'format'], load: stored },
  'servers/show': {
    summary: "Show a server's definition, with secrets masked",
    words: [word('NAME')],
    flags: ['config', 'format'],
    load: stored,
  },
  connect: {
    summary: 'Open a session, and make it the current one',
    words: [optional('NAME|URL')],
    flags: ['name', ...connecting],
    takesServerCommand: true,
    examples: [
      'termspan connect files --config .vscode/mcp.json',
      'termspan connect --name docs https://example.com/mcp',
      'termspan connect --name ev -- node server.js',
    ],
    load: client,
  },
  disconnect: {
    summary: 'Close a session, and end its server',
    words: [optional('NAME')],
    flags: ['session', 'format'],
    load: client,
  },
  'sessions/list': { summary: 'List the sessions', flags: ['format'], load: client },
  'sessions/show': {
    summary: "Show a session's server, protocol and capabilities",
    words: [optional('NAME')],
    flags: ['session', 'format'],
    load: client,
  },
  'sessions/use': {
    summary: 'Make a session the current one',
    words: [word('NAME')],
    flags: ['format'],
    load: client,
  },
  'sessions/restart': {
    summary: "End a session's server, and connect again in the same way",
    words: [optional('NAME')],
    flags: ['session', 'timeout', 'format'],
    examples: ['termspan sessions/restart ev'],
    load: client,
  },
  ping: method('Check that a server answers, and say how soon'),
  'tools/list': method("List a server's tools", { examples: ['termspan tools/list --server editor'] }),
  'tools/get': method("Describe a tool, with each argument's type, choices and meaning", {
    words: [word('TOOL')],
    examples: ['termspan tools/get get-sum'],
  }),
  'tools/call': method('Call a tool; "-" reads a JSON object of arguments from stdin', {
    words: [word('TOOL'), any('key=value|key:=JSON|{JSON}|-')],
    flags: ['task', 'output'],
    describesWord: true,
    examples: [
      'termspan tools/call get-sum a=1 b=2 --format json',
      `termspan tools/call get-sum '{"a": 1, "b": 2}'`,
      'termspan tools/call get-sum --help',
      'termspan tools/call get-tiny-image --output logo.png',
    ],
  }),
  'resources/list': method('List resources'),
  'resources/templates/list': method('List resource templates'),
  'resources/read': method('Read a resource', {
    words: [word('URI')],
    flags: ['output'],
    examples: ['termspan resources/read tmux://sessions --server editor'],
  }),
  'resources/subscribe': method('Print each update of a resource, until Ctrl-C', { words: [word('URI')] }),
  'prompts/list': method('List prompts'),
  'prompts/get': method('Get a prompt', {
    words: [word('PROMPT'), any('key=value')],
    flags: ['output'],
    examples: ['termspan prompts/get args-prompt city=Oslo'],
  }),
  'completion/complete': method('Complete an argument, given as key=start, of a prompt or a URI template', {
    words: [word('PROMPT'), word('ARGUMENT'), any('key=value')],
    examples: ['termspan completion/complete completable-prompt department=En'],
  }),
  'logging/setLevel': method('Set the least level that the server logs', {
    words: [word('LEVEL')],
    examples: ['termspan logging/setLevel debug'],
  }),
  'logging/tail': method("Print the server's last 100 log messages and then new ones, until Ctrl-C"),
  'roots/list': method('List the roots that the server is offered'),
  'roots/set': method('Replace the roots that the server is offered', {
    words: [any('PATH')],
    examples: ['termspan roots/set . ../lib'],
  }),
  'tasks/list': method('List tasks'),
  'tasks/get': method("Show a task's status", { words: [word('ID')] }),
  'tasks/result': method("Wait for a task's result", { words: [word('ID')], flags: ['output'] }),
  'tasks/update': method('Answer what a task waits for; with no answers given, you are asked', {
    words: [word('ID'), any('key:=JSON|{JSON}')],
  }),
  'tasks/cancel': method('Cancel a task', { words: [word('ID')] }),
  'auth/list': { summary: 'List the stored logins', flags: ['format'], load: stored },
  'auth/clear': {
    summary: 'Remove a stored login',
    words: [optional('URL')],
    flags: ['all', 'yes', 'format'],
    examples: ['termspan auth/clear --all --yes'],
    load: stored,
  },
  'daemon/status': { summary: 'Say whether the session daemon runs', flags: ['format'], load: client },
  'daemon/stop': { summary: 'End the daemon and all its servers', flags: ['format'], load: client },
  'daemon/run': { summary: 'Be the daemon', isInternal: true, load: () => import('./daemon-process') },
  'daemon/session': {
    summary: "Be a session's process",
    isInternal: true,
    load: () => import('./session-process'),
  },

  private: {
    summary: 'Print variables that give a shell a daemon and token of its own',
    words: [{ ...optional('powershell'), choices: ['powershell'] }],
    examples: ['eval "$(termspan private)"'],
    load: shellSupport,
  },
  completions: {
    summary: 'Print completions for bash, zsh or fish',
    words: [{ ...word('SHELL'), choices: ['bash', 'zsh', 'fish'] }],
    examples: ['eval "$(termspan completions bash)"', 'termspan completions fish | source'],
    load: shellSupport,
  },
  hook: {
    summary: "Report an agent's hook event from stdin; always succeeds",
    words: [word('AGENT')],
    flags: ['wait'],
    isLenient: true,
    load: () => import('./hook'),
  },
  uninstall: {
    summary: 'Take Termspan out of the agents, and remove the launcher',
    load: () => import('./uninstall'),
  },
  help: {
    summary: 'Describe a command, or list the tools',
    words: [optional('COMMAND|tools')],
    isLenient: true,
    load: () => import('./help'),
  },
};
