// The adapter for Copilot CLI. The behaviour that it relies on is that of version 1.0.102. Copilot's own files tell
// every state, so it needs no hooks.
import { basename, dirname, join } from 'node:path';
import { asNumber, asObject, asObjects, asString, type JsonObject, parseObject } from '../../base/json';
import { isSameFolder } from '../../system/paths';
import { type Adapter, mcpServer, preAllowedTools } from '../adapter';
import { mcpCommands } from '../mcp-commands';
import { anyName, assertFormat, type Excerpt, type Past } from '../past';
import { type Activity, type Facts, isConversationId, type Report } from '../report';
import type { Account, Subject } from '../subject';
import { reportsOf } from '../transcripts';
import { reasonIn, requestFor } from '../wording';

const wantedLines =
  /^\{"type":"(user\.|assistant\.(message|turn_start)|permission\.|tool\.execution_|abort|session\.(start|error|usage_r))/;
const maxSessions = 50;

const copilotHome = ({ home, env }: Account): string => env.COPILOT_HOME ?? join(home, '.copilot');
const sessionFolder = (account: Account, id: string): string =>
  join(copilotHome(account), 'session-state', id);

function eventReader(): (event: JsonObject) => Facts | undefined {
  const requests = new Map<unknown, string>();
  const open = (): Facts => {
    const [text] = requests.values();
    return text ? { turn: 'asking', text } : { turn: 'running' };
  };
  const ended = (facts: Facts): Facts => {
    requests.clear();
    return facts;
  };
  return (event) => {
    const data = asObject(event.data);
    // Of a subagent's events, only its requests are the user's concern.
    if ((event.agentId ?? data.parentToolCallId) && !String(event.type).startsWith('permission.'))
      return undefined;
    switch (event.type) {
      case 'user.message':
        return ended({ turn: 'running', prompt: asString(data.content) });
      case 'permission.requested': {
        const { kind, toolName, fullCommandText, fileName, ...rest } = asObject(data.permissionRequest);
        requests.set(
          data.requestId,
          requestFor(toolName ?? kind, { command: fullCommandText ?? fileName, ...rest }),
        );
        return open();
      }
      case 'permission.completed':
        return requests.delete(data.requestId) ? open() : undefined;
      case 'tool.execution_start': {
        if (data.toolName !== 'ask_user') return undefined;
        const { message, question = message } = asObject(data.arguments);
        requests.set(data.toolCallId, requestFor(data.toolName, { question }));
        return open();
      }
      case 'tool.execution_complete':
        return requests.delete(data.toolCallId) ? open() : undefined;
      case 'assistant.turn_start':
        return open();
      case 'assistant.message':
        if (asObjects(data.toolRequests).length > 0) return open();
        return { turn: 'finished', text: asString(data.content) };
      case 'session.usage_record': {
        const { inputTokens, outputTokens } = asObject(data.usage);
        return { contextTokens: asNumber(Number(inputTokens) + Number(outputTokens)) };
      }
      case 'session.error':
        return ended({ turn: 'failed', text: reasonIn(data.message) });
      case 'abort':
        return ended({ turn: 'interrupted' });
      default:
        return undefined;
    }
  };
}

/** Of the sessions that any Copilot has open, the newest whose folder has this one's inuse.PID.lock. */
async function ownSession(subject: Subject, sessions: JsonObject): Promise<string | undefined> {
  const openedAt = (id: string): string => String(asObject(sessions[id]).openedAt);
  const ids = Object.keys(sessions).filter(isConversationId);
  const unlocked: string[] = [];
  for (const id of ids.sort((a, b) => openedAt(b).localeCompare(openedAt(a))).slice(0, maxSessions)) {
    if (subject.isAnothers(id)) continue;
    const names = await subject.files.names(sessionFolder(subject, id));
    const pids = names.flatMap((name) => /^inuse\.(\d+)\.lock$/.exec(name)?.[1] ?? []);
    for (const pid of pids) if (await subject.owns(Number(pid))) return id;
    if (pids.length === 0 && Date.parse(openedAt(id)) >= subject.startedAt) unlocked.push(id);
  }
  return resumedSession(subject, unlocked);
}

/**
 * Copilot 1.0 locks a resumed session only at the next prompt. Until then, only the session's working directory can
 * tell which Copilot has it.
 */
async function resumedSession(subject: Subject, unlocked: string[]): Promise<string | undefined> {
  const { conversation, cwd, files } = subject;
  if (conversation && unlocked.includes(conversation.id)) return conversation.id;
  for (const id of unlocked) {
    const folder = folderIn(await files.text(join(sessionFolder(subject, id), 'workspace.yaml')));
    if (folder && cwd && (await isSameFolder(folder, cwd)) && (await subject.isAlone())) return id;
  }
  return undefined;
}

function folderIn(workspace: { text: string } | undefined): string | undefined {
  return /^cwd: ([^"'].*)$/m.exec(workspace?.text ?? '')?.[1];
}

/** A value of workspace.yaml, or the first line of one that has several. */
function valueIn(text: string, key: string): string | undefined {
  return new RegExp(`^${key}: (?:[|>][-+]?\\r?\\n +)?(["']?)(.+)\\1$`, 'm').exec(text)?.[2];
}

function readPast({ path, head }: Excerpt): Past | undefined {
  assertFormat(valueIn(head, 'id'));
  const title = valueIn(head, 'name');
  if (!title) return undefined;
  return {
    id: basename(dirname(path)),
    title,
    isChosen: valueIn(head, 'user_named') === 'true',
    cwd: valueIn(head, 'cwd'),
    branch: valueIn(head, 'branch'),
  };
}

/** The name is the first prompt, or one that the model made, until the user gives one. */
function nameIn({ text, at }: { text: string; at: number }): Report[] {
  const name = valueIn(text, 'name');
  return name && /^user_named: true/m.test(text)
    ? [{ source: 'status', at, name: { text: name, chosen: true } }]
    : [];
}

/**
 * Esc before the first word of an answer takes the prompt out of the event file again, and leaves no event. So
 * Copilot is idle whenever the file ends with no open turn. Nothing if the part that was read holds no turn.
 */
function activityIn(records: JsonObject[], events: Report[], startedAt: number): Activity | undefined {
  const last = events.findLast(({ turn }) => turn);
  if (!last) return records.some(({ type }) => type === 'session.start') ? 'idle' : undefined;
  if (last.at < startedAt) return 'idle';
  if (last.turn === 'asking') return 'waiting';
  return last.turn === 'running' ? 'busy' : 'idle';
}

async function current(subject: Subject): Promise<Report[]> {
  const { files } = subject;
  const list = await files.text(join(copilotHome(subject), 'open-sessions-state.json'));
  const sessions = parseObject(list?.text ?? '') ?? {};
  const conversation = await ownSession(subject, sessions);
  if (!list || !conversation) return [];
  const folder = sessionFolder(subject, conversation);
  const eventFile = join(folder, 'events.jsonl');
  const at = Math.max(list.at, (await files.changedAt(eventFile)) ?? 0);
  const records = await files.records(eventFile, wantedLines);
  const events = reportsOf(records, eventReader());
  const workspace = await files.text(join(folder, 'workspace.yaml'));
  const cwd = folderIn(workspace);
  // Copilot 1.0 misses some changes of this flag, so it counts only where the events tell nothing.
  const flag = asObject(sessions[conversation]).working ? 'busy' : 'idle';
  const activity = activityIn(records, events, subject.startedAt) ?? flag;
  return [
    { source: 'status', at, conversation, cwd, activity, turn: 'none' },
    ...events,
    ...(workspace ? nameIn(workspace) : []),
  ];
}

export const copilot: Adapter = {
  id: 'copilot',
  title: 'Copilot CLI',
  program: 'copilot',
  recognise: {
    path: /(^|\/)copilot(\.exe)?$|\/@github\/copilot\/(npm-loader|index)\.js$/,
    // AWS has a deployment tool of the same name.
    foreignCommands: ['app', 'deploy', 'env', 'job', 'pipeline', 'run', 'secret', 'storage', 'svc', 'task'],
  },
  launch: {
    args: {
      prompt: ['--interactive={prompt}'],
      model: ['--model={model}'],
      continue: ['--continue'],
      resume: ['--resume={id}'],
      browse: ['--resume'],
    },
    titlesOff: { env: { COPILOT_DISABLE_TERMINAL_TITLE: '1' } },
    uncheckedVariables: ['COPILOT_ALLOW_ALL'],
  },
  connect: {
    files: (installation) => ({
      'mcp.json': {
        mcpServers: { termspan: { type: 'local', ...mcpServer(installation), tools: ['*'] } },
      },
    }),
    commands: mcpCommands(),
    registration: (account) => ({
      file: join(copilotHome(account), 'mcp-config.json'),
      sign: /"termspan"\s*:/,
    }),
    carry: ({ folder }) => [`--additional-mcp-config=@${join(folder, 'mcp.json')}`],
    preAllow: preAllowedTools.map((tool) => `--allow-tool=termspan(${tool})`),
  },
  observe: { variables: ['COPILOT_HOME'], current },
  past: {
    root: (account) => join(copilotHome(account), 'session-state'),
    levels: [anyName, /^workspace\.yaml$/],
    read: readPast,
  },
  escapes: 2,
};
