// The adapter for Gemini CLI. The behaviour that it relies on is that of version 0.72.0.
import { basename, dirname, join } from 'node:path';
import { asNumber, asObject, asObjects, asString, type JsonObject } from '../../base/json';
import { type Adapter, mcpServer, preAllowedTools, setUpNotice } from '../adapter';
import { commonFacts, hookCommand, hookEntries } from '../hooks';
import { anyName, assertFormat, type Excerpt, fieldIn, firstTyped, type Past, recordsIn } from '../past';
import type { Activity, Facts, Report } from '../report';
import type { Account, Subject } from '../subject';
import { reportsOf } from '../transcripts';
import { reasonIn, requestFor, textOf } from '../wording';

const events = { SessionStart: '', BeforeAgent: '', Notification: '', AfterAgent: '' };
const marks: Record<string, Activity> = { '✋': 'waiting', '✦': 'busy', '⏲': 'busy', '◇': 'idle' };

const geminiHome = ({ home, env }: Account): string => join(env.GEMINI_CLI_HOME ?? home, '.gemini');

/** Gemini ignores a rule that allows a tool if it comes with an extension, so this goes among the user's own. */
const policy = `# ${setUpNotice}
${preAllowedTools.map((tool) => `\n[[rule]]\nmcpName = "termspan"\ntoolName = "${tool}"\ndecision = "allow"\npriority = 100\n`).join('')}`;

/**
 * The session id that hooks give can change within one conversation. Only the id whose first characters are in the
 * transcript's name can be resumed, so any other is left out.
 */
function resumableFacts(input: JsonObject): Facts {
  const { conversation, ...common } = commonFacts(input);
  const resumes = basename(common.transcript ?? '').includes(`-${conversation?.slice(0, 8)}.`);
  return resumes ? { ...common, conversation } : common;
}

function readHook(input: JsonObject): Facts | undefined {
  const common = resumableFacts(input);
  switch (input.hook_event_name) {
    case 'SessionStart':
      return { ...common, turn: 'none' };
    case 'BeforeAgent':
      return { ...common, turn: 'running', prompt: asString(input.prompt) };
    case 'Notification': {
      if (input.notification_type !== 'ToolPermission') return undefined;
      const details = asObject(input.details);
      if (details.type === 'ask_user') return { turn: 'asking', text: 'Has a question' };
      const text = requestFor(details.toolName ?? details.type, details);
      return { turn: 'asking', text, detail: asString(details.fileDiff) };
    }
    case 'AfterAgent': {
      // This hook also runs after an error. Only the transcript shows the error, which then counts instead.
      const text = asString(input.prompt_response);
      return { turn: 'finished', text: text === '[no response text]' ? undefined : text };
    }
    default:
      return undefined;
  }
}

/** An answer cannot be told from a message whose tool calls are still to be added, so no record means "finished". */
function readRecord({ type, content, tokens }: JsonObject): Facts | undefined {
  // The errors of slash commands are recorded too, and are no failure of a turn.
  if (type === 'error' && textOf(content).includes('[API Error'))
    return { turn: 'failed', text: reasonIn(textOf(content).replace(/^\[([^]*)\]$/, '$1')) };
  if (type === 'info') return textOf(content) === 'Request cancelled.' ? { turn: 'interrupted' } : undefined;
  if (type === 'gemini') return { contextTokens: asNumber(asObject(tokens).total) };
  return asObjects(content).some((part) => part.functionResponse) ? { turn: 'running' } : undefined;
}

async function current({ transcript, conversation, files, now }: Subject): Promise<Report[]> {
  if (!transcript) return [];
  const id = conversation ? undefined : /"sessionId":"([^"]+)"/.exec(await files.head(transcript))?.[1];
  const records = await files.records(transcript, /"type":"(error|info|gemini|user)"/);
  const reports = reportsOf(records, readRecord);
  return id ? [{ source: 'transcript', at: now, conversation: id }, ...reports] : reports;
}

async function readPast({ path, head, tail, shared }: Excerpt): Promise<Past | undefined> {
  const id = fieldIn(head, 'sessionId');
  assertFormat(id);
  if (fieldIn(head, 'kind') === 'subagent') return undefined;
  const summaries = recordsIn(tail, /^\{"\$set":.*"summary":/).map(({ $set }) =>
    asString(asObject($set).summary),
  );
  const prompts = recordsIn(head, /"type":"user"/).map(({ content }) => textOf(content));
  const title = summaries.findLast(Boolean) ?? firstTyped(prompts);
  const cwd = await shared(join(dirname(dirname(path)), '.project_root'), (text) => text.trim());
  return title && cwd ? { id, title, cwd } : undefined;
}

export const gemini: Adapter = {
  id: 'gemini',
  title: 'Gemini CLI',
  program: 'gemini',
  recognise: { path: /(^|\/)gemini(\.exe|\.js)?$|\/gemini-cli\/dist\/index\.js$/ },
  launch: {
    args: {
      prompt: ['--prompt-interactive={prompt}'],
      model: ['--model={model}'],
      continue: ['--resume=latest'],
      resume: ['--resume={id}'],
    },
  },
  connect: {
    files: (installation) => ({
      'hooks/hooks.json': { hooks: hookEntries(events, hookCommand(installation, 'gemini')) },
      'gemini-extension.json': {
        name: 'termspan',
        version: '1.0.0',
        mcpServers: { termspan: mcpServer(installation) },
      },
    }),
    commands: {
      add: ({ folder }) => ['extensions', 'link', folder, '--consent'],
      remove: ['extensions', 'uninstall', 'termspan'],
    },
    registration: (account) => ({
      file: join(geminiHome(account), 'extensions', 'termspan', '.gemini-extension-install.json'),
      sign: /./,
    }),
    preAllow: [`--allowed-tools=${preAllowedTools.map((tool) => `mcp_termspan_${tool}`).join(',')}`],
    setUp: (_installation, account) => ({
      allow: [
        {
          kind: 'file',
          file: join(geminiHome(account), 'policies', 'termspan.toml'),
          content: policy,
          purpose: `allows ${preAllowedTools.join(' and ')}`,
        },
      ],
    }),
  },
  past: {
    root: (account) => join(geminiHome(account), 'tmp'),
    levels: [anyName, /^chats$/, /^session-.*\.jsonl$/],
    read: readPast,
  },
  observe: {
    variables: ['GEMINI_CLI_HOME'],
    hook: readHook,
    heldAt: 'BeforeAgent',
    title: (title) => ({ activity: marks[title.charAt(0)] }),
    current,
  },
};
