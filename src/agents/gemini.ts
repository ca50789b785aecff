import { join } from 'node:path';
import { commandLine } from '../system/shells';
import { type AgentDefinition, hooksFile, quietTools, withArgs } from './definition';

const events = ['SessionStart', 'BeforeAgent', 'Notification', 'AfterTool', 'AfterAgent'];

const geminiHome = (home: string, env: NodeJS.ProcessEnv): string =>
  join(env.GEMINI_CLI_HOME ?? home, '.gemini');

/** Gemini ignores a rule that allows a tool if it comes with an extension, so this goes among the user's own. */
const policy = `# Written by "Termspan: Set Up", format 1. "Termspan: Undo Set Up" removes it.
${quietTools.map((tool) => `\n[[rule]]\nmcpName = "termspan"\ntoolName = "${tool}"\ndecision = "allow"\npriority = 100\n`).join('')}`;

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
  registration: (home, env) => ({
    file: join(geminiHome(home, env), 'extensions', 'termspan', '.gemini-extension-install.json'),
    sign: /./,
  }),
  preAllow: [`--allowed-tools=${quietTools.map((tool) => `mcp_termspan_${tool}`).join(',')}`],
  setUp: (_installation, home, env) => ({
    allow: [
      { kind: 'file', file: join(geminiHome(home, env), 'policies', 'termspan.toml'), content: policy },
    ],
  }),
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
