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

/** Every command, for help, completions and the docs. */
export const manual: Record<string, Page> = {
  title: { usage: 'TEXT', summary: "Name this terminal's tab", examples: ['termspan title "Release build"'] },
  notify: {
    usage: 'TEXT',
    summary: 'Show a notification that leads to this terminal',
    options: { '--level LEVEL': 'info, warning or error' },
    examples: ['make && termspan notify built'],
  },
  open: {
    usage: 'FILE[:LINE[:COLUMN]]',
    summary: 'Open a file in this window',
    options: { '--focus': 'move the keyboard there too' },
    examples: ['termspan open src/app.ts:12'],
  },
  image: {
    usage: 'FILE',
    summary: 'Show an image in this window',
    options: { '--caption TEXT': 'one line under it' },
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
  hook: {
    usage: 'AGENT',
    summary: "Report an agent's hook event from stdin; prints nothing and always succeeds",
  },
  help: { usage: '[COMMAND|tools]', summary: 'Describe a command, or list the tools' },
};
