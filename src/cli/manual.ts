export interface Page {
  usage: string;
  summary: string;
  options?: Record<string, string>;
  examples?: string[];
}

const toolOptions = {
  '--toolsets A,B': 'inspect, manage, execute, teardown (or TERMSPAN_TOOLSETS)',
  '--tools A,B': 'single tools besides those (or TERMSPAN_TOOLS)',
  '--exclude-tools A,B': 'tools to leave out; this wins (or TERMSPAN_EXCLUDE_TOOLS)',
};

const format = { '--format FORMAT': 'text, or json for bare JSON' };
const config = { '--config FILE': 'a catalog to use instead of the usual ones; can be repeated' };
const connecting = {
  ...config,
  '--transport KIND': 'http or sse, for a URL; default: try them in that order',
  '--era ERA': 'legacy or modern (2026-07-28); default: ask the server',
  '--header "NAME: VALUE"': 'an HTTP header; ${VAR} in it is read from the environment',
  '--root PATH': 'a root to offer the server; can be repeated',
  '--window [W]': 'for editor: the window, from outside its terminals',
  '--relogin': 'forget the stored login first',
  '--stored-auth-only': 'fail rather than open a browser',
  '--any-issuer': 'accept login metadata that names another issuer, as some older servers have',
  '--client-id ID': 'a registered OAuth client; its secret goes in TERMSPAN_CLIENT_SECRET',
  '--client-metadata-url URL': 'an OAuth client ID metadata document',
  '--timeout SECONDS': 'how long to wait with no answer or progress; default: 300',
  ...format,
};
const session = { '--session NAME': 'instead of the current session (or TERMSPAN_SESSION)' };
const window = { '--window [W]': 'a window, from outside its terminals' };

function method(usage: string, summary: string, example?: string, own = {}): Page {
  const calling = {
    ...session,
    '--server NAME|URL': 'connect for this command alone; or end with -- COMMAND',
    '--meta KEY=VALUE': "for the request's _meta; or a JSON object",
  };
  return {
    usage,
    summary,
    options: { ...own, ...calling, ...connecting },
    examples: example ? [`termspan ${example}`] : undefined,
  };
}

