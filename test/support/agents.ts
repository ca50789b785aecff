import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Points the real agents at the scripted model, with dummy keys and no telemetry. */
export const agentEnvironment = (url) => ({
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: 'dummy',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
  SCRIPTED_KEY: 'dummy',
  GEMINI_API_KEY: 'dummy',
  GOOGLE_GEMINI_BASE_URL: url,
  GEMINI_CLI_TRUST_WORKSPACE: 'true',
  COPILOT_OFFLINE: 'true',
  COPILOT_AUTO_UPDATE: 'false',
  COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
  COPILOT_PROVIDER_API_KEY: 'dummy',
  COPILOT_MODEL: 'scripted',
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  npm_config_offline: 'true',
  OPENAI_BASE_URL: `${url}/v1`,
  OPENAI_API_KEY: 'dummy',
  OPENAI_MODEL: 'scripted',
  QWEN_USAGE_STATISTICS_ENABLED: 'false',
  PI_OFFLINE: '1',
  PI_SKIP_VERSION_CHECK: '1',
  PI_TELEMETRY: '0',
});

/** What a user's home holds once they have been through each agent's first run. */
export function configureAgents(home, url, folders) {
  const write = (path, content) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === 'string' ? content : JSON.stringify(content));
  };
  write('.claude.json', {
    hasCompletedOnboarding: true,
    theme: 'dark',
    customApiKeyResponses: { approved: ['dummy'] },
    projects: Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
  });
  write('.claude/settings.json', {
    permissions: {
      defaultMode: 'default',
      disableAutoMode: 'disable',
      allow: ['mcp__plugin_termspan_termspan', 'mcp__termspan'],
    },
  });
  write(
    '.codex/config.toml',
    `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[analytics]
enabled = false
[feedback]
enabled = false
[features]
daemon_updates = false
plugins = false
apps = false
${folders.map((folder) => `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`).join('')}`,
  );
  write('.gemini/settings.json', {
    security: { auth: { selectedType: 'gemini-api-key' } },
    model: { name: 'gemini-2.5-flash' },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    ide: { hasSeenNudge: true },
  });
  write('.gemini/state.json', { terminalSetupPromptShown: true });
  write('.copilot/config.json', { trustedFolders: folders, askedSetupTerminals: ['vscode'] });
  write('.config/opencode/opencode.json', {
    model: 'local/scripted',
    autoupdate: false,
    share: 'disabled',
    enabled_providers: ['local'],
    permission: { bash: 'ask' },
    provider: {
      local: {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
        models: { scripted: {} },
      },
    },
  });
  write('.qwen/settings.json', {
    security: { auth: { selectedType: 'openai' } },
    general: { enableAutoUpdate: false },
    tools: { approvalMode: 'default' },
    ide: { hasSeenNudge: true },
  });
  write('.pi/agent/models.json', {
    providers: {
      local: {
        baseUrl: `${url}/v1`,
        api: 'openai-completions',
        apiKey: 'dummy',
        models: [{ id: 'scripted' }],
      },
    },
  });
  // Pi asks for no permission by itself, so people add an extension such as this.
  write(
    '.pi/agent/extensions/confirm.js',
    `export default (pi) => pi.on('tool_call', async ({ toolName, input }, { ui }) => {
      if (toolName === 'bash' && !(await ui.confirm('Run ' + input.command + '?', ''))) return { block: true };
    });`,
  );
  write('.pi/agent/settings.json', { defaultProvider: 'local', defaultModel: 'scripted' });
}

/**
 * How a person uses each agent: what its screen shows once it takes a prompt, the model's call for a shell command,
 * what it shows while it asks to run that, the keys that interrupt a turn, and its command for leaving.
 */
export const manners = {
  claude: {
    ready: /for shortcuts/,
    shell: (command) => ['Bash', { command }],
    asks: /Do you want to proceed/,
    exit: '/exit',
  },
  codex: {
    ready: /OpenAI Codex[^]*scripted|Ask Codex[^]*scripted/,
    shell: (cmd) => [
      'exec_command',
      { cmd, sandbox_permissions: 'require_escalated', justification: 'May I?' },
    ],
    asks: /Yes, proceed/,
    exit: '/quit',
  },
  gemini: {
    ready: /Type your message/,
    shell: (command) => ['run_shell_command', { command }],
    asks: /Allow once/,
    exit: '/quit',
  },
  copilot: {
    ready: /\/ commands/,
    shell: (command) => ['bash', { command, description: 'A command' }],
    asks: /enter to select/,
    interrupt: ['Escape', 'Escape'],
    exit: '/exit',
  },
  opencode: {
    ready: /ctrl\+p commands/,
    shell: (command) => ['bash', { command, description: 'A command' }],
    asks: /Allow once/,
    interrupt: ['Escape', 'Escape'],
    exit: '/exit',
  },
  qwen: {
    ready: /Type your message/,
    shell: (command) => ['run_shell_command', { command }],
    asks: /Waiting for user confirmation/,
    exit: '/quit',
  },
  pi: {
    ready: /\(local\) scripted/,
    shell: (command) => ['bash', { command }],
    asks: /enter select/,
    exit: '/quit',
  },
};

export const quietPowerShell = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
