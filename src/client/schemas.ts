// What a tool's JSON Schema says of its arguments.
import { asObject, asObjects, isObject, isStringList, type JsonObject } from '../base/json';

const maxDepth = 8;
const maxAlternatives = 200;

/** A schema with all that it stands for, through references and alternatives. `root` holds what is referred to. */
export function formsOf(schema: unknown, root: unknown): JsonObject[] {
  const forms = new Set<JsonObject>();
  const visit = (one: unknown, depth: number): void => {
    if (!isObject(one) || depth > maxDepth || forms.has(one) || forms.size >= maxAlternatives) return;
    forms.add(one);
    if (typeof one.$ref === 'string') {
      const steps = one.$ref.split('/').slice(1);
      visit(
        steps.reduce<unknown>((at, step) => asObject(at)[step], root),
        depth + 1,
      );
    }
    for (const inner of [one.anyOf, one.oneOf, one.allOf].flat()) visit(inner, depth + 1);
  };
  visit(schema, 0);
  return [...forms];
}

const ownChoices = (form: JsonObject): unknown[] =>
  'const' in form ? [form.const] : [form.enum ?? []].flat();

/** The values that a schema lists. None means that it lists none. */
export function choicesOf(schema: unknown, root: unknown): unknown[] {
  return formsOf(schema, root).flatMap(ownChoices);
}

/** The JSON types that a schema allows. None means any. */
export function typesOf(schema: unknown, root: unknown): string[] {
  const types = formsOf(schema, root).flatMap((form) =>
    form.type === undefined
      ? ownChoices(form).map((choice) => (choice === null ? 'null' : typeof choice))
      : [form.type].flat().map(String),
  );
  return [...new Set(types)];
}

export interface Property {
  name: string;
  schema: unknown;
  isRequired: boolean;
}

/** The properties of an object's schema. One that several of its alternatives have may be as in any of them. */
export function propertiesOf(schema: unknown, root: unknown = schema): Property[] {
  const all = formsOf(schema, root).flatMap(({ properties }) => Object.entries(asObject(properties)));
  const required = requiredBy(schema, root);
  const schemas = new Map<string, unknown[]>();
  for (const [name, own] of all) schemas.set(name, [...(schemas.get(name) ?? []), own]);
  return [...schemas].map(([name, anyOf]) => ({
    name,
    schema: { anyOf },
    isRequired: required.includes(name),
  }));
}

/** The properties that every alternative of an object's schema requires. */
function requiredBy(schema: unknown, root: unknown): string[] {
  const requiredIn = (forms: JsonObject[]): string[] =>
    forms.flatMap(({ required }) => (isStringList(required) ? required : []));
  const forms = formsOf(schema, root);
  const alternatives = forms
    .flatMap(({ anyOf, oneOf }) => asObjects(anyOf ?? oneOf))
    .filter(({ type }) => type !== 'null')
    .map((one) => formsOf(one, root));
  const always = requiredIn(forms.filter((form) => !alternatives.some((inner) => inner.includes(form))));
  return requiredIn(forms).filter(
    (name) => always.includes(name) || alternatives.every((inner) => requiredIn(inner).includes(name)),
  );
}

/** The arguments that a schema does not have. One that names none, or says that it takes others, has all. */
export function unknownArguments(args: JsonObject, schema: unknown): { unknown: string[]; known: string[] } {
  const forms = formsOf(schema, schema);
  const known = propertiesOf(schema).map(({ name }) => name);
  const takesOthers = forms.some((form) => form.additionalProperties || form.patternProperties);
  const namesSome = forms.some((form) => form.properties ?? form.additionalProperties === false);
  return {
    known,
    unknown: namesSome && !takesOthers ? Object.keys(args).filter((key) => !known.includes(key)) : [],
  };
}
