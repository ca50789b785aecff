import { fstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type JsonObject, parseObject } from '../../base/json';
import { limits } from '../../wire/limits';
import { exitCodes, usage } from '../../base/failure';
import { Console } from './console';
import { askDaemon } from '../../client/daemon/link';
import { type ClientFlags, parseClientArguments } from './flags';
import type { Request, ServerSpec } from '../../client/requests';
import { argumentsOf } from '../../client/values';

const defaultSeconds = 300;
/** A program that spawns us may hold our stdin open and never write to it. */
const quietInputMs = 2_000;

/** Every command of the MCP client. A call in an open session loads neither the SDK nor the catalog. */
export async function run(args: string[], method: string): Promise<number> {
  const { flags, words, command } = parseClientArguments(method, args);
  const console = new Console(flags.format === 'json');
  if (/^(servers|auth)\//.test(method))
    return (await import('./local')).runLocally(method, words, flags, console);

  const seconds = Number(flags.timeout ?? defaultSeconds);
  if (!(seconds > 0 && seconds <= 86_400)) throw usage('--timeout is a number of seconds, up to 86400.');
  const takesInput = method === 'tools/call' || method === 'prompts/get';
  const request: Request = {
    method,
    session: flags.session ?? process.env.TERMSPAN_SESSION,
    words: method === 'roots/set' ? words.map(rootOf) : words.filter((word) => !takesInput || word !== '-'),
    input: takesInput ? await readInput(words, console) : undefined,
    meta: flags.meta?.reduce<JsonObject>(
      (all, one) => ({ ...all, ...(parseObject(one) ?? argumentsOf([one])) }),
      {},
    ),
    task: flags.task,
    storedOnly: flags['stored-auth-only'],
    timeoutMs: seconds * 1000,
  };
  const target =
    method === 'connect'
      ? words[0]
      : (flags.server ??
        (request.session === 'editor' && !/^(disconnect|sessions|daemon)/.test(method)
          ? 'editor'
          : undefined));
  if (method === 'connect' || target !== undefined || command.length > 0)
    request.server = await serverOf(target, command, flags, console);
  else if (flags.relogin ?? flags.config ?? flags.header)
    throw usage('That option needs a server to connect to: add --server, or give it to connect.');

  const once = async (server: ServerSpec): Promise<JsonObject> =>
    (await import('../../client/direct/one-shot')).runOnce(server, request, console);
  console.listenForInterrupt();
  const throughDaemon = async (): Promise<JsonObject> => {
    const reply = await askDaemon(request, console);
    if ('result' in reply) return reply.result;
    return once(
      await serverOf('editor', [], { ...flags, window: reply.editor.window ?? flags.window }, console),
    );
  };
  const result = request.server && method !== 'connect' ? await once(request.server) : await throughDaemon();
  console.print(method, result);
  return result.isError === true || console.declined ? exitCodes.failed : exitCodes.ok;
}

const rootOf = (word: string): string =>
  word.startsWith('file://') ? word : pathToFileURL(resolve(word)).href;

async function serverOf(
  target: string | undefined,
  command: string[],
  flags: ClientFlags,
  console: Console,
): Promise<ServerSpec> {
  const spec = (await import('../../client/catalog/servers')).specOf(target, command, flags);
  if (flags.relogin && !('url' in spec.reach))
    console.warn('--relogin does nothing for a stdio server: only servers with a URL have logins.');
  return { ...spec, roots: flags.root?.map(rootOf) ?? [] };
}

/** JSON arguments on stdin: after "-", or when the command has no others and something is piped in. */
async function readInput(words: string[], console: Console): Promise<JsonObject | undefined> {
  const asked = words.includes('-');
  const kind = asked || words.length > 1 ? undefined : fstatSync(0);
  if (!asked && !(kind?.isFIFO() || kind?.isFile() || kind?.isSocket())) return undefined;
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise((done, fail) => {
    const giveUp = (): void =>
      done(
        console.warn(
          'Nothing came on stdin, so no arguments are sent. Add "-" to wait for them, or </dev/null not to.',
        ),
      );
    const timer = kind && !kind.isFile() ? setTimeout(giveUp, quietInputMs) : undefined;
    process.stdin
      .on('end', () => done(clearTimeout(timer)))
      .on('error', fail)
      .on('data', (chunk: Buffer) => {
        clearTimeout(timer);
        chunks.push(chunk);
        if ((size += chunk.length) > limits.replyBytes / 2)
          fail(usage('The arguments on stdin are larger than 8 MiB.'));
      });
  });
  const text = size > 0 ? (await import('../../client/decode')).decodeText(Buffer.concat(chunks), 'stdin').trim() : '';
  const input = text ? parseObject(text) : {};
  if (!input)
    throw usage(
      'stdin must hold one JSON object of arguments. If it is not meant for this command, add </dev/null.',
    );
  return input;
}
