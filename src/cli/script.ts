import { messageOf } from '../base/errors';
import { asObject, isObject, type JsonObject } from '../base/json';
import { printable } from '../base/text';
import { attachTo, findClaimant } from '../shim/find-window';
import { workingDirectory } from '../system/environment';
import { type Greeting, type Link, requestOnce } from '../wire/handshake';
import { limits } from '../wire/limits';
import { NoAnswer } from '../wire/lines';
import { notAnswering } from '../wire/liveness';
import { identityError, metaKeys, modernVersion, serverInfo } from '../wire/protocol';
import { runtimeFolder } from '../wire/runtime-folder';
import { exitCodes, Failure, usage } from './exit';
import { parseOptions } from './options';

const text = { type: 'string' } as const;

/** Each command is one tool: the argument that its words fill, and those that are flags. */
const commands = {
  title: { tool: 'set_session_title', words: 'title', options: {} },
  notify: { tool: 'notify_user', words: 'message', options: { level: text } },
  open: { tool: 'open_in_editor', words: 'path', options: { focus: { type: 'boolean' } } },
  image: { tool: 'show_image', words: 'path', options: { caption: text } },
} as const;

export async function run(args: string[], name: string): Promise<number> {
  const { tool, words, options } =
    Object.entries(commands).find(([key]) => key === name)?.[1] ?? commands.title;
  const { values, positionals } = parseOptions(
    name,
    args,
    { ...options, window: text },
    words === 'path' ? 1 : Infinity,
  );
  if (positionals.length === 0) throw usage(`Give the ${words}. See "termspan ${name} --help".`);
  const { window, ...flags } = values;
  const _meta = {
    [metaKeys.version]: modernVersion,
    [metaKeys.clientCapabilities]: {},
    [metaKeys.clientInfo]: { ...serverInfo, title: 'A script' },
  };
  const params = { name: tool, arguments: { ...flags, [words]: positionals.join(' ') }, _meta };
  const link = await reachWindow(window);
  const request = { jsonrpc: '2.0' as const, id: 1, method: 'tools/call', params };
  const { result, error } = await requestOnce(link, request, limits.silenceMs).catch((cause: unknown) => {
    const why =
      cause instanceof NoAnswer ? notAnswering(link.endpoint.name) : 'The VS Code window has closed.';
    throw new Failure(exitCodes.noConnection, `${why} The outcome of this command is unknown.`);
  });
  if (!isObject(result))
    throw new Failure(exitCodes.noConnection, isObject(error) ? String(error.message) : identityError);
  if (result.isError) throw new Failure(exitCodes.failed, firstText(result));
  const { note, state } = asObject(result.structuredContent);
  if (typeof note === 'string' && state !== 'pending') process.stderr.write(`termspan: ${printable(note)}\n`);
  return exitCodes.ok;
}

/** The window of this terminal, or the one that `--window` names. */
export async function reachWindow(wanted: string | undefined): Promise<Link> {
  const greeting: Greeting = { purpose: 'script', cwd: workingDirectory() };
  try {
    const link =
      wanted === undefined
        ? await findClaimant(runtimeFolder(), greeting)
        : await attachTo(runtimeFolder(), wanted, greeting);
    if (!link) throw new Error(identityError);
    return link;
  } catch (error) {
    throw new Failure(exitCodes.noConnection, messageOf(error));
  }
}

function firstText({ content }: JsonObject): string {
  const first: unknown = Array.isArray(content) ? content[0] : undefined;
  return isObject(first) ? String(first.text) : 'The tool failed.';
}
