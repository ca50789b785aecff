import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { contributes } from '../package.json';
import { isObject, isStringList } from '../src/base/json';
import { commands } from '../src/cli/commands';
import { publicCommands } from '../src/cli/declaration';
import { catalog } from '../src/tools/catalog';
import { fullListing } from '../src/tools/listing';
import { root } from './places';

interface Argument {
  name: string;
  type: string;
  required: boolean;
}

function typeOf(schema: unknown): string {
  if (!isObject(schema)) return 'any';
  if (Array.isArray(schema.enum)) return schema.enum.join(' or ');
  return Array.isArray(schema.anyOf)
    ? schema.anyOf.map(typeOf).join(' or ')
    : [schema.type].flat().map(String).join(' or ');
}

function argumentsOf(tool: (typeof catalog)[number]): Argument[] {
  const schema: Record<string, unknown> = fullListing(tool).inputSchema;
  return Object.entries(isObject(schema.properties) ? schema.properties : {}).map(([name, one]) => ({
    name,
    type: typeOf(one),
    required: isStringList(schema.required) && schema.required.includes(name),
  }));
}

/** The environment variables that the manual offers to users. Those that only Termspan sets are not among them. */
export function offeredVariables(): string[] {
  const page = readFileSync(join(root, 'docs', 'settings.md'), 'utf8');
  return [...new Set(page.match(/TERMSPAN_[A-Z_]+/g))];
}

/** What a release offers, a line for each thing. A later release must still have every line. */
export function surface(): string[] {
  return [
    ...catalog.flatMap((tool) => {
      const args = argumentsOf(tool);
      const required = args.filter((one) => one.required).map(({ name }) => name);
      return [
        `tool ${tool.name}(${required.join(', ')}) in ${tool.toolset}`,
        ...args.flatMap(({ name, type }) =>
          type.split(' or ').map((one) => `argument ${tool.name}.${name}: ${one}`),
        ),
      ];
    }),
    ...Object.entries(contributes.configuration.properties).map(
      ([name, { type }]) => `setting ${name}: ${type}`,
    ),
    ...contributes.commands.map(({ command }) => `command ${command}`),
    ...publicCommands(commands).flatMap(([name, { flags = [] }]) => [
      `cli ${name}`,
      ...flags.map((flag) => `cli ${name} --${flag}`),
    ]),
    ...offeredVariables().map((name) => `variable ${name}`),
  ];
}
