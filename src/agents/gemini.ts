import { join } from 'node:path';
import { type AgentDefinition, hooksFile, quietTools, withArgs } from './definition';
import { commandLine } from './shells';

const events = ['SessionStart', 'BeforeAgent', 'Notification', 'AfterTool', 'AfterAgent'];

export const gemini: AgentDefinition = {
  id: 'gemini',
  title: 'Gemini CLI',
  program: 'gemini',
  path: /(^|\/)gemini(\.exe|\.js)?$|\/gemini-cli\/dist\/index\.js$/,
  files: ({ launcher, script }) => ({
    'hooks/hooks.json': hooksFile(
      events,
      `${commandLine(script.endsWith('.cmd') ? 'powershell' : 'sh', [script, 'hook', 'gemini'])}; exit 0`,
    ),
    'gemini-extension.json': {
      name: 'termspan',
      version: '1.0.0',
      mcpServers: { termspan: withArgs(launcher, 'mcp') },
    },
  }),
  connect: ({ folder }) => ['extensions', 'link', folder, '--consent'],
  disconnect: ['extensions', 'uninstall', 'termspan'],
  registration: (home) => ({
    file: join(home, '.gemini', 'extensions', 'termspan', '.gemini-extension-install.json'),
    sign: /./,
  }),
  preAllow: [`--allowed-tools=${quietTools.map((tool) => `mcp_termspan_${tool}`).join(',')}`],
  launches: {
    prompt: ['--prompt-interactive={prompt}'],
    model: ['--model={model}'],
    continue: ['--resume=latest'],
    resume: ['--resume={id}'],
  },
  readHook({
    hook_event_name: name,
    session_id: conversation,
    prompt,
    prompt_response,
    message,
    notification_type,
  }) {
    if (name === 'SessionStart') return { conversation, state: 'done', quiet: true };
    if (name === 'BeforeAgent') return { conversation, state: 'working', prompt };
    if (name === 'AfterAgent') return { state: 'done', message: prompt_response };
    if (name === 'AfterTool') return { state: 'working' };
    return notification_type === 'ToolPermission' ? { state: 'needs_you', message } : undefined;
  },
  readTitle(title) {
    if (title.startsWith('✋')) return { state: 'needs_you' };
    return /^[✦◇]/.test(title) ? { state: title.startsWith('✦') ? 'working' : 'done' } : undefined;
  },
};
