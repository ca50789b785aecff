import { fstatSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { usage } from '../../base/failure';
import type { JsonObject } from '../../base/json';
import { shorten } from '../../base/text';
import type { Channel, CommandRequest } from '../../client/requests';
import { argumentsOf, objectIn } from '../../client/values';
import { limits } from '../../wire/limits';
import type { Invocation } from '../declaration';

const defaultSeconds = 300;
/** A program that spawns us may hold our stdin open and never write to it. */
const quietInputMs = 2_000;
/** After their first word, these methods take arguments, as key=value or as a JSON object. */
const withArguments = ['tools/call', 'prompts/get', 'tasks/update'];

export const rootOf = (word: string): string =>
  word.startsWith('file://') ? word : pathToFileURL(resolve(word)).href;

/** The request that a command line makes. The caller adds the server. */
export async function requestOf(
  { name: method, flags, words }: Invocation,
  channel: Channel,
): Promise<CommandRequest> {
  const seconds = Number(flags.timeout ?? defaultSeconds);
  if (!(seconds > 0 && seconds <= 86_400)) throw usage('--timeout is a number of seconds, up to 86400.');
  const meta = flags.meta?.map((one) => objectIn(one, '--meta') ?? argumentsOf([one]));
  return {
    method,
    session: flags.session ?? process.env.TERMSPAN_SESSION,
    words: method === 'roots/set' ? words.map(rootOf) : words,
    ...(withArguments.includes(method) && (await splitArguments(words, channel))),
    meta: meta && merged(meta),
    task: flags.task,
    storedOnly: flags['stored-auth-only'],
    timeoutMs: seconds * 1000,
  };
}

const merged = (objects: JsonObject[]): JsonObject => Object.fromEntries(objects.flatMap(Object.entries));

/** Takes the JSON objects out of the words. What is left is the first word and each key=value. */
async function splitArguments(
  words: string[],
  channel: Channel,
): Promise<Pick<CommandRequest, 'words' | 'input'>> {
  const [first = '', ...rest] = words.filter((word) => word !== '-');
  const isObjectWord = (word: string): boolean => word.trimStart().startsWith('{');
  const objects = rest.filter(isObjectWord).map((word) => {
    const object = objectIn(word, 'The argument');
    if (!object)
      throw usage(`${shorten(word, 60)} is not a JSON object. Quote it for the shell, or write key=value.`);
    return object;
  });
  const isAsked = words.includes('-');
  const piped = isAsked || rest.length === 0 ? await readInput(isAsked, channel) : {};
  return {
    words: [first, ...rest.filter((word) => !isObjectWord(word))],
    input: merged([piped, ...objects]),
  };
}

/** Reads JSON arguments from stdin, if "-" asked for that (`isAsked`) or if something is piped in. */
async function readInput(isAsked: boolean, channel: Channel): Promise<JsonObject> {
  const stats = isAsked ? undefined : fstatSync(0);
  if (stats && !(stats.isFIFO() || stats.isFile() || stats.isSocket())) return {};
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise<void>((done, fail) => {
    const giveUp = (): void => {
      channel.warn(
        'Nothing came on stdin, so no arguments are sent. Add "-" to wait for them, or </dev/null not to.',
      );
      done();
    };
    const timer = stats && !stats.isFile() ? setTimeout(giveUp, quietInputMs) : undefined;
    process.stdin
      .on('end', () => {
        clearTimeout(timer);
        done();
      })
      .on('error', fail)
      .on('data', (chunk: Buffer) => {
        clearTimeout(timer);
        chunks.push(chunk);
        size += chunk.length;
        if (size > limits.replyBytes / 2) fail(usage('The arguments on stdin are larger than 8 MiB.'));
      });
  });
  if (size === 0) return {};
  const { decodeText } = await import('../../client/decode');
  const text = decodeText(Buffer.concat(chunks), 'stdin').trim();
  const input = text ? objectIn(text, 'stdin') : {};
  if (!input)
    throw usage(
      'stdin must hold one JSON object of arguments. If it is not meant for this command, add </dev/null.',
    );
  return input;
}
