// The adapter for Codex. The behaviour that it relies on is that of version 0.177.3.
import { dirname, join } from 'node:path';
import { asObject, asString, type JsonObject } from '../../base/json';
import { type Adapter, type Installation, mcpServer, preAllowedTools, type SetUpChanges } from '../adapter';
import { commonFacts, hookCommand, hookEdits, hookEntries, isOnWindows } from '../hooks';
import { mcpCommands } from '../mcp-commands';
import {
  anyName,
  assertFormat,
  type Excerpt,
  fieldIn,
  firstTyped,
  jsonLines,
  type Past,
  recordsIn,
} from '../past';
import type { Facts } from '../report';
import { readStateSequence } from '../state-sequence';
import type { Account } from '../subject';
import { requestFor, textOf } from '../wording';
import { codexHome, currentSession } from './codex-session';

/**
 * Only these hooks are used, since the session file tells everything else. Codex asks the user to trust each hook, and
 * again whenever its text changes.
 */
const events = { UserPromptSubmit: '', PermissionRequest: '' };
const takesValue =
  /^(-[cCmpsai]|--(config|cd|model|profile|sandbox|ask-for-approval|image|enable|disable|add-dir))$/;

const configFile = (account: Account): string => join(codexHome(account), 'config.toml');
/** Quotes a TOML string. It uses single quotes where possible, since Windows shells mangle double quotes. */
const toml = (text: string): string => (text.includes("'") ? JSON.stringify(text) : `'${text}'`);

function flagsOf(argv: string[]): string[] {
  const end = argv.indexOf('--');
  return argv.slice(1, end === -1 ? undefined : end);
}

/** The first word that is neither a flag nor a flag's value. */
function subcommandOf(argv: string[]): string | undefined {
  const flags = flagsOf(argv).filter((word) => !/codex(\.js)?$/.test(word));
  return flags.find((word, at) => !word.startsWith('-') && !takesValue.test(flags[at - 1] ?? ''));
}

function frontEnd(argv: string[]): { folder?: string; anywhere: boolean } | undefined {
  const flags = flagsOf(argv);
  if (flags.includes('--no-daemon') || ['exec', 'e', 'mcp', 'sandbox'].includes(subcommandOf(argv) ?? ''))
    return undefined;
  return {
    folder: /(?:^|\0)(?:-C\0?|--cd[=\0])([^\0]+)/.exec(flags.join('\0'))?.[1],
    anywhere: flags.some((flag) => ['resume', 'fork', 'agents', '--worktree'].includes(flag)),
  };
}

function setUp(installation: Installation, account: Account): SetUpChanges {
  const { launcher, script } = installation;
  const edit = { kind: 'toml', file: configFile(account) } as const;
  const server = ['mcp_servers', 'termspan'];
  // This form means the same to cmd and to PowerShell, and Codex may use either as its shell.
  const command = isOnWindows(installation)
    ? `${launcher.command} /d /c call "${script}" hook codex`
    : hookCommand(installation, 'codex');
  return {
    connect: [{ ...edit, table: server, values: { ...mcpServer(installation) }, ownsTable: true }],
    allow: preAllowedTools.map((tool) => ({
      ...edit,
      table: [...server, 'tools', tool],
      values: { approval_mode: 'approve' },
    })),
    hooks: hookEdits(join(codexHome(account), 'hooks.json'), hookEntries(events, command)),
    titlesOff: [{ ...edit, table: ['tui'], values: { terminal_title: [] } }],
  };
}

function readHook(input: JsonObject): Facts | undefined {
  if (input.hook_event_name === 'PermissionRequest')
    return { turn: 'asking', text: requestFor(input.tool_name, input.tool_input) };
  if (input.hook_event_name !== 'UserPromptSubmit' || input.agent_id) return undefined;
  return { ...commonFacts(input), turn: 'running', prompt: asString(input.prompt) };
}

