import { asObject, type JsonObject } from '../base/json';
import {
  cancelledId,
  errorCodes,
  failure,
  type Id,
  isRequest,
  type Message,
  type Request,
} from '../wire/messages';
import {
  capabilities,
  instructions,
  legacyVersions,
  metaKeys,
  modernVersion,
  serverInfo,
} from '../wire/protocol';

const replayId = 'termspan-replay';
const maxListens = 64;

/** For each list method: the field of its result, and the kind of list that `list_changed` names. */
const lists = new Map([
  ['tools/list', { field: 'tools', kind: 'tools' }],
  ['prompts/list', { field: 'prompts', kind: 'prompts' }],
  ['resources/list', { field: 'resources', kind: 'resources' }],
  ['resources/templates/list', { field: 'resourceTemplates', kind: 'resources' }],
]);

/**
 * The part of an MCP session that outlives any one window. The shim answers the handshake itself, at
 * once, and repeats it to each window that it reaches.
 */
export class McpSession {
  private initialize?: Request;
  private initialized = false;
  /** The open `subscriptions/listen` requests, by which an agent on protocol 2026-07-28 asks for notifications. */
  private readonly listens = new Map<Id, Request>();
  /** The kinds of list that the agent has fetched. */
  private readonly listed = new Set<string>();

  /**
   * Handles a message that sets the session up. `reply` is for the agent, and `mirror` is for the window.
   * Returns undefined for any other message.
   */
  handle(message: Message): { reply?: Message; mirror?: Message } | undefined {
    if (!isRequest(message)) {
      if (message.method === 'notifications/initialized') this.initialized = true;
      const id = cancelledId(message);
      return id !== undefined && this.listens.delete(id) ? { mirror: message } : undefined;
    }
    const asked = versionOf(message);
    if (
      asked !== undefined &&
      asked !== modernVersion &&
      !this.initialize &&
      message.method !== 'initialize'
    ) {
      const data = { supported: [modernVersion], requested: asked };
      return {
        reply: failure(message.id, errorCodes.unsupportedVersion, 'Unsupported protocol version', data),
      };
    }
    switch (message.method) {
      case 'server/discover':
        return {
          reply: cacheable(message, { supportedVersions: [modernVersion], capabilities, instructions }),
        };
      case 'initialize': {
        this.initialize = { ...message, id: replayId };
        const wanted = message.params?.protocolVersion;
        const protocolVersion = legacyVersions.find((version) => version === wanted) ?? legacyVersions[0];
        const result = { protocolVersion, capabilities, serverInfo, instructions };
        return { reply: { jsonrpc: '2.0', id: message.id, result }, mirror: this.initialize };
      }
      case 'ping':
        return { reply: answer(message, {}) };
      case 'subscriptions/listen':
        return this.listen(message);
      default:
        return undefined;
    }
  }

  /** Notes that the agent holds the list that this request asked for. */
  answered(request: Request): void {
    const list = lists.get(request.method);
    if (list) this.listed.add(list.kind);
  }

  /** The messages that must be sent first to a newly reached window. */
  replay(): Message[] {
    if (!this.initialize) return [...this.listens.values()];
    return this.initialized
      ? [this.initialize, { jsonrpc: '2.0', method: 'notifications/initialized' }]
      : [this.initialize];
  }

  /** The notifications that tell the agent that each list it holds may have changed. */
  listsChanged(): Message[] {
    return [...this.listed].flatMap((kind): Message[] => {
      const change = { jsonrpc: '2.0', method: `notifications/${kind}/list_changed` } as const;
      if (this.initialize) return [change];
      return [...this.listens.values()]
        .filter((listen) => `${kind}ListChanged` in subscribedChanges(listen))
        .map(({ id }) => ({ ...change, params: { _meta: { [metaKeys.subscription]: id } } }));
    });
  }

  private listen(request: Request): { reply: Message; mirror?: Message } {
    if (this.listens.size >= maxListens) {
      return {
        reply: failure(request.id, errorCodes.unavailable, `At most ${maxListens} listens can be open.`),
      };
    }
    this.listens.set(request.id, request);
    const params = {
      notifications: subscribedChanges(request),
      _meta: { [metaKeys.subscription]: request.id },
    };
    return {
      reply: { jsonrpc: '2.0', method: 'notifications/subscriptions/acknowledged', params },
      mirror: request,
    };
  }
}

/** The answer to a request that no window will take: lists are empty, and a call fails with `why`. */
export function answerAlone(request: Request, why: string): Message {
  const list = lists.get(request.method);
  if (list) return cacheable(request, { [list.field]: [] });
  if (request.method === 'tools/call')
    return answer(request, { content: [{ type: 'text', text: why }], isError: true });
  if (request.method === 'resources/read' || request.method === 'prompts/get') {
    return failure(request.id, errorCodes.unavailable, why);
  }
  return failure(request.id, errorCodes.methodNotFound, 'Method not found');
}

export function isList(request: Request): boolean {
  return lists.has(request.method);
}

/** The protocol version in a request's `_meta`. Requests carry it from protocol 2026-07-28 on. */
function versionOf({ params }: Request): unknown {
  return asObject(params?._meta)[metaKeys.version];
}

/** The list changes that a `subscriptions/listen` request asks to be told of. */
function subscribedChanges({ params }: Request): JsonObject {
  return Object.fromEntries(
    Object.entries(asObject(params?.notifications)).filter(
      ([name, on]) => on === true && /^(tools|prompts|resources)ListChanged$/.test(name),
    ),
  );
}

function answer(request: Request, result: JsonObject): Message {
  const modern = { resultType: 'complete', _meta: { [metaKeys.serverInfo]: serverInfo } };
  return { jsonrpc: '2.0', id: request.id, result: versionOf(request) ? { ...result, ...modern } : result };
}

function cacheable(request: Request, result: JsonObject): Message {
  return answer(request, versionOf(request) ? { ...result, ttlMs: 0, cacheScope: 'private' } : result);
}
