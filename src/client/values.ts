import { asObject, isObject, type JsonObject } from '../base/json';
import { usage } from '../base/failure';

/** Reads `key=value` and `key:=JSON`. A plain value is typed by `schema`; with no word on it, JSON is JSON. */
export function argumentsOf(words: string[], schema: unknown = {}): JsonObject {
  const entries = words.map((word): [string, unknown] => {
    const [, key, raw, text = ''] = /^([^=]+?)(:?)=(.*)$/s.exec(word) ?? [];
    if (!key) throw usage(`"${word.slice(0, 60)}" is not key=value or key:=JSON.`);
    const json = parse(text);
    if (raw && !json)
      throw usage(`The value of ${key}:= is not JSON. Quote it for the shell, or use ${key}= for text.`);
    if (raw) return [key, json?.value];
    const { properties, additionalProperties } = asObject(schema);
    const own =
      isObject(properties) && Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
    return [key, typed(key, text, typesOf(own, schema))];
  });
  const twice = entries.find(([key], at) => entries.findIndex(([other]) => other === key) !== at);
  if (twice) throw usage(`${twice[0]} is given twice. For a list, write ${twice[0]}='[1, 2]'.`);
  return Object.fromEntries(entries);
}

function typed(key: string, text: string, types: string[]): unknown {
  const { value } = parse(text) ?? {};
  if (types.length === 0)
    return value === undefined ||
      typeof value === 'string' ||
      (typeof value === 'number' && String(value) !== text)
      ? text
      : value;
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

/** The JSON types that a schema allows, through references and alternatives. None means any. */
function typesOf(schema: unknown, root: unknown, depth = 0): string[] {
  if (!isObject(schema) || depth > 8) return [];
  if (schema.type !== undefined) return [schema.type].flat().map(String);
  const examples = 'const' in schema ? [schema.const] : schema.enum;
  if (Array.isArray(examples))
    return [...new Set(examples.map((one) => (one === null ? 'null' : typeof one)))];
  const path = typeof schema.$ref === 'string' ? schema.$ref.split('/').slice(1) : undefined;
  const inner = path
    ? [path.reduce<unknown>((at, step) => (isObject(at) ? at[step] : undefined), root)]
    : (schema.anyOf ?? schema.oneOf ?? schema.allOf);
  return Array.isArray(inner) ? inner.slice(0, 20).flatMap((one) => typesOf(one, root, depth + 1)) : [];
}

function parse(text: string): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}
