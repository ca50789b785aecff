// Converts between a record and its form on disk.
import { isObject } from '../base/json';
import { plainLine, shorten } from '../base/text';
import { type AgentRecord, type Evidence, newRecord, type Phase } from './record';
import { type AgentState, looks, failureReasonOf, requestOf } from './summary';

/** The fields of a record that release 0.1.0 stored too, under the same names. */
type LegacyField =
  | 'key'
  | 'terminal'
  | 'shell'
  | 'pane'
  | 'name'
  | 'kind'
  | 'agent'
  | 'cwd'
  | 'title'
  | 'titledBy'
  | 'titledAt'
  | 'since'
  | 'unread'
  | 'calledAt'
  | 'muted'
  | 'connected'
  | 'startedBy'
  | 'waiting';

/** A row on disk. Windows of several releases share the files, so the fields of 0.1.0 keep their meaning. */
export interface StoredRow extends Pick<AgentRecord, LegacyField> {
  state: AgentState;
  message?: string;
  conversation?: string;
  /**
   * The rest of the record. It is valid only while the two `since` match, because 0.1.0 updates a row and leaves this
   * stale.
   */
  rest?: Omit<AgentRecord, LegacyField> & { since: number };
}

export function toStored(record: AgentRecord): StoredRow {
  const { key, terminal, shell, pane, name, kind, agent, cwd, title, titledBy, titledAt, ...others } = record;
  const { unread, calledAt, muted, connected, startedBy, waiting, ...rest } = others;
  const line = requestOf(record) ?? failureReasonOf(record) ?? record.message;
  return {
    key,
    terminal,
    shell,
    pane,
    name,
    kind,
    agent,
    cwd,
    title,
    titledBy,
    titledAt,
    unread,
    calledAt,
    muted,
    connected,
    startedBy,
    waiting,
    since: record.since,
    state: looks[record.phase].state,
    message: line && shorten(plainLine(line), 500),
    conversation: record.conversation?.id,
    rest,
  };
}

export function fromStored({ state, message, conversation, rest, ...legacy }: StoredRow): AgentRecord {
  if (rest?.since === legacy.since && Object.hasOwn(looks, rest.phase) && isObject(rest.evidence))
    return newRecord({ ...rest, ...legacy }, legacy.since);
  const { since } = legacy;
  const isAsking = state === 'needs_you';
  const [phase, evidence] = legacyState(state, since, message);
  return newRecord(
    {
      ...legacy,
      phase,
      // With no conversation, nothing would ever correct an open turn.
      evidence: conversation || !evidence.turn ? evidence : {},
      message: isAsking ? undefined : message,
      conversation: conversation === undefined ? undefined : { id: conversation, at: 0, folder: legacy.cwd },
      alerted: { kind: isAsking ? 'needs_you' : 'done', at: since },
    },
    since,
  );
}

/** Release 0.1.0 kept no outcome, so its "done" is only "stopped" until the agent's files tell more. */
function legacyState(state: AgentState, at: number, text?: string): [Phase, Evidence] {
  switch (state) {
    case 'working':
      return [state, { turn: { state: 'running', source: 'hook', at } }];
    case 'needs_you':
      return [state, { turn: { state: 'asking', source: 'hook', at, text } }];
    case 'done':
      return ['stopped', { activity: { is: 'idle', source: 'hook', since: at, at } }];
    case 'exited':
      return [state, { presence: state }];
    default:
      return ['unknown', {}];
  }
}

export function isStoredRow(value: unknown): value is StoredRow {
  return (
    isObject(value) &&
    [value.key, value.terminal, value.name, value.state].every((field) => typeof field === 'string') &&
    isObject(value.shell) &&
    typeof value.shell.pid === 'number'
  );
}
