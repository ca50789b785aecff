// What a tool's JSON Schema says of its arguments.
import { asObject, asObjects, isObject, isStringList, type JsonObject } from '../base/json';

const maxDepth = 8;
const maxAlternatives = 200;

/**
 * A schema, and every schema that it leads to through `$ref`, `anyOf`, `oneOf` and `allOf`. References are
 * resolved in `root`.
 */
export function variantsOf(schema: unknown, root: unknown): JsonObject[] {
  const variants = new Set<JsonObject>();
  const visit = (one: unknown, depth: number): void => {
    if (!isObject(one) || depth > maxDepth || variants.has(one) || variants.size >= maxAlternatives) return;
    variants.add(one);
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
  return [...variants];
}

const ownChoices = (variant: JsonObject): unknown[] =>
  'const' in variant ? [variant.const] : [variant.enum ?? []].flat();

/** The values that a schema lists in `const` or `enum`, if any. */
export function choicesOf(schema: unknown, root: unknown): unknown[] {
  return variantsOf(schema, root).flatMap(ownChoices);
}

/** The JSON types that a schema allows. An empty list means any type. */
export function typesOf(schema: unknown, root: unknown): string[] {
  return [...new Set(variantsOf(schema, root).flatMap(ownTypes))];
}

function ownTypes(variant: JsonObject): string[] {
  if (variant.type !== undefined) return [variant.type].flat().map(String);
  return ownChoices(variant).map((choice) => (choice === null ? 'null' : typeof choice));
}

export interface Property {
  name: string;
  schema: unknown;
  isRequired: boolean;
}

/** The properties of an object's schema. A property that several alternatives have may match any of them. */
export function propertiesOf(schema: unknown, root: unknown = schema): Property[] {
  const all = variantsOf(schema, root).flatMap(({ properties }) => Object.entries(asObject(properties)));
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
  const requiredIn = (variants: JsonObject[]): string[] =>
    variants.flatMap(({ required }) => (isStringList(required) ? required : []));
  const variants = variantsOf(schema, root);
  const alternatives = variants
    .flatMap(({ anyOf, oneOf }) => asObjects(anyOf ?? oneOf))
    .filter(({ type }) => type !== 'null')
    .map((one) => variantsOf(one, root));
  const always = requiredIn(
    variants.filter((variant) => !alternatives.some((inner) => inner.includes(variant))),
  );
  return requiredIn(variants).filter(
    (name) => always.includes(name) || alternatives.every((inner) => requiredIn(inner).includes(name)),
  );
}

/**
 * Finds the arguments that a schema does not declare. None is unknown if the schema says nothing of its
 * properties, or says that it takes others.
 */
export function unknownArguments(args: JsonObject, schema: unknown): { unknown: string[]; known: string[] } {
  const variants = variantsOf(schema, schema);
  const known = propertiesOf(schema).map(({ name }) => name);
  const takesOthers = variants.some((variant) => variant.additionalProperties || variant.patternProperties);
  const namesSome = variants.some((variant) => variant.properties ?? variant.additionalProperties === false);
  return {
    known,
    unknown: namesSome && !takesOthers ? Object.keys(args).filter((key) => !known.includes(key)) : [],
  };
}
