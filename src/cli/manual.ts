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
  help: { usage: '[COMMAND|tools]', summary: 'Describe a command, or list the tools' },
};
