import { type Connecting, mcpServer } from './adapter';

/** The `mcp add` and `mcp remove` commands, which Claude Code, Codex and Copilot CLI spell alike. `flags` go with both. */
export function mcpCommands(...flags: string[]): NonNullable<Connecting['commands']> {
  return {
    add(installation) {
      const { command, args } = mcpServer(installation);
      return ['mcp', 'add', ...flags, 'termspan', '--', command, ...args];
    },
    remove: ['mcp', 'remove', ...flags, 'termspan'],
  };
}
