import { type AgentDefinition, withArgs } from './definition';

export const gemini: AgentDefinition = {
  id: 'gemini',
  title: 'Gemini CLI',
  program: 'gemini',
  path: /(^|\/)gemini(\.exe|\.js)?$|\/gemini-cli\/dist\/index\.js$/,
  files: ({ launcher }) => ({
    'gemini-extension.json': {
      name: 'termspan',
      version: '1.0.0',
      mcpServers: { termspan: withArgs(launcher, 'mcp') },
    },
  }),
  connect: ({ folder }) => ['extensions', 'link', folder, '--consent'],
  disconnect: ['extensions', 'uninstall', 'termspan'],
};
