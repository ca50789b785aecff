import * as z from 'zod';
import type { Fields, Tool } from './tool';

export type Listing = Fields & { name: string; inputSchema: { type: 'object' } };

type Schema = z.core.JSONSchema.BaseSchema;

function jsonSchemaOf(type: z.ZodType, trim?: (schema: Schema) => void): Fields & { type: 'object' } {
  const schema = z.toJSONSchema(type, {
    io: 'input',
    override({ jsonSchema }) {
      // zod 4 bounds every integer by the safe range, which would only cost the model tokens.
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      delete jsonSchema.propertyNames;
      trim?.(jsonSchema);
    },
  });
  delete schema.$schema;
  return { ...schema, type: 'object' };
}

function basics<Services>(tool: Tool<Services>): Fields & { name: string } {
  return {
    name: tool.name,
    description: tool.description,
    annotations: tool.hints,
    ...(tool.alwaysLoad && { _meta: { 'anthropic/alwaysLoad': true } }),
  };
}

/** A tool with all that is declared of it, as `termspan serve` lists it. */
export function fullListing<Services>(tool: Tool<Services>): Listing {
  return {
    ...basics(tool),
    title: tool.name.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase()),
    inputSchema: jsonSchemaOf(tool.input),
    ...(tool.output && { outputSchema: jsonSchemaOf(tool.output) }),
  };
}

/**
 * No model exceeds a longer limit by mistake, so such a limit is not listed. The validation error still names
 * it.
 */
const generousLength = 1_000;

/**
 * A tool as the editor lists it. An agent sends the listing to its model with every request, so whatever a
 * model has no use for is left out.
 */
export function briefListing<Services>(tool: Tool<Services>): Listing {
  const inputSchema = jsonSchemaOf(tool.input, (schema) => {
    if (schema.minLength === 1) delete schema.minLength;
    if (Number(schema.maxLength) > generousLength) delete schema.maxLength;
    for (const name of tool.plainArguments ?? []) {
      const property = schema.properties?.[name];
      if (typeof property === 'object') delete property.description;
    }
  });
  return { ...basics(tool), inputSchema };
}
