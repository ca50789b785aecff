// One call of an editor tool, for a command that a script runs.
import { asObject, isObject, type JsonObject } from '../base/json';
import { type Link, requestOnce } from '../wire/handshake';
import { limits } from '../wire/limits';
import { NoAnswer } from '../wire/lines';
import { notAnswering } from '../wire/liveness';
import { identityError, metaKeys, modernVersion, serverInfo } from '../wire/protocol';
import { exitCodes, Failure } from '../base/failure';

/** Returns the result's structured content. `waitMs` is how long the tool itself may wait. */
export async function callTool(link: Link, name: string, args: JsonObject, waitMs = 0): Promise<JsonObject> {
  const _meta = {
    [metaKeys.version]: modernVersion,
    [metaKeys.clientCapabilities]: {},
    [metaKeys.clientInfo]: { ...serverInfo, title: 'A script' },
  };
  const request = {
    jsonrpc: '2.0' as const,
    id: 1,
    method: 'tools/call',
    params: { name, arguments: args, _meta },
  };
  const { result, error } = await requestOnce(link, request, waitMs + limits.silenceMs).catch(
    (cause: unknown) => {
      const why =
        cause instanceof NoAnswer ? notAnswering(link.endpoint.name) : 'The VS Code window has closed.';
      throw new Failure(exitCodes.noConnection, `${why} The outcome of this command is unknown.`);
    },
  );
  if (!isObject(result))
    throw new Failure(exitCodes.noConnection, isObject(error) ? String(error.message) : identityError);
  if (result.isError) throw new Failure(exitCodes.failed, firstText(result));
  return asObject(result.structuredContent);
}

function firstText({ content }: JsonObject): string {
  const first: unknown = Array.isArray(content) ? content[0] : undefined;
  return isObject(first) ? String(first.text) : 'The tool failed.';
}
