import { basename, dirname, join } from 'node:path';
import { asNumber, asObject, asObjects, asString, type JsonObject } from '../../base/json';
import { type Adapter, quietTools, serverArgs, withArgs } from '../adapter';
import { hookCommand, hookEntries, whereabouts } from '../hooks';
import { anyName, assertFormat, type Excerpt, fieldIn, firstTyped, type Past, recordsIn } from '../past';
import type { Activity, Facts, Report } from '../report';
import type { Account, Subject } from '../subject';
import { reportsOf } from '../transcripts';
import { reasonIn, requestFor, textOf } from '../wording';

const events = { SessionStart: '', BeforeAgent: '', Notification: '', AfterAgent: '' };
const marks: Record<string, Activity> = { '✋': 'waiting', '✦': 'busy', '⏲': 'busy', '◇': 'idle' };

const geminiHome = ({ home, env }: Account): string => join(env.GEMINI_CLI_HOME ?? home, '.gemini');

/** Gemini ignores a rule that allows a tool if it comes with an extension, so this goes among the user's own. */
const policy = `# Written by "Termspan: Set Up", format 1. "Termspan: Undo Set Up" removes it.
${quietTools.map((tool) => `\n[[rule]]\nmcpName = "termspan"\ntoolName = "${tool}"\ndecision = "allow"\npriority = 100\n`).join('')}`;

/** A hook's id can change within one conversation. Only the id whose start is in the file's name resumes. */
function ownWhereabouts(input: JsonObject): Facts {
  const { conversation, ...where } = whereabouts(input);
  const resumes = basename(where.transcript ?? '').includes(`-${conversation?.slice(0, 8)}.`);
  return resumes ? { ...where, conversation } : where;
}

function readHook(input: JsonObject): Facts | undefined {
  const where = ownWhereabouts(input);
  switch (input.hook_event_name) {
    case 'SessionStart':
      return { ...where, turn: 'none' };
    case 'BeforeAgent':
      return { ...where, turn: 'running', prompt: asString(input.prompt) };
    case 'Notification': {
      if (input.notification_type !== 'ToolPermission') return undefined;
      const details = asObject(input.details);
      if (details.type === 'ask_user') return { turn: 'asking', text: 'Has a question' };
      const text = requestFor(details.toolName ?? details.type, details);
      return { turn: 'asking', text, detail: asString(details.fileDiff) };
    }
    case 'AfterAgent': {
      // This also follows an error, which only the transcript tells of, and which then counts instead.
      const text = asString(input.prompt_response);
      return { turn: 'finished', text: text === '[no response text]' ? undefined : text };
    }
    default:
      return undefined;
  }
}

/** An answer cannot be told from a message whose tool calls are still to be added, so no record means "finished". */
function readRecord({ type, content, tokens }: JsonObject): Facts | undefined {
  // The errors of its slash commands are recorded too.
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
        mcpServers: { termspan: withArgs(installation.launcher, ...serverArgs) },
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
    preAllow: [`--allowed-tools=${quietTools.map((tool) => `mcp_termspan_${tool}`).join(',')}`],
    setUp: (_installation, account) => ({
      allow: [
        {
          kind: 'file',
          file: join(geminiHome(account), 'policies', 'termspan.toml'),
          content: policy,
          purpose: `allows ${quietTools.join(' and ')}`,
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
