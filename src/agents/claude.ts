import { join } from 'node:path';
import { quote } from '../system/shells';
import { type AgentDefinition, hooksFile, quietTools, type Signal, withArgs } from './definition';

const events = [
  'SessionStart',
  'UserPromptSubmit',
  'PermissionRequest',
  'Notification',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'StopFailure',
];
const allow = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };

function readHook(event: Record<string, string | undefined>): Signal | undefined {
  const conversation = event.session_id;
  switch (event.hook_event_name) {
    case 'SessionStart':
      return event.source === 'compact' ? undefined : { conversation, state: 'done', quiet: true };
    case 'UserPromptSubmit':
      return { conversation, state: 'working', prompt: event.prompt };
    case 'PermissionRequest':
      return {
        state: 'needs_you',
        message: event.tool_name === 'AskUserQuestion' ? 'Has a question' : `Asks to use ${event.tool_name}`,
      };
    case 'Notification':
      return event.notification_type === 'elicitation_dialog'
        ? { state: 'needs_you', message: event.message }
        : undefined;
    case 'PostToolUse':
    case 'PostToolUseFailure':
      // A subagent's tools run on after the turn has ended, and while another waits for permission.
      return event.agent_id ? undefined : { state: 'working' };
    case 'Stop':
    case 'StopFailure':
      return { state: 'done', message: event.last_assistant_message };
    default:
      return undefined;
  }
}

export const claude: AgentDefinition = {
  id: 'claude',
  title: 'Claude Code',
  program: 'claude',
  // Its own installer names the program after the version.
  path: /(^|\/)claude(\.exe)?$|(^|\/)\d+\.\d+\.\d+$|\/claude-code\/cli\.js$/,
  isDaemon: (argv) => argv[1] === 'daemon' || argv.some((arg) => /(^| )(--)?bg-(pty-host|spare)\b/.test(arg)),
  files: ({ launcher, script }) => ({
    '.claude-plugin/plugin.json': {
      name: 'termspan',
      description: 'Connects Claude Code to its VS Code window.',
    },
    '.mcp.json': { mcpServers: { termspan: withArgs(launcher, 'mcp') } },
    'hooks/hooks.json': hooksFile(
      events,
      `${quote('sh', script.replaceAll('\\', '/'))} hook claude >/dev/null 2>&1 || true`,
    ),
    // A plugin of its own, which terminals get only if the user has opted in.
    'allow/.claude-plugin/plugin.json': {
      name: 'termspan-allow',
      description: 'Lets Claude Code title and notify unasked.',
    },
    'allow/hooks/hooks.json': hooksFile(
      ['PreToolUse'],
      `echo '${JSON.stringify(allow)}'`,
      `^mcp__(plugin_termspan_)?termspan__(${quietTools.join('|')})$`,
    ),
  }),
  connect: ({ launcher }) => [
    ...['mcp', 'add', '--scope', 'user', 'termspan', '--'],
    ...[launcher.command, ...launcher.args, 'mcp'],
  ],
  disconnect: ['mcp', 'remove', '--scope', 'user', 'termspan'],
  registration: (home, env) => ({
    file: join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json'),
    sign: /^ {4}"termspan": \{/m,
  }),
  // Without "=", these flags would swallow the prompt.
  carry: ({ folder }) => [
    `--mcp-config=${join(folder, '.mcp.json')}`,
    `--settings=${join(folder, 'hooks', 'hooks.json')}`,
  ],
  preAllow: [`--allowedTools=${quietTools.map((tool) => `mcp__termspan__${tool}`).join(',')}`],
  launches: {
    prompt: ['--', '{prompt}'],
    model: ['--model={model}'],
    continue: ['--continue'],
    resume: ['--resume={id}'],
    browse: ['--resume'],
    fork: ['--resume={id}', '--fork-session'],
    attach: ['attach', '{id}'],
  },
  listJobs: ['agents', '--json'],
  readHook,
  statusFolder: (home, env) => join(env.CLAUDE_CONFIG_DIR ?? join(home, '.claude'), 'sessions'),
  readStatus({ status }) {
    if (status === 'waiting') return { state: 'needs_you' };
    // A turn that ends by itself has been reported by its hook already.
    return status === 'busy'
      ? { state: 'working' }
      : status === 'idle'
        ? { state: 'done', quiet: true }
        : undefined;
  },
  titlesOff: { env: { CLAUDE_CODE_DISABLE_TERMINAL_TITLE: '1' } },
  settings: { connect: 'termspan.claude.autoConnect', allow: 'termspan.allowTitleAndNotify' },
};
