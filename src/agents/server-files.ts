import { homedir } from 'node:os';
import { join } from 'node:path';
import { isMacOS } from '../system/platform';

const perProject = [
  '.mcp.json',
  '.vscode/mcp.json',
  '.cursor/mcp.json',
  '.gemini/settings.json',
  '.codex/config.toml',
];

/** Where agents and editors list their MCP servers, in the order in which the files count. */
export function usualFiles(cwd: string, env: NodeJS.ProcessEnv): string[] {
  const home = homedir();
  const apps = isMacOS
    ? join(home, 'Library', 'Application Support')
    : (env.APPDATA ?? join(home, '.config'));
  return [
    ...perProject.map((name) => join(cwd, name)),
    join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json'),
    join(apps, 'Claude', 'claude_desktop_config.json'),
    join(apps, 'Code', 'User', 'mcp.json'),
    join(home, '.cursor', 'mcp.json'),
    join(home, '.gemini', 'settings.json'),
    join(env.CODEX_HOME ?? join(home, '.codex'), 'config.toml'),
  ];
}

/** Gemini CLI also expands $NAME. In the other files that is text, as in a password or a shell line. */
export function expandsBareVariables(file: string): boolean {
  return /\.gemini\b/.test(file);
}
