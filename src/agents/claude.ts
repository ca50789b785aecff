import { type AgentDefinition, withArgs } from './definition';

export const claude: AgentDefinition = {
  id: 'claude',
  title: 'Claude Code',
  program: 'claude',
  // Its own installer names the program after the version.
  path: /(^|\/)claude(\.exe)?$|\/claude\/versions\/[\d.]+$|\/claude-code\/cli\.js$/,
  isDaemon: (argv) => argv[1] === 'daemon' || argv.some((arg) => /(^| )(--)?bg-(pty-host|spare)\b/.test(arg)),
  files: ({ launcher }) => ({
    '.claude-plugin/plugin.json': {
      name: 'termspan',
      description: 'Connects Claude Code to its VS Code window.',
    },
    '.mcp.json': { mcpServers: { termspan: withArgs(launcher, 'mcp') } },
  }),
  connect: ({ launcher }) => [
    ...['mcp', 'add', '--scope', 'user', 'termspan', '--'],
    ...[launcher.command, ...launcher.args, 'mcp'],
  ],
  disconnect: ['mcp', 'remove', '--scope', 'user', 'termspan'],
};