/** Every command, for help, completions and the docs. */
export const manual: Record<string, Page> = {
  title: {
    usage: 'TEXT',
    summary: "Name this terminal's tab",
    options: window,
    examples: ['termspan title "Release build"'],
  },
  notify: {
    usage: 'TEXT',
    summary: 'Show a notification that leads to this terminal',
    options: { '--level LEVEL': 'info, warning or error', ...window },
    examples: ['make && termspan notify built'],
  },
  ask: {
    usage: 'QUESTION',
    summary: 'Ask the user in the Agents view, and print the answer; fails if there is none',
    options: {
      '--options A,B': 'two to six answers to choose from; default: any text',
      '--timeout SECONDS': 'how long to wait; default: 600',
      ...window,
    },
    examples: ['termspan ask "Deploy?" --options yes,no'],
  },
  agents: { usage: '', summary: 'List the agents of all windows', options: format },
  open: {
    usage: 'FILE[:LINE[:COLUMN]]',
    summary: 'Open a file in this window',
    options: { '--focus': 'move the keyboard there too', ...window },
    examples: ['termspan open src/app.ts:12'],
  },
  image: {
    usage: 'FILE',
    summary: 'Show an image in this window',
    options: { '--caption TEXT': 'one line under it', ...window },
    examples: ['termspan image plot.png --caption "Latency"'],
  },
  mcp: {
    usage: '[--window [NAME|PID|SOCKET]]',
    summary: "The MCP server that agents spawn: relays stdio to this terminal's window",
    options: { '--window [W]': 'attach from outside the terminals; bare, the only window', ...toolOptions },
    examples: ['termspan mcp --window my-project --toolsets inspect'],
  },
  serve: {
    usage: '[OPTIONS]',
    summary: 'An MCP server on stdio with the tmux tools alone, and no editor',
    options: {
      ...toolOptions,
      '--require-confirmation': 'refuse to kill for a client that cannot ask its user',
      '--socket-name NAME': 'the default server, as for tmux -L',
      '--socket-path PATH': 'the default server, as for tmux -S',
      '--tmux PROGRAM': 'the tmux to run',
    },
    examples: ['termspan serve --toolsets inspect --tools send_keys'],
  },
  doctor: { usage: '', summary: 'Check each link from the runtime folder to this terminal' },
  'servers/list': {
    usage: '',
    summary: 'List the servers in the catalogs',
    options: { ...config, ...format },
  },
  'servers/show': {
    usage: 'NAME',
    summary: "Show a server's definition, with secrets masked",
    options: { ...config, ...format },
  },
  connect: {
    usage: '[NAME|URL] [-- command]',
    summary: 'Open a session, and make it the current one',
    options: { '--name NAME': "the session's name", ...connecting },
    examples: [
      'termspan connect files --config .vscode/mcp.json',
      'termspan connect --name docs https://example.com/mcp',
      'termspan connect --name ev -- node server.js',
    ],
  },
  disconnect: {
    usage: '[NAME]',
    summary: 'Close a session, and end its server',
    options: { ...session, ...format },
  },
  'sessions/list': { usage: '', summary: 'List the sessions', options: format },
  'sessions/show': {
    usage: '[NAME]',
    summary: "Show a session's server, protocol and capabilities",
    options: { ...session, ...format },
  },
  'sessions/use': { usage: 'NAME', summary: 'Make a session the current one', options: format },
  'tools/list': method('', "List a server's tools", 'tools/list --server editor'),
  'tools/call': method(
    'TOOL [key=value|key:=JSON|-]...',
    'Call a tool; "-" reads a JSON object of arguments from stdin',
    'tools/call get-sum a=1 b=2 --format json',
    { '--task': 'start it as a task, and print the task' },
  ),
  'resources/list': method('', 'List resources'),
  'resources/templates/list': method('', 'List resource templates'),
  'resources/read': method('URI', 'Read a resource', 'resources/read tmux://sessions --server editor'),
  'resources/subscribe': method('URI', 'Print each update of a resource, until Ctrl-C'),
  'prompts/list': method('', 'List prompts'),
  'prompts/get': method('PROMPT [key=value]...', 'Get a prompt', 'prompts/get args-prompt city=Oslo'),
  'completion/complete': method(
    'PROMPT ARGUMENT [key=value]...',
    'Complete an argument, given as key=start, of a prompt or a URI template',
    'completion/complete completable-prompt department=En',
  ),
  'logging/setLevel': method('LEVEL', 'Set the least level that the server logs', 'logging/setLevel debug'),
  'logging/tail': method('', "Print the server's last 100 log messages and then new ones, until Ctrl-C"),
  'roots/list': method('', 'List the roots that the server is offered'),
  'roots/set': method('[PATH]...', 'Replace the roots that the server is offered', 'roots/set . ../lib'),
  'tasks/list': method('', 'List tasks'),
  'tasks/get': method('ID', "Show a task's status"),
  'tasks/result': method('ID', "Wait for a task's result"),
  'tasks/cancel': method('ID', 'Cancel a task'),
  'auth/list': { usage: '', summary: 'List the stored logins', options: format },
  'auth/clear': {
    usage: '[URL]',
    summary: 'Remove a stored login',
    options: { '--all': 'remove all of them', '--yes': 'confirm --all', ...format },
    examples: ['termspan auth/clear --all --yes'],
  },
  'daemon/status': { usage: '', summary: 'Say whether the session daemon runs', options: format },
  'daemon/stop': { usage: '', summary: 'End the daemon and all its servers', options: format },
  private: {
    usage: '[powershell]',
    summary: 'Print variables that give a shell a daemon and token of its own',
    examples: ['eval "$(termspan private)"'],
  },
  completions: {
    usage: 'SHELL',
    summary: 'Print completions for bash, zsh or fish',
    examples: ['eval "$(termspan completions bash)"', 'termspan completions fish | source'],
  },
  hook: {
    usage: 'AGENT',
    summary: "Report an agent's hook event from stdin; always succeeds",
    options: { '--wait': 'for a request: print the answer, if the user gives one in the editor' },
  },
  uninstall: { usage: '', summary: 'Take Termspan out of the agents, and remove the launcher' },
  help: { usage: '[COMMAND|tools]', summary: 'Describe a command, or list the tools' },
};
