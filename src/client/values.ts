import { asObject, isObject, type JsonObject, parseObject } from '../base/json';
import { shorten } from '../base/text';
import { usage } from '../base/failure';
import { propertiesOf, typesOf } from './schemas';

/**
 * Reads `key=value` and `key:=JSON`. A plain value gets the type that `schema` gives its key. If the schema
 * gives none, a value that is valid JSON is read as JSON.
 */
export function argumentsOf(words: string[], schema: unknown = {}): JsonObject {
  const schemaOf = (key: string): unknown =>
    propertiesOf(schema).find(({ name }) => name === key)?.schema ?? asObject(schema).additionalProperties;
  const entries = words.map((word): [string, unknown] => {
    const [, key, raw, text = ''] = /^([^=]+?)(:?)=(.*)$/s.exec(word) ?? [];
    if (!key) throw usage(`"${word.slice(0, 60)}" is not key=value or key:=JSON.`);
    const json = parse(text);
    if (raw && !json)
      throw usage(`The value of ${key}:= is not JSON. Quote it for the shell, or use ${key}= for text.`);
    const value = raw ? json?.value : typed(key, text, typesOf(schemaOf(key), schema));
    if (raw || typeof value === 'object') assertExact(text, key);
    return [key, value];
  });
  const twice = entries.find(([key], at) => entries.findIndex(([other]) => other === key) !== at);
  if (twice) throw usage(`${twice[0]} is given twice. For a list, write ${twice[0]}='[1, 2]'.`);
  return Object.fromEntries(entries);
}

/** The value of a text whose schema names no type. A number that would be written differently stays text. */
function untyped(text: string): unknown {
  const { value } = parse(text) ?? {};
  if (value === undefined || typeof value === 'string') return text;
  if (typeof value === 'number' && String(value) !== text) return text;
  return value;
}

/** Converts a text to one of the JSON types that its schema allows. */
function typed(key: string, text: string, types: string[]): unknown {
  if (types.length === 0) return untyped(text);
  const { value } = parse(text) ?? {};
  if ((isObject(value) && types.includes('object')) || (Array.isArray(value) && types.includes('array')))
    return value;
  if (types.includes('string')) return text;
  if ((typeof value === 'boolean' && types.includes('boolean')) || (value === null && types.includes('null')))
    return value;
  const number = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : NaN;
  if (/^[-+]?\d+$/.test(text) && !Number.isSafeInteger(number))
    throw usage(`${key} is too large to be sent exactly.`);
  if (
    (types.includes('number') && Number.isFinite(number)) ||
    (types.includes('integer') && Number.isInteger(number))
  )
    return number;
  throw usage(`${key} must be of type ${types.join(' or ')}, and "${text.slice(0, 60)}" is not.`);
}

/** Parses a JSON object, and returns undefined for any other text. `source` names the text in an error. */
export function objectIn(text: string, source: string): JsonObject | undefined {
  const object = parseObject(text);
  if (object) assertExact(text, source);
  return object;
}

/**
 * Refuses JSON with a number that cannot be sent exactly. JavaScript would round a long integer, such as an id,
 * and would send null for a number beyond its range.
 */
function assertExact(json: string, source: string): void {
  const outsideStrings = json.replace(/\\./gs, '').replace(/"[^"]*"/g, '');
  for (const [number] of outsideStrings.matchAll(/-?\d[\d.e+-]*/gi)) {
    const value = Number(number);
    const isRounded = /^-?\d+$/.test(number) && !Number.isSafeInteger(value) && String(value) !== number;
    if (isRounded || !Number.isFinite(value))
      throw usage(
        `${source} has the number ${shorten(number, 40)}, which is too large to be sent exactly. Send it as text.`,
      );
  }
}

function parse(text: string): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}