function readSequence(fields: Record<string, string | undefined>): Facts | undefined {
  if (fields.id !== 'startup/hooks') return readStateSequence(fields);
  return fields.state === 'blocked'
    ? { turn: 'asking', text: 'Asks whether to trust its hooks' }
    : { turn: 'none' };
}

/**
 * With animations off, Codex has the same title at work and at rest. So a plain title counts only when it follows
 * another kind.
 */
function readTitle(title: string, before: Facts['activity']): Facts | undefined {
  if (/\[ [!.] \] Action Required/.test(title)) return { activity: 'waiting' };
  // Codex also shows its spinner while it starts, when its title is the project's name alone.
  if (/(^|\| )[\u2800-\u28ff]/.test(title))
    return before || title.includes(' | ') ? { activity: 'busy' } : undefined;
  if (before === 'busy') return { activity: 'idle' };
  return before === 'waiting' ? { activity: 'answered' } : undefined;
}

/** The index has a line for each name that a conversation has had. */
function namesIn(index: string): Map<unknown, string | undefined> {
  return new Map(recordsIn(index, anyName).map(({ id, thread_name }) => [id, asString(thread_name)]));
}

async function readPast({ head, tail, shared }: Excerpt, root: string): Promise<Past | undefined> {
  const [meta = ''] = head.split('\n', 1);
  assertFormat(meta.includes('"type":"session_meta"'));
  if (meta.includes('"source":{"subagent"')) return undefined;
  const id = fieldIn(meta, 'id');
  // Older releases record a prompt as user_message.
  const prompts = (text: string): string[] =>
    recordsIn(text, /"type":"(UserMessage|user_message)"/).map(({ payload }) => {
      const { item, message } = asObject(payload);
      return textOf(message ?? asObject(item).content);
    });
  const names = await shared(join(dirname(root), 'session_index.jsonl'), namesIn);
  const title = names.get(id) ?? firstTyped(prompts(head)) ?? firstTyped(prompts(tail));
  return title ? { id, title, cwd: fieldIn(meta, 'cwd'), branch: fieldIn(meta, 'branch') } : undefined;
}

export const codex: Adapter = {
  id: 'codex',
  title: 'Codex',
  program: 'codex',
  recognise: {
    path: /(^|\/)codex(\.exe|\.js|-(x86_64|aarch64)-[\w.-]+)?$/,
    isDaemon: (argv) => subcommandOf(argv) === 'app-server' && !flagsOf(argv).includes('--no-daemon'),
    frontEnd,
  },
  launch: {
    args: {
      always: ['--no-daemon'],
      prompt: ['--', '{prompt}'],
      model: ['--model={model}'],
      continue: ['resume', '--last'],
      resume: ['resume', '{id}'],
      browse: ['resume'],
      fork: ['fork', '{id}'],
    },
    titlesOff: { args: ['-c', 'tui.terminal_title=[]'] },
  },
  connect: {
    commands: mcpCommands(),
    registration: (account) => ({ file: configFile(account), sign: /^\s*\[mcp_servers\."?termspan"?\]/m }),
    carry(installation) {
      const { command, args } = mcpServer(installation);
      return ['-c', `mcp_servers.termspan={command=${toml(command)},args=[${args.map(toml).join(',')}]}`];
    },
    preAllow: preAllowedTools.flatMap((tool) => [
      '-c',
      `mcp_servers.termspan.tools.${tool}.approval_mode='approve'`,
    ]),
    setUp,
  },
  observe: {
    variables: ['CODEX_HOME'],
    hook: readHook,
    heldAt: 'UserPromptSubmit',
    sequence: readSequence,
    title: readTitle,
    current: currentSession,
  },
  past: {
    root: (account) => join(codexHome(account), 'sessions'),
    levels: [/^\d+$/, /^\d+$/, /^\d+$/, jsonLines],
    read: readPast,
  },
  diagnose: {
    hint: 'Several plain "codex" in one folder cannot be told apart; start them with --no-daemon.',
  },
};
