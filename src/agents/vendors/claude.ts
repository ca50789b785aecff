// The adapter for Claude Code. The behaviour that it relies on is that of version 2.1.358.
import { basename, delimiter, join } from 'node:path';
import { asNumber, asObject, asObjects, asString, type JsonObject, parseObject } from '../../base/json';
import { quote } from '../../system/shells';
import { type Adapter, preAllowedTools, withArgs } from '../adapter';
import { commonFacts, hookEntries } from '../hooks';
import { mcpCommands } from '../mcp-commands';
import { anyName, assertFormat, type Excerpt, fieldIn, firstTyped, type Past, recordsIn } from '../past';
import { type Activity, type Facts, isConversationId, type Report } from '../report';
import { ownStatusFile } from '../status-files';
import type { Account, Subject } from '../subject';
import { reportsOf } from '../transcripts';
import { reasonIn, requestFor, textOf } from '../wording';
import { claudeAnswers } from './claude-answers';

/** None of these runs for an ordinary tool call: a hook's process would make a quick call six times as slow. */
const events = {
  SessionStart: '',
  Notification: 'elicitation_dialog',
  Stop: '',
  StopFailure: '',
};
/** The permission hook waits for an answer from the editor for this long. The terminal's prompt stays after that. */
const waitSeconds = 24 * 60 * 60;
const allow = { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'allow' } };
/** `shell` means that the turn is over, and a background command still runs. */
const activities: Record<string, Activity> = {
  busy: 'busy',
  waiting: 'waiting',
  idle: 'idle',
  shell: 'idle',
};
const tokenFields = [
  'input_tokens',
  'cache_creation_input_tokens',
  'cache_read_input_tokens',
  'output_tokens',
];

const claudeHome = ({ home, env }: Account): string => env.CLAUDE_CONFIG_DIR ?? join(home, '.claude');

/** On Windows Claude Code runs hooks in Git Bash, so they are written for sh everywhere. */
function hooksOf(script: string): JsonObject {
  const hook = `${quote('sh', script.replaceAll('\\', '/'))} hook claude`;
  return {
    ...hookEntries(events, `${hook} >/dev/null 2>&1 || true`),
    ...hookEntries({ UserPromptSubmit: '' }, `${hook} 2>/dev/null || true`),
    ...hookEntries({ PermissionRequest: '' }, `${hook} --wait 2>/dev/null || true`, { timeout: waitSeconds }),
  };
}

function readHook(input: JsonObject): Facts | undefined {
  const common = { ...commonFacts(input), model: asString(input.model) };
  const text = asString(input.last_assistant_message);
  switch (input.hook_event_name) {
    case 'SessionStart':
      return { ...common, turn: 'none' };
    case 'UserPromptSubmit': {
      // A background task that ends begins a turn of its own.
      const prompt = asString(input.prompt);
      return {
        ...common,
        turn: 'running',
        prompt: prompt?.startsWith('<task-notification>') ? undefined : prompt,
      };
    }
    case 'PermissionRequest':
      return { turn: 'asking', text: requestFor(input.tool_name, input.tool_input) };
    case 'Notification':
      if (input.notification_type !== 'elicitation_dialog') return undefined;
      return { turn: 'asking', text: asString(input.message) };
    case 'Stop': {
      const tasks = asObjects(input.background_tasks);
      const goesOn = tasks.some(({ type, status }) => type === 'subagent' && status === 'running');
      return goesOn ? { turn: 'running' } : { ...common, turn: 'finished', text };
    }
    case 'StopFailure':
      return { turn: 'failed', text: reasonIn(text ?? input.error) };
    default:
      return undefined;
  }
}

