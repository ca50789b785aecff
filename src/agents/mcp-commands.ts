import { type Connecting, serverArgs } from './adapter';

/** The `mcp add` and `mcp remove` commands, which Codex and Copilot CLI spell alike. */
export const mcpCommands: Connecting['commands'] = {
  add: ({ launcher }) => ['mcp', 'add', 'termspan', '--', launcher.command, ...launcher.args, ...serverArgs],
  remove: ['mcp', 'remove', 'termspan'],
};
