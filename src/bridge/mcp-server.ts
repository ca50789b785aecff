import { ProtocolError, Server, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { type Dispatcher, Interruption, type Request } from '../tools/dispatcher';
import type { Caller } from '../tools/ports/caller';
import type { Confirm } from '../tools/ports/confirm';
import type { Policy } from '../tools/ports/policy';
import { plainLine, shorten } from '../tools/ports/text';
import { listing, type Tool } from '../tools/tool';
import { isObject } from '../wire/json';
import { errorCodes } from '../wire/messages';
import { capabilities, metaKeys, serverInfo } from '../wire/protocol';
import type { LineTransport } from './transport';

/** The caller is not this window's. Nothing has run, so the shim may take the call elsewhere. */
export class NotMine extends Interruption {}

export interface ServerOptions<Services> {
  dispatcher: Dispatcher<Services>;
  instructions: string;
  policy(): Policy;
  identify(name: string, needsTerminal: boolean): Promise<Caller>;
  confirm: Confirm;
  /** Told each call's tool and outcome, never its arguments. */
  log?(line: string): void;
}

export type Listings<Services> = Map<Tool<Services>, ReturnType<typeof listing>>;

/** Serves one connection, in whichever protocol era it opens. */
export function serveMcp<Services>(
  transport: LineTransport,
  options: ServerOptions<Services>,
  listings: Listings<Services> = new Map(),
): { listsChanged(): void } {
  const { dispatcher, instructions } = options;
  let current: Server | undefined;
  const create = (): Server => {
    const server = new Server(serverInfo, { capabilities, instructions });
    const requestOf = (context: ServerContext): Request => ({
      policy: options.policy(),
      identify: (needsTerminal) => options.identify(clientName(server, context), needsTerminal),
      confirm: options.confirm,
      signal: context.mcpReq.signal,
    });
    server.setRequestHandler('tools/list', () => ({
      tools: dispatcher.enabled(options.policy()).map((tool) => {
        const listed = listings.get(tool) ?? listing(tool);
        listings.set(tool, listed);
        return listed;
      }),
    }));
    server.setRequestHandler('tools/call', async ({ params }, context) => {
      try {
        const result = await dispatcher.call(params.name, params.arguments, requestOf(context));
        options.log?.(
          `${dispatcher.knows(params.name) ? params.name : 'an unknown tool'}: ${result.isError ? 'failed' : 'done'}`,
        );
        return result;
      } catch (error) {
        throw error instanceof NotMine ? new ProtocolError(errorCodes.notMine, error.message) : error;
      }
    });
    server.setRequestHandler('prompts/list', () => ({ prompts: [] }));
    server.setRequestHandler('resources/list', () => ({ resources: [] }));
    server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
    return (current = server);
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

function clientName(server: Server, context: ServerContext): string {
  const envelope: unknown = context.mcpReq.envelope;
  const info = (isObject(envelope) ? envelope[metaKeys.clientInfo] : undefined) ?? server.getClientVersion();
  const names = isObject(info) ? [info.title, info.name] : [];
  const name = names
    .map((text) => (typeof text === 'string' ? plainLine(shorten(text, 60)) : ''))
    .find(Boolean);
  return name ?? 'An agent';
}
