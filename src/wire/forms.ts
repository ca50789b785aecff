// The forms of MCP elicitation, in which a server asks the user for values.
import { isObject, isStringList, type JsonObject } from '../base/json';

export type FormValue = string | number | boolean | string[];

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
  { action: 'accept'; content?: Record<string, FormValue> } | { action: 'decline' | 'cancel' };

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

/** The values that a field allows, from `enum` or from a list of titled constants. */
function choicesOf(schema: JsonObject): string[] | undefined {
  const titled = schema.oneOf ?? schema.anyOf;
  if (Array.isArray(titled)) return titled.filter(isObject).map((choice) => String(choice.const));
  return isStringList(schema.enum) ? schema.enum : undefined;
}

interface ParsedAnswer {
  value?: FormValue;
  problem?: string;
}

/** Parses what the user typed for a field. An optional field that was left empty gives no value and no problem. */
export function readAnswer({ required, choices, preset, schema }: FormField, typed: string): ParsedAnswer {
  const text = typed === '' ? preset : typed;
  if (text === undefined) return required ? { problem: 'This one is required.' } : {};
  if (schema.type === 'boolean') {
    return /^(y(es)?|true|no?|false)$/i.test(text)
      ? { value: /^[yt]/i.test(text) }
      : { problem: 'Answer yes or no.' };
  }
  const isList = schema.type === 'array';
  const items = isList ? splitAtCommas(text) : [text];
  if (choices && !items.every((item) => choices.includes(item)))
    return { problem: `Choose from: ${choices.join(', ')}.` };
  if (schema.type === 'number' || schema.type === 'integer') return readNumber(text, schema);
  return checkBounds(isList ? items : text, schema);
}

function splitAtCommas(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

function readNumber(text: string, schema: JsonObject): ParsedAnswer {
  const value = text.trim() ? Number(text) : NaN;
  if (schema.type === 'integer' && !Number.isInteger(value)) return { problem: 'Give a whole number.' };
  if (!Number.isFinite(value)) return { problem: 'Give a number.' };
  return checkBounds(value, schema);
}

function checkBounds(value: number | string | string[], schema: JsonObject): ParsedAnswer {
  const size = typeof value === 'number' ? value : value.length;
  const measure = typeof value === 'number' ? 'value' : 'length';
  const min = schema.minimum ?? schema.minLength ?? schema.minItems;
  const max = schema.maximum ?? schema.maxLength ?? schema.maxItems;
  if (typeof min === 'number' && size < min) return { problem: `The least ${measure} is ${min}.` };
  if (typeof max === 'number' && size > max) return { problem: `The greatest ${measure} is ${max}.` };
  return { value };
}

/** The text as a normalised http or https URL, or undefined if it is not one. */
export function webAddress(text: unknown): string | undefined {
  return typeof text === 'string' && /^https?:\/\//i.test(text) && URL.canParse(text)
    ? new URL(text).href
    : undefined;
}