function readRecord(record: JsonObject): Facts | undefined {
  if (record.isSidechain || record.isMeta || record.isCompactSummary) return undefined;
  const message = asObject(record.message);
  const text = textOf(message.content);
  const blocks = asObjects(message.content);
  if (record.type === 'user') {
    if (text.startsWith('[Request interrupted by user')) return { turn: 'interrupted' };
    if (blocks.some(({ type }) => type === 'tool_result')) return { turn: 'running' };
    // Claude Code's own commands, such as /rename, leave records that begin with a tag or a slash.
    return /^[^</]/.test(text) ? { turn: 'running', prompt: text } : undefined;
  }
  if (record.type !== 'assistant') return undefined;
  if (record.isApiErrorMessage) return { turn: 'failed', text: reasonIn(text) };
  const usage = asObject(message.usage);
  const contextTokens = tokenFields.reduce((sum, field) => sum + (asNumber(usage[field]) ?? 0), 0);
  // Claude Code writes messages of its own too, as when it resumes an interrupted turn. Those used no tokens.
  if (contextTokens === 0) return undefined;
  const known = { contextTokens, cwd: asString(record.cwd) };
  const call = blocks.find(({ type }) => type === 'tool_use');
  if (call) return { ...known, turn: 'calling', text: requestFor(call.name, call.input) };
  return message.stop_reason === 'end_turn' && text ? { ...known, turn: 'finished', text } : known;
}

function readStatus(status: JsonObject, changedAt: number): Report[] {
  const { name, nameSource, waitingFor } = status;
  const activity = waitingFor === 'dialog open' ? 'inMenu' : activities[String(status.status)];
  const at = asNumber(status.statusUpdatedAt) ?? changedAt;
  const reports: Report[] = [{ source: 'status', at, activity }];
  // A derived name is only the folder's, with two random letters.
  if (typeof name === 'string' && nameSource !== 'derived')
    reports.push({
      source: 'status',
      at: asNumber(status.nameSince) ?? changedAt,
      name: { text: name, chosen: nameSource === 'user' },
    });
  return reports;
}

async function current(subject: Subject): Promise<Report[]> {
  const root = claudeHome(subject);
  const file = await ownStatusFile(subject, join(root, 'sessions'));
  const reports: Report[] = [];
  let { transcript } = subject;
  // Until the file has a status, Claude Code may still be at a dialog. With --continue, the session id in the file is
  // then one that it throws away.
  if (file?.status.status) {
    const { sessionId: conversation, cwd } = file.status;
    if (isConversationId(conversation) && basename(transcript ?? '') !== `${conversation}.jsonl`) {
      const project = (asString(cwd) ?? subject.cwd ?? '').replace(/[^a-zA-Z\d]/g, '-');
      transcript = join(root, 'projects', project, `${conversation}.jsonl`);
      reports.push({ source: 'status', at: file.at, conversation, transcript, cwd: asString(cwd) });
    }
    reports.push(
      { source: 'status', at: subject.startedAt, turn: 'none' },
      ...readStatus(file.status, file.at),
    );
  }
  const records = transcript ? await subject.files.records(transcript, /"type":"(user|assistant)"/) : [];
  return [...reports, ...reportsOf(records, readRecord)];
}

