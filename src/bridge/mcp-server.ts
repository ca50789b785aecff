import { ProtocolError, Server, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { messageOf } from '../base/errors';
import { asObject, asString, isObject } from '../base/json';
import { plainLine, shorten } from '../base/text';
import { type Dispatcher, Interruption, type Needs, type Request } from '../tools/dispatcher';
import type { Caller } from '../tools/ports/caller';
import { type Answer, answerMs, type Question } from '../tools/ports/confirm';
import type { Policy } from '../tools/ports/policy';
import { prompts, renderPrompt } from '../tools/tmux/prompts';
import { readResource, resourceTemplates } from '../tools/tmux/resources';
import { createSession } from '../tools/tmux/sessions';
import { errorCodes } from '../wire/messages';
import { capabilities, metaKeys, serverInfo } from '../wire/protocol';
import { ElicitationNeeded, type Round } from './elicitation';
import { progressOf } from './progress';
import type { LineTransport } from './transport';

/** The caller is not this window's. Nothing has run, so the shim may take the call elsewhere. */
export class NotMine extends Interruption {}

export interface ServerOptions<Services> {
  dispatcher: Dispatcher<Services>;
  instructions: string;
  policy(): Policy;
  hasTmux(): boolean;
  /** Only for a lean list of tools: whether it should now leave out those that need a tmux server. */
  hidesTmux?(): Promise<boolean>;
  identify(name: string, needs: Needs, conversation?: string): Promise<Caller>;
  confirm(question: Question, round: Round): Promise<Answer>;
  voided?: Request['voided'];
  /** Called when the client lists the tools. */
  listed?(): void;
  /** Logs each call's tool and outcome, never its arguments. */
  log?(line: string): void;
}

/** Serves one connection, in whichever version of MCP the client opens it. */
export function serveMcp<Services>(
  transport: LineTransport,
  options: ServerOptions<Services>,
): { listsChanged(): void } {
  let current: Server | undefined;
  const create = (): Server => {
    current = createServer(options);
    return current;
  };
  serveStdio(create, { transport, maxSubscriptions: 64 });
  return {
    listsChanged() {
      const sent = [
        current?.sendToolListChanged(),
        current?.sendPromptListChanged(),
        current?.sendResourceListChanged(),
      ];
      for (const sending of sent) sending?.catch(() => undefined);
    },
  };
}

function createServer<Services>(options: ServerOptions<Services>): Server {
  const { dispatcher, instructions } = options;
  const server = new Server(serverInfo, {
    capabilities,
    instructions,
    inputRequired: { roundTimeoutMs: answerMs },
  });
  /** Until it has listed the tools on this connection, the client may have a lean list from an earlier one. */
  let lacksTmuxTools = options.hidesTmux !== undefined;
  const requestOf = (context: ServerContext, ...call: unknown[]): Request => ({
    policy: () => options.policy(),
    identify: (needs) => options.identify(clientName(server, context), needs, threadOf(context)),
    confirm: (question) =>
      options.confirm(question, { call: JSON.stringify(call), canAsk: canAsk(server, context), context }),
    voided: options.voided,
    lacksTmuxTools,
    signal: context.mcpReq.signal,
  });
  const hasResources = (): boolean => options.hasTmux() && dispatcher.allows('inspect', options.policy());

  server.setRequestHandler('tools/list', async () => {
    options.listed?.();
    const hidesTmux = (await options.hidesTmux?.()) ?? false;
    lacksTmuxTools = hidesTmux;
    return { tools: dispatcher.list(options.policy(), hidesTmux) };
  });
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: args } }, context) => {
    const progress = progressOf(context);
    try {
      const request = { ...requestOf(context, name, args), waitsUpTo: progress.begin };
      const result = await dispatcher.call(name, args, request);
      // This call may have started a tmux server. Looking again finds that server, and tells the client of the new
      // list.
      if (name === createSession.name) void options.hidesTmux?.();
      options.log?.(
        `${dispatcher.knows(name) ? name : 'an unknown tool'}: ${result.isError ? 'failed' : 'done'}`,
      );
      return result;
    } catch (error) {
      if (error instanceof ElicitationNeeded) return error.result;
      throw protocolError(error);
    } finally {
      progress.end();
    }
  });
  server.setRequestHandler('prompts/list', () => ({ prompts: options.hasTmux() ? prompts : [] }));
  server.setRequestHandler('prompts/get', ({ params }) => {
    try {
      return renderPrompt(params.name, params.arguments);
    } catch (error) {
      throw protocolError(error);
    }
  });
  server.setRequestHandler('resources/list', () => ({ resources: [] }));
  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: hasResources() ? resourceTemplates : [],
  }));
  server.setRequestHandler('resources/read', async ({ params }, context) => {
    try {
      if (!hasResources()) throw new Error('Resources are off: they need tmux and the inspect toolset.');
      return {
        contents: [
          await readResource(params.uri, (tool, args) => dispatcher.run(tool, args, requestOf(context))),
        ],
      };
    } catch (error) {
      throw protocolError(error);
    }
  });
  return server;
}

function protocolError(error: unknown): ProtocolError {
  return new ProtocolError(
    error instanceof NotMine ? errorCodes.notMine : errorCodes.invalidParams,
    messageOf(error),
  );
}

/**
 * What a request declares about its client. Since MCP 2026-07-28 a client describes itself in each request, and before
 * that only once, at initialization.
 */
function declared({ mcpReq }: ServerContext, key: string): unknown {
  return asObject(mcpReq.envelope)[key];
}

function clientName(server: Server, context: ServerContext): string {
  const info = declared(context, metaKeys.clientInfo) ?? server.getClientVersion();
  const names = isObject(info) ? [info.title, info.name] : [];
  return (
    names.map((text) => (typeof text === 'string' ? plainLine(shorten(text, 60)) : '')).find(Boolean) ??
    'An agent'
  );
}

/** Codex 0.177.3 names its conversation in each call. */
function threadOf({ mcpReq }: ServerContext): string | undefined {
  return asString(mcpReq._meta?.threadId);
}

function canAsk(server: Server, context: ServerContext): boolean {
  const able = declared(context, metaKeys.clientCapabilities) ?? server.getClientCapabilities();
  // A client that names no mode of elicitation supports forms.
  return (
    isObject(able) &&
    isObject(able.elicitation) &&
    ('form' in able.elicitation || !('url' in able.elicitation))
  );
}
