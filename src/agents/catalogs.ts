// Where agents and editors list their MCP servers, and how each of them reads its own file.
import { homedir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { asObject, asObjects, isObject, isStringList, type JsonObject } from '../base/json';
import { isMacOS } from '../system/platform';

/** The rules by which one program reads a server's entry. */
export interface Dialect {
  program: string;
  /** How the program writes a variable: as ${NAME}, also as $NAME, as {env:NAME} and {file:PATH}, or not at all. */
  variables: 'braced' | 'bare' | 'tagged' | 'none';
  /** What a variable that is not set becomes. Where that is not known, it is an error. */
  unset: 'empty' | 'kept' | 'error';
  /** A "~" at the start of the command, an argument or the folder is the home folder. */
  expandsHome?: boolean;
  /** A PATH in "env" is added to the inherited one, and does not replace it. */
  appendsPath?: boolean;
  /** The servers of the user's own file start in the home folder. */
  startsAtHome?: boolean;
  /** An entry need only have the fields in which it differs from that of the same name in a later file. */
  mergesEntries?: boolean;
}

const dialects = {
  vscode: {
    program: 'VS Code',
    variables: 'braced',
    unset: 'empty',
    expandsHome: true,
    appendsPath: true,
    startsAtHome: true,
  },
  claude: { program: 'Claude Code', variables: 'braced', unset: 'kept' },
  gemini: { program: 'Gemini CLI', variables: 'bare', unset: 'kept' },
  codex: { program: 'Codex', variables: 'none', unset: 'error' },
  opencode: { program: 'opencode', variables: 'tagged', unset: 'empty', mergesEntries: true },
  zed: { program: 'Zed', variables: 'none', unset: 'error' },
  other: { program: 'its program', variables: 'braced', unset: 'error', expandsHome: true },
} satisfies Record<string, Dialect>;

const perProject = [
  '.mcp.json',
  '.vscode/mcp.json',
  '.cursor/mcp.json',
  '.gemini/settings.json',
  '.codex/config.toml',
];
const opencodeNames = ['opencode.jsonc', 'opencode.json'];

/** The files that hold for every project. */
function usersFiles(env: NodeJS.ProcessEnv): string[] {
  const home = homedir();
  const config = env.XDG_CONFIG_HOME || join(home, '.config');
  const apps = isMacOS ? join(home, 'Library', 'Application Support') : (env.APPDATA ?? config);
  return [
    join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json'),
    join(apps, 'Claude', 'claude_desktop_config.json'),
    join(apps, 'Code', 'User', 'mcp.json'),
    join(home, '.cursor', 'mcp.json'),
    join(home, '.gemini', 'settings.json'),
    join(env.CODEX_HOME ?? join(home, '.codex'), 'config.toml'),
    ...opencodeNames.map((name) => join(config, 'opencode', name)),
    join(isMacOS ? join(home, '.config') : apps, env.APPDATA ? 'Zed' : 'zed', 'settings.json'),
  ];
}

/**
 * The files to read, in the order in which they count. opencode's and Zed's come last, so that a name which
 * release 0.1.0 found elsewhere still means the same server.
 */
export function usualFiles(cwd: string, env: NodeJS.ProcessEnv): string[] {
  const inProject = (names: string[]): string[] => names.map((name) => join(cwd, name));
  const users = usersFiles(env);
  const opencodeAt = users.findIndex((file) => opencodeNames.includes(basename(file)));
  return [
    ...inProject(perProject),
    ...users.slice(0, opencodeAt),
    ...inProject([
      ...opencodeNames,
      '.opencode/opencode.jsonc',
      '.opencode/opencode.json',
      '.zed/settings.json',
    ]),
    ...users.slice(opencodeAt),
  ];
}

/** What holds for all the servers of one file. */
export interface CatalogContext {
  dialect: Dialect;
  /** What ${workspaceFolder} means. */
  workspace: string;
  /** Where a server starts unless its entry says. */
  startFolder: string;
  /** The variables that the program itself supplies. */
  supplied: Record<string, string>;
  /** VS Code's questions, for ${input:ID}. */
  inputs: JsonObject[];
}

export interface ListedServer {
  name: string;
  fields: JsonObject;
  isDisabled: boolean;
}

/** Where a file is read. */
interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
  exists: (path: string) => boolean;
}

