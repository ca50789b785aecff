import { connect, type Socket } from 'node:net';
import { asString, isObject, isStringList, type JsonObject, parseObject } from '../base/json';
import type { ToolSelection } from '../base/tool-selection';
import type { ControlRequest, PeerRequest } from './control';
import type { Endpoint } from './endpoints';
import { limits } from './limits';
import { readOneLine, toLine } from './lines';
import type { Request } from './messages';
import { assertPrivate } from '../system/private-path';

/** Which tools a client limits itself to. */
export type Narrowing = Partial<ToolSelection>;

/** The optional fields of a hello, which is a client's first line. `version`, `pid` and `token` are always sent. */
export interface Greeting {
  /** After the hello, `mcp` (the default) and `script` speak MCP, and `control` sends one request of control.ts. */
  purpose?: 'mcp' | 'script' | 'control';
  /** The client chose this window, so it is served even from outside its terminals. */
  attach?: boolean;
  cwd?: string;
  narrow?: Narrowing;
  /** The client wants the tmux tools listed only while they can be of use. */
  lean?: boolean;
}

export function parseGreeting({ purpose, attach, cwd, narrow, lean }: JsonObject): Greeting {
  const list = (value: unknown): string[] | undefined => (isStringList(value) ? value : undefined);
  return {
    purpose: purpose === 'script' || purpose === 'control' ? purpose : 'mcp',
    attach: attach === true,
    lean: lean === true,
    cwd: asString(cwd),
    narrow: isObject(narrow)
      ? { toolsets: list(narrow.toolsets), include: list(narrow.include), exclude: list(narrow.exclude) }
      : undefined,
  };
}

/**
 * A window's statement that the caller runs in one of its terminals. Among several claims, the smaller distance
 * up the process tree wins, and then the later activity.
 */
export interface Claim {
  distance: number;
  activity: number;
}

/** A window's answer to a hello. */
export interface Welcome {
  claim: Claim | null;
  /** The caller is not claimed, but it runs under tmux or a shared daemon, so it may be claimed later. */
  standby?: boolean;
}

/** A connection whose hello has been answered. The socket is paused until someone reads it. */
export interface Link extends Welcome {
  endpoint: Endpoint;
  socket: Socket;
}

/** The other end is alive, and has refused the connection. */
export class Refused extends Error {}

/** Connects to an endpoint, sends the hello and waits for its answer. */
export async function dial(endpoint: Endpoint, greeting: Greeting, timeoutMs: number): Promise<Link> {
  assertPrivate(endpoint.socket);
  const socket = connect(endpoint.socket);
  // Every error is followed by 'close', which is what the owner of a link acts on.
  socket.on('error', () => undefined);
  try {
    socket.write(toLine({ version: 1, pid: process.pid, token: endpoint.token, ...greeting }));
    const answer = parseObject(await readOneLine(socket, limits.helloBytes, timeoutMs));
    if (answer?.version !== 1) throw new Refused('it answered in an unknown way');
    if (typeof answer.error === 'string') throw new Refused(answer.error);
    return { endpoint, socket, claim: parseClaim(answer.claim), standby: answer.standby === true };
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

function parseClaim(value: unknown): Claim | null {
  if (!isObject(value) || typeof value.distance !== 'number') return null;
  return { distance: value.distance, activity: typeof value.activity === 'number' ? value.activity : 0 };
}

/** Sends the one request of a `control` or a `script` link, and closes it once answered. */
export async function requestOnce(
  link: Link,
  request: ControlRequest | PeerRequest | Request,
  timeoutMs: number,
): Promise<JsonObject> {
  try {
    link.socket.write(toLine(request));
    return parseObject(await readOneLine(link.socket, limits.replyBytes, timeoutMs)) ?? {};
  } finally {
    link.socket.destroy();
  }
}
