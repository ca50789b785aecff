// The adapter for Qwen Code. The behaviour that it relies on is that of version 0.24.4.
import { basename, dirname, join } from 'node:path';
import { asNumber, asObject, asString, type JsonObject } from '../../base/json';
import { isMacOS, isWindows } from '../../system/platform';
import { type Adapter, type Installation, mcpServer, preAllowedTools } from '../adapter';
import { commonFacts, hookCommand, hookEdits, hookEntries, isOnWindows } from '../hooks';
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
import type { Facts, Report } from '../report';
import type { Account, Subject } from '../subject';
import { reportsOf } from '../transcripts';
import { reasonIn, requestFor, textOf } from '../wording';

/** UserPromptSubmit would run again after every tool call, so a turn's start is read from the transcript. */
const events = { SessionStart: '', PermissionRequest: '', Notification: '', Stop: '', StopFailure: '' };
const allowed = preAllowedTools.map((tool) => `mcp__termspan__${tool}`);

const qwenHome = ({ home, env }: Account): string => env.QWEN_HOME ?? join(home, '.qwen');
const settingsFile = (account: Account): string => join(qwenHome(account), 'settings.json');

function systemFolder(): string {
  if (isWindows) return 'C:\\ProgramData\\qwen-code';
  return isMacOS ? '/Library/Application Support/QwenCode' : '/etc/qwen-code';
}

function serverOf(installation: Installation): JsonObject {
  return { ...mcpServer(installation), alwaysLoadTools: true };
}

function hooksOf(installation: Installation): Record<string, [JsonObject]> {
  const shell = isOnWindows(installation) ? 'powershell' : 'bash';
  return hookEntries(events, hookCommand(installation, 'qwen'), { shell });
}

function readHook(input: JsonObject): Facts | undefined {
  const common = commonFacts(input);
  switch (input.hook_event_name) {
    case 'SessionStart':
      return { ...common, turn: 'none' };
    // The call may still be allowed with no prompt. A notification follows once a prompt is shown.
    case 'PermissionRequest':
      return { turn: 'calling', text: requestFor(input.tool_name, input.tool_input) };
    case 'Notification':
      if (input.notification_type === 'permission_prompt') return { turn: 'asking' };
      return input.notification_type === 'idle_prompt' ? { activity: 'idle' } : undefined;
    case 'Stop':
      return { ...common, turn: 'finished', text: asString(input.last_assistant_message) };
    case 'StopFailure':
      return { turn: 'failed', text: reasonIn(input.error_details ?? input.error) };
    default:
      return undefined;
  }
}

function readRecord(record: JsonObject): Facts | undefined {
  const { customTitle, titleSource } = asObject(record.systemPayload);
  if (typeof customTitle === 'string') return { name: { text: customTitle, chosen: titleSource !== 'auto' } };
  if (record.type === 'assistant')
    return { contextTokens: asNumber(asObject(record.usageMetadata).totalTokenCount) };
  if (record.type === 'tool_result') return { turn: 'running' };
  if (record.type !== 'user' || record.provenance !== 'real_user') return undefined;
  return { turn: 'running', prompt: textOf(asObject(record.message).parts) };
}

async function current({ transcript, files }: Subject): Promise<Report[]> {
  const wanted = /"type":"(user|assistant|tool_result)"|"subtype":"custom_title"/;
  return transcript ? reportsOf(await files.records(transcript, wanted), readRecord) : [];
}

function readPast({ path, head, tail }: Excerpt): Past | undefined {
  assertFormat(fieldIn(head, 'sessionId'));
  const prompts = recordsIn(head, /"type":"user"/).flatMap((record) => readRecord(record)?.prompt ?? []);
  const title = fieldIn(tail, 'customTitle', 'last') ?? firstTyped(prompts);
  if (!title) return undefined;
  return {
    id: basename(path, '.jsonl'),
    title,
    cwd: fieldIn(head, 'cwd'),
    branch: fieldIn(tail, 'gitBranch', 'last'),
  };
}

function readTitle(title: string): Facts | undefined {
  if (title.startsWith('✳\ufe0e')) return { activity: 'waiting' };
  if (title.startsWith('◐\ufe0e')) return { activity: 'busy' };
  return title.startsWith('Qwen - ') ? { activity: 'idle' } : undefined;
}

export const qwen: Adapter = {
  id: 'qwen',
  title: 'Qwen Code',
  program: 'qwen',
  recognise: { path: /(^|\/)qwen(\.exe)?$|\/qwen-code\/(lib\/)?cli(-entry)?\.js$/ },
  launch: {
    args: {
      prompt: ['--prompt-interactive={prompt}'],
      model: ['--model={model}'],
      continue: ['--continue'],
      resume: ['--resume={id}'],
      browse: ['--resume'],
      fork: ['--resume={id}', '--fork-session'],
    },
  },
  connect: {
    files(installation) {
      const mcpServers = { termspan: serverOf(installation) };
      // Without $version, Qwen rewrites the file.
      const defaults = { $version: 4, mcpServers, hooks: hooksOf(installation) };
      return {
        'mcp.json': { mcpServers },
        'defaults.json': defaults,
        'defaults-allow.json': { ...defaults, permissions: { allow: allowed } },
      };
    },
    environment: {
      setting: 'termspan.qwen.autoConnect',
      variable: 'QWEN_CODE_SYSTEM_DEFAULTS_PATH',
      value: ({ folder }, allows) => join(folder, allows ? 'defaults-allow.json' : 'defaults.json'),
      hides: ({ QWEN_CODE_SYSTEM_SETTINGS_PATH: settings }) =>
        join(settings ? dirname(settings) : systemFolder(), 'system-defaults.json'),
      asks: true,
    },
    registration: (account) => ({ file: settingsFile(account), sign: /"termspan"\s*:/ }),
    carry: ({ folder }) => [`--mcp-config=${join(folder, 'mcp.json')}`],
    preAllow: [`--allowed-tools=${allowed.join(',')}`],
    setUp(installation, account) {
      const edit = { kind: 'json', file: settingsFile(account) } as const;
      const hooks = hookEdits(edit.file, hooksOf(installation));
      return {
        connect: [{ ...edit, path: ['mcpServers', 'termspan'], value: serverOf(installation) }, ...hooks],
        allow: allowed.map((value) => ({ ...edit, path: ['permissions', 'allow'], value, inList: true })),
      };
    },
  },
  observe: { variables: ['QWEN_HOME'], hook: readHook, title: readTitle, current },
  past: {
    root: (account) => join(qwenHome(account), 'projects'),
    levels: [anyName, /^chats$/, jsonLines],
    read: readPast,
  },
};
