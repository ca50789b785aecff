import { asObject, isStringList, type JsonObject } from '../../src/base/json';
import { code, plain, table } from './markdown';

/** A table of the fields of an object's JSON schema. The fields of a nested object follow their parent. */
export function fieldTable(firstHeading: string, schema: JsonObject): string {
  return table([firstHeading, 'Type', 'Default', 'Meaning'], fieldRows(schema, ''));
}

function fieldRows(schema: JsonObject, prefix: string): string[][] {
  const required = isStringList(schema.required) ? schema.required : [];
  return Object.entries(asObject(schema.properties)).flatMap(([name, value]) => {
    const field = asObject(value);
    const preset = 'default' in field ? code(JSON.stringify(field.default)) : '';
    const meaning = typeof field.description === 'string' ? plain(field.description) : '';
    return [
      [
        code(prefix + name),
        typeName(field) + bounds(field),
        required.includes(name) ? 'required' : preset,
        meaning,
      ],
      ...fieldRows(field, `${prefix}${name}.`),
      ...fieldRows(asObject(field.items), `${prefix}${name}[].`),
    ];
  });
}

/** The range of a number, or of the length of an array or a text. */
function bounds(schema: JsonObject): string {
  const stated = (value: unknown): number | undefined =>
    typeof value === 'number' && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;
  const min = stated(schema.minimum ?? schema.minItems);
  const max = stated(schema.maximum ?? schema.maxItems ?? schema.maxLength);
  const unit = schema.type === 'string' ? ' characters' : '';
  if (max === undefined) return min === undefined ? '' : `, at least ${min}`;
  return min === undefined ? `, at most ${max}${unit}` : `, ${min} to ${max}`;
}

export function typeName(schema: JsonObject): string {
  if (Array.isArray(schema.enum)) return schema.enum.map((value) => code(String(value))).join(', ');
  if (Array.isArray(schema.anyOf)) return schema.anyOf.map((one) => typeName(asObject(one))).join(' or ');
  if (schema.type === 'array') return `array of ${typeName(asObject(schema.items))}`;
  return [schema.type ?? 'any'].flat().map(String).join(' or ');
}
