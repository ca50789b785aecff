import { isObject, isStringList, type JsonObject } from '../base/json';

type Value = string | number | boolean | string[];

/** One thing that a server asks for. The terminal and the editor ask in the same way. */
export interface FormField {
  name: string;
  label: string;
  required: boolean;
  choices?: string[];
  /** The default, as the user would type it. */
  preset?: string;
  schema: JsonObject;
}

export type FormAnswer =
  { action: 'accept'; content?: Record<string, Value> } | { action: 'decline' | 'cancel' };

const maxFields = 50;

export function fieldsOf(form: unknown): FormField[] {
  if (!isObject(form) || !isObject(form.properties)) return [];
  return Object.entries(form.properties)
    .slice(0, maxFields)
    .flatMap(([name, schema]) => {
      if (!isObject(schema)) return [];
      const label = [schema.title ?? name, schema.description]
        .filter((text) => typeof text === 'string')
        .join(': ');
      const preset =
        schema.default === undefined ? undefined : [schema.default].flat().map(String).join(', ');
      const choices =
        schema.type === 'boolean'
          ? ['true', 'false']
          : choicesOf(isObject(schema.items) ? schema.items : schema);
      return {
        name,
        label,
        required: isStringList(form.required) && form.required.includes(name),
        choices,
        preset,
        schema,
      };
    });
}

function choicesOf(schema: JsonObject): string[] | undefined {
  const titled = schema.oneOf ?? schema.anyOf;
  if (Array.isArray(titled)) return titled.filter(isObject).map((choice) => String(choice.const));
  return isStringList(schema.enum) ? schema.enum : undefined;
}

/** What the user's text means for a field. No value and no problem is an optional field left out. */
export function readAnswer(
  { required, choices, preset, schema }: FormField,
  typed: string,
): { value?: Value; problem?: string } {
  const text = typed === '' ? preset : typed;
  if (text === undefined) return required ? { problem: 'This one is required.' } : {};
  if (schema.type === 'boolean') {
    return /^(y(es)?|true|no?|false)$/i.test(text)
      ? { value: /^[yt]/i.test(text) }
      : { problem: 'Answer yes or no.' };
  }
  const items =
    schema.type === 'array'
      ? text
          .split(',')
          .map((item) => item.trim())
          .filter(Boolean)
      : [text];
  if (choices && !items.every((item) => choices.includes(item)))
    return { problem: `Choose from: ${choices.join(', ')}.` };
  const numeric = schema.type === 'number' || schema.type === 'integer';
  const value = numeric ? Number(text) : schema.type === 'array' ? items : text;
  if (numeric && (!text.trim() || !(schema.type === 'integer' ? Number.isInteger : Number.isFinite)(value))) {
    return { problem: `Give ${schema.type === 'integer' ? 'a whole' : 'a'} number.` };
  }
  const size = typeof value === 'number' ? value : value.length;
  const [least, most] = [
    schema.minimum ?? schema.minLength ?? schema.minItems,
    schema.maximum ?? schema.maxLength ?? schema.maxItems,
  ];
  if (typeof least === 'number' && size < least)
    return { problem: `The least ${numeric ? 'value' : 'length'} is ${least}.` };
  if (typeof most === 'number' && size > most)
    return { problem: `The greatest ${numeric ? 'value' : 'length'} is ${most}.` };
  return { value };
}

export function webAddress(text: unknown): string | undefined {
  return typeof text === 'string' && /^https?:\/\//i.test(text) && URL.canParse(text)
    ? new URL(text).href
    : undefined;
}
