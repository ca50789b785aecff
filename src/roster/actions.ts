// What the user does to an agent from any window. The window that owns the agent carries it out.
import { parseReply, parseRequest, type Reply, type Request } from '../agents/request';
import {
  asNumber,
  asObject,
  asObjects,
  asString,
  isObject,
  isStringList,
  type JsonObject,
} from '../base/json';
import type { Alert } from './alerts';

/** Where the user is: a window, and in it a terminal or else the editor. `key` is the agent there, if any. */
export interface Spot {
  window: number;
  terminal?: string;
  key?: string;
}

export type RowAction =
  /** `origin` is where the user's round of the agents began. */
  | { type: 'show'; origin?: Spot }
  | { type: 'open'; path: string }
  /** Gives the whole request: the one with this id, or with none what is known of the current one. */
  | { type: 'read'; id?: string }
  | { type: 'answer'; id: string; reply: Reply }
  /** `isAgreed` means that the user has seen the `doubt` of an earlier try, and sends the text all the same. */
  | { type: 'send'; text: string; isAgreed?: boolean }
  | { type: 'rename'; title?: string }
  | { type: 'mute'; muted: boolean }
  /** Brings the agent's journal up to date, and gives that journal's id as `text`. It is refused during a turn. */
  | { type: 'settle' }
  | { type: 'interrupt' | 'close' | 'dismiss' | 'release' | 'unqueue' | 'explain' };

export type Action =
  | (RowAction & { key: string; instance?: string })
  | { type: 'return'; spot: Spot }
  | { type: 'alert'; alert: Alert }
  /** Gives the files that have unsaved edits in that window. */
  | { type: 'unsaved' };

export interface ActionResult {
  /**
   * `late`: the request had ended. `kept`: nobody waits for the answer just now. `doubt`: nothing was sent, for the
   * reason in `text`. `unraised`: the editor cannot bring that window to the front.
   */
  is: 'done' | 'late' | 'kept' | 'queued' | 'doubt' | 'unraised';
  text?: string;
  request?: Request;
  unsaved?: string[];
  changes?: { at: number; to: string; why: string }[];
}

const resultKinds = ['done', 'late', 'kept', 'queued', 'doubt', 'unraised'] as const;

/** Throws for an action that only a later release knows. */
export function parseAction(value: unknown): Action {
  const data = asObject(value);
  if (data.type === 'return') return { type: data.type, spot: parseSpot(asObject(data.spot)) };
  if (data.type === 'alert') return { type: data.type, alert: parseAlert(asObject(data.alert)) };
  if (data.type === 'unsaved') return { type: data.type };
  const action = parseRowAction(data);
  if (!action) throw new Error('That window runs an older Termspan, which cannot do this. Reload it.');
  return { ...action, key: String(data.key), instance: asString(data.instance) };
}

export function parseResult({ is, text, request, changes, unsaved }: JsonObject): ActionResult {
  const kind = resultKinds.find((known) => known === is);
  if (!kind) throw new Error('That window gave an answer that this one does not understand. Reload both.');
  return {
    is: kind,
    text: asString(text),
    request: parseRequest(request),
    unsaved: isStringList(unsaved) ? unsaved : undefined,
    changes: asObjects(changes).map(({ at, to, why }) => ({
      at: Number(at),
      to: String(to),
      why: String(why),
    })),
  };
}

function parseRowAction(data: JsonObject): RowAction | undefined {
  const { type } = data;
  switch (type) {
    case 'show':
      return { type, origin: isObject(data.origin) ? parseSpot(data.origin) : undefined };
    case 'open':
      return { type, path: String(data.path) };
    case 'read':
      return { type, id: asString(data.id) };
    case 'answer': {
      const reply = parseReply(data.reply);
      return reply && { type, id: String(data.id), reply };
    }
    case 'send':
      return typeof data.text === 'string'
        ? { type, text: data.text, isAgreed: data.isAgreed === true }
        : undefined;
    case 'rename':
      return { type, title: asString(data.title) };
    case 'mute':
      return { type, muted: data.muted === true };
    case 'interrupt':
    case 'close':
    case 'dismiss':
    case 'release':
    case 'unqueue':
    case 'explain':
    case 'settle':
      return { type };
    default:
      return undefined;
  }
}

function parseSpot({ window, terminal, key }: JsonObject): Spot {
  return { window: Number(window), terminal: asString(terminal), key: asString(key) };
}

function parseAlert({ key, event, heading, message, level, leadsTo, since, request }: JsonObject): Alert {
  return {
    key: String(key),
    event: event === 'needs_you' || event === 'failed' || event === 'done' ? event : 'message',
    heading: String(heading),
    message: String(message),
    level: level === 'warning' || level === 'error' ? level : 'info',
    leadsTo: asString(leadsTo),
    since: asNumber(since),
    request: asString(request),
  };
}