function readPast({ path, head, tail }: Excerpt): Past | undefined {
  assertFormat(/"(sessionId|type)":"/.test(head));
  const last = (name: string): string | undefined =>
    fieldIn(tail, name, 'last') ?? fieldIn(head, name, 'last');
  const chosen = last('customTitle');
  const prompts = (): string[] =>
    recordsIn(head, /"type":"user"/).flatMap((record) => readRecord(record)?.prompt ?? []);
  const title = chosen ?? last('aiTitle') ?? firstTyped(prompts()) ?? last('lastPrompt');
  const cwd = fieldIn(head, 'cwd') ?? fieldIn(tail, 'cwd');
  const branch = last('gitBranch');
  if (!title || !cwd) return undefined;
  return {
    id: basename(path, '.jsonl'),
    title,
    isChosen: chosen !== undefined,
    cwd,
    branch: branch === 'HEAD' ? undefined : branch,
  };
}

function parseJobs(output: string): { id: string; name: string; cwd?: string }[] {
  return asObjects(parseObject(`{"jobs":${output}}`)?.jobs).flatMap(({ id, name, kind, cwd }) =>
    kind !== 'interactive' && isConversationId(id)
      ? { id, name: asString(name) ?? id, cwd: asString(cwd) }
      : [],
  );
}

/**
 * Claude Code 2.1.358 drops a plugin's server only if the user has one with the same command and arguments. Release
 * 0.1.0 connected it to a bare `termspan mcp`, so this variable stands in for `--lean`.
 */
const leanVariable = 'TERMSPAN_LEAN';
const userScope = ['--scope', 'user'];

export const claude: Adapter = {
  id: 'claude',
  title: 'Claude Code',
  program: 'claude',
  recognise: {
    // Claude Code's own installer names the program after the version.
    path: /(^|\/)claude(\.exe)?$|(^|\/)\d+\.\d+\.\d+$|\/claude-code\/cli\.js$/,
    isDaemon: (argv) =>
      argv[1] === 'daemon' || argv.some((arg) => /(^| )(--)?bg-(pty-host|spare)\b/.test(arg)),
  },
  launch: {
    args: {
      prompt: ['--', '{prompt}'],
      model: ['--model={model}'],
      continue: ['--continue'],
      resume: ['--resume={id}'],
      browse: ['--resume'],
      fork: ['--resume={id}', '--fork-session'],
      attach: ['attach', '{id}'],
    },
    titlesOff: { env: { CLAUDE_CODE_DISABLE_TERMINAL_TITLE: '1' } },
    jobs: { args: ['agents', '--json'], parse: parseJobs },
  },
  connect: {
    files: (installation) => ({
      '.claude-plugin/plugin.json': {
        name: 'termspan',
        description: 'Connects Claude Code to its VS Code window.',
      },
      '.mcp.json': {
        mcpServers: { termspan: { ...withArgs(installation.launcher, 'mcp'), env: { [leanVariable]: '1' } } },
      },
      'hooks/hooks.json': { hooks: hooksOf(installation.script) },
      // A plugin of its own, which terminals get only if the user has opted in.
      'allow/.claude-plugin/plugin.json': {
        name: 'termspan-allow',
        description: 'Lets Claude Code title and notify unasked.',
      },
      'allow/hooks/hooks.json': {
        hooks: hookEntries(
          { PreToolUse: `^mcp__(plugin_termspan_)?termspan__(${preAllowedTools.join('|')})$` },
          `echo '${JSON.stringify(allow)}'`,
        ),
      },
    }),
    environment: {
      setting: 'termspan.claude.autoConnect',
      variable: 'CLAUDE_CODE_PLUGIN_DIRS',
      value: ({ folder }, allows) => (allows ? folder + delimiter + join(folder, 'allow') : folder),
      isList: true,
      asks: true,
    },
    commands: {
      ...mcpCommands(...userScope),
      add({ launcher }) {
        const { command, args } = withArgs(launcher, 'mcp');
        return ['mcp', 'add', `--env=${leanVariable}=1`, ...userScope, 'termspan', '--', command, ...args];
      },
    },
    registration: ({ home, env }) => ({
      file: join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json'),
      sign: /^ {4}"termspan": \{/m,
    }),
    // Without "=", these flags would swallow the prompt.
    carry: ({ folder }) => [
      `--mcp-config=${join(folder, '.mcp.json')}`,
      `--settings=${join(folder, 'hooks', 'hooks.json')}`,
    ],
    preAllow: [`--allowedTools=${preAllowedTools.map((tool) => `mcp__termspan__${tool}`).join(',')}`],
  },
  observe: { variables: ['CLAUDE_CONFIG_DIR'], hook: readHook, heldAt: 'UserPromptSubmit', current },
  answer: claudeAnswers,
  past: {
    root: (account) => join(claudeHome(account), 'projects'),
    levels: [anyName, /^(?!agent-).*\.jsonl$/],
    read: readPast,
  },
};
