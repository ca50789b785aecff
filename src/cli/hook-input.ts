import { maxAnswerBytes } from '../agents/report';
import { isObject, type JsonObject, parseObject } from '../base/json';
import { headAndTail } from '../base/text';

const maxInputBytes = 16 * 1024 * 1024;
const maxInnerChars = 2_000;
const maxItems = 50;
const maxDepth = 4;
/** A byte can take six bytes once it is escaped in JSON, and the whole event must fit in one message. */
const maxTotalBytes = 128 * 1024;

/** What the agent gives its hook on stdin. */
export async function readHookInput(): Promise<JsonObject> {
  const chunks: Buffer[] = [];
  let size = 0;
  process.stdin.on('data', (chunk: Buffer) => {
    size += chunk.length;
    if (size <= maxInputBytes) chunks.push(chunk);
  });
  await new Promise((resolve, reject) => process.stdin.on('end', resolve).on('error', reject));
  return parseObject(String(Buffer.concat(chunks))) ?? {};
}

/**
 * Cuts a hook's input down to fit in one message. A top-level text, such as a prompt or an answer, keeps its
 * head and its tail. A nested text, such as a file to write, keeps only its start.
 */
export function trimmed(input: JsonObject): JsonObject {
  let bytesLeft = maxTotalBytes;
  const take = (text: string): string | undefined => {
    const bytes = Buffer.byteLength(text) + 1;
    if (bytes > bytesLeft) return undefined;
    bytesLeft -= bytes;
    return text;
  };
  const fields = (object: JsonObject, depth: number): JsonObject => {
    // Plain values come first, so that a large nested one cannot crowd out the event's name.
    const entries = Object.entries(object).sort(
      ([, a], [, b]) => Number(typeof a === 'object') - Number(typeof b === 'object'),
    );
    const kept = entries.slice(0, maxItems).filter(([key]) => take(key) !== undefined);
    return Object.fromEntries(kept.map(([key, value]) => [key, cut(value, depth + 1)]));
  };
  const cut = (value: unknown, depth: number): unknown => {
    if (typeof value === 'string')
      return take(depth === 1 ? headAndTail(value, maxAnswerBytes) : value.slice(0, maxInnerChars));
    // Any other value is charged a few bytes too, which bounds how many are kept.
    if (take(' '.repeat(4)) === undefined || depth > maxDepth) return undefined;
    if (Array.isArray(value)) return value.slice(0, maxItems).map((item) => cut(item, depth + 1));
    return isObject(value) ? fields(value, depth) : value;
  };
  return fields(input, 0);
}