/** The servers in a parsed file. Nothing if it has no place for any. */
export function serversIn(
  document: JsonObject,
  file: string,
  surroundings: Surroundings,
): { setting: CatalogContext; servers: ListedServer[] } | undefined {
  const vscode = asObject(asObject(document.settings).mcp ?? document.mcp ?? document);
  const ownProject = asObject(asObject(document.projects)[surroundings.cwd]);
  const isFlat = Object.values(document).length > 0 && Object.values(document).every(isServer);
  const dialect = dialectOf(document, file, isFlat);
  const candidates =
    dialect === dialects.opencode
      ? [isServer(vscode.servers) ? document.mcp : (vscode.servers ?? document.mcp)]
      : [
          ownProject.mcpServers,
          document.mcpServers,
          document.servers ?? vscode.servers,
          document.mcp_servers,
          document.context_servers,
        ];
  const tables = isFlat ? [document] : candidates.filter(isObject);
  if (tables.length === 0) return undefined;

  const { excluded, allowed } = dialect === dialects.gemini ? asObject(document.mcp) : {};
  const isTurnedOff = (name: string): boolean =>
    [ownProject.disabledMcpServers, excluded].flat().includes(name) ||
    (isStringList(allowed) && allowed.length > 0 && !allowed.includes(name));
  const servers = tables.flatMap(Object.entries).map(([name, entry]: [string, unknown]) => {
    const fields = asObject(entry);
    return {
      name,
      fields,
      isDisabled: fields.disabled === true || fields.enabled === false || isTurnedOff(name),
    };
  });

  const inputs = asObjects(document.inputs ?? vscode.inputs);
  return { setting: { dialect, inputs, ...placeOf(file, surroundings, dialect, isFlat) }, servers };
}

function placeOf(
  file: string,
  { cwd, env, exists }: Surroundings,
  dialect: Dialect,
  isFlat: boolean,
): Pick<CatalogContext, 'workspace' | 'startFolder' | 'supplied'> {
  const folder = dirname(file);
  const name = basename(file);
  const isAtTop = ['.mcp.json', ...opencodeNames].includes(name) && basename(folder) !== '.opencode';
  // A tool's folder is one such as .vscode. A project's own folder may start with a dot too.
  const isInToolsFolder = !isAtTop && basename(folder).startsWith('.') && folder !== cwd;
  const project = isInToolsFolder ? dirname(folder) : folder;
  const isPlugins = dialect === dialects.claude && (isFlat || exists(join(project, '.claude-plugin')));
  const isUsers = usersFiles(env).includes(file);
  const workspace = isUsers || isPlugins || project === homedir() ? cwd : project;
  // A file that is not where any program looks for one belongs to no project.
  const usualStart = isAtTop || isInToolsFolder ? workspace : cwd;
  return {
    workspace,
    startFolder: isUsers && dialect.startsAtHome ? homedir() : usualStart,
    supplied:
      dialect === dialects.claude ? { CLAUDE_PLUGIN_ROOT: project, CLAUDE_PROJECT_DIR: workspace } : {},
  };
}

function isServer(value: unknown): boolean {
  return (
    isObject(value) &&
    ['command', 'url'].some((key) => typeof value[key] === 'string' || Array.isArray(value[key]))
  );
}

/** Tells the program from the file's name, or failing that from its keys. */
function dialectOf(document: JsonObject, file: string, isFlat: boolean): Dialect {
  const name = basename(file);
  if (/\.toml$/i.test(name)) return dialects.codex;
  if (dirname(file).split(sep).includes('.gemini')) return dialects.gemini;
  if (isFlat || ['.mcp.json', '.claude.json', 'plugin.json'].includes(name)) return dialects.claude;
  if (opencodeNames.includes(name) || Object.values(asObject(document.mcp)).some(isServer))
    return dialects.opencode;
  if (document.context_servers) return dialects.zed;
  return document.mcpServers ? dialects.other : dialects.vscode;
}

/** An entry's fields under their most common names: `command`, `args`, `env`, `url` and `headers`. */
export function withCommonNames(fields: JsonObject): JsonObject {
  const { command, environment, serverUrl, httpUrl, http_headers, ...others } = fields;
  const common: JsonObject = { command, env: environment, url: serverUrl, headers: http_headers, ...others };
  // opencode gives the command and its arguments as one list, and older releases of Zed as an object.
  if (Array.isArray(command))
    Object.assign(common, { command: command[0] as unknown, args: command.slice(1) });
  if (isObject(command))
    Object.assign(common, { command: command.path, args: command.args, env: command.env });
  if (httpUrl !== undefined) Object.assign(common, { url: httpUrl, type: 'http' });
  return Object.fromEntries(Object.entries(common).filter(([, value]) => value != null));
}
