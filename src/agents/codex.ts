import type { AgentDefinition } from './definition';

export const codex: AgentDefinition = {
  id: 'codex',
  title: 'Codex',
  program: 'codex',
  path: /(^|\/)codex(\.exe|\.js|-(x86_64|aarch64)-[\w.-]+)?$/,
  isDaemon: (argv) => argv.includes('app-server'),
  connect: ({ launcher }) => ['mcp', 'add', 'termspan', '--', launcher.command, ...launcher.args, 'mcp'],
  disconnect: ['mcp', 'remove', 'termspan'],
};
