import { asObject, isObject, isStringList, type JsonObject } from '../../base/json';
import { printable } from '../../base/text';

export interface Style {
  /** With colour and links. */
  rich: boolean;
}

/** Every value of a server's passes through here on its way to the terminal. */
const text = (value: unknown): string =>
  printable(typeof value === 'string' ? value : (JSON.stringify(value ?? undefined, null, 2) ?? ''));
const line = (value: unknown): string => text(value).trim().split('\n')[0] ?? '';
const objects = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isObject) : []);
const bold = (words: string, { rich }: Style): string => (rich ? `\x1b[1;36m${words}\x1b[m` : words);

function link(uri: unknown, { rich }: Style): string {
  const address = line(uri);
  return rich && /^(https?|file):\/\/\S+$/.test(address)
    ? `\x1b]8;;${address}\x1b\\${address}\x1b]8;;\x1b\\`
    : address;
}

function signature({ inputSchema, arguments: listed }: JsonObject): string {
  const { properties, required } = asObject(inputSchema);
  const fromSchema = Object.entries(asObject(properties)).map(([name, schema]) => ({
    name,
    type: isObject(schema) && typeof schema.type === 'string' ? schema.type : 'value',
    required: isStringList(required) && required.includes(name),
  }));
  const words = [...fromSchema, ...objects(listed).map((one) => ({ type: 'string', ...one }))].map(
    (one: JsonObject) => {
      const word = `${line(one.name)}=<${line(one.type)}>`;
      return one.required ? word : `[${word}]`;
    },
  );
  return words.join(' ');
}

function block(content: JsonObject, style: Style): string {
  if (isObject(content.resource)) return block(content.resource, style);
  if (typeof content.text === 'string') return text(content.text);
  const data = content.data ?? content.blob;
  if (typeof data !== 'string') return content.uri ? link(content.uri, style) : text(content);
  return `[${line(content.mimeType ?? 'binary data')}, ${Buffer.byteLength(data, 'base64')} bytes; --format json gives the data]`;
}

function table(rows: JsonObject[], keys: string[], style: Style, none: string): string {
  const cells = rows.map((row) =>
    keys.map((key) => (row[key] === true ? key : row[key] === false ? '' : line(row[key]))),
  );
  const widths = keys.map((_, at) =>
    cells.reduce((most, row) => Math.max(most, Math.min(row[at]?.length ?? 0, 50)), 0),
  );
  const first = (cell: string): string =>
    bold(link(cell, style), style) + ' '.repeat(Math.max(0, (widths[0] ?? 0) - cell.length));
  return (
    cells
      .map((row) =>
        row
          .map((cell, at) => (at ? cell.padEnd(widths[at] ?? 0) : first(cell)))
          .join('  ')
          .trimEnd(),
      )
      .join('\n') || `No ${none}.`
  );
}

const columns: Record<string, [field: string, ...keys: string[]] | undefined> = {
  'servers/list': ['servers', 'name', 'transport', 'target', 'file'],
  'sessions/list': ['sessions', 'name', 'current', 'state', 'target'],
  'auth/list': ['logins', 'url', 'expires', 'refreshable'],
  'resources/list': ['resources', 'uri', 'name', 'description'],
  'resources/templates/list': ['resourceTemplates', 'uriTemplate', 'name', 'description'],
  'roots/list': ['roots', 'uri'],
  'roots/set': ['roots', 'uri'],
  'tasks/list': ['tasks', 'taskId', 'status', 'statusMessage'],
};

export function describeResult(method: string, result: JsonObject, style: Style): string {
  const [field, ...keys] = columns[method] ?? [];
  if (field) return table(objects(result[field]), keys, style, field.replace('T', ' t'));
  if (method === 'tools/list' || method === 'prompts/list') {
    const entry = (one: JsonObject): string =>
      [`${bold(line(one.name), style)} ${signature(one)}`.trimEnd(), line(one.description)]
        .filter(Boolean)
        .join('\n    ');
    return (
      objects(result.tools ?? result.prompts)
        .map(entry)
        .join('\n') || `No ${method.split('/')[0]}.`
    );
  }
  if (method === 'connect')
    return `${result.reused ? 'Already connected' : 'Connected'} to ${bold(line(result.name), style)}, now the current session.`;
  if (method === 'completion/complete' && isObject(result.completion))
    return [result.completion.values].flat().map(line).join('\n');
  if (method === 'prompts/get' && Array.isArray(result.messages)) {
    return objects(result.messages)
      .map(
        ({ role, content }) =>
          `${bold(`${line(role)}:`, style)} ${isObject(content) ? block(content, style) : ''}`,
      )
      .join('\n');
  }
  const blocks = objects(result.content ?? result.contents);
  if (blocks.length > 0) return blocks.map((one) => block(one, style)).join('\n');
  const fields = Object.entries([result.structuredContent, result.task, result].find(isObject) ?? {});
  const shown = fields.filter(([key, value]) => key !== '_meta' && key !== 'content' && value != null);
  return shown.map(([key, value]) => `${bold(`${line(key)}:`, style)} ${text(value)}`).join('\n');
}

export function describeEvent({ level, logger, data, uri, dropped }: JsonObject, style: Style): string {
  if (dropped) return `[${line(dropped)} events were dropped, because they were not read in time]`;
  return uri
    ? `updated ${link(uri, style)}`
    : `${bold([level, logger].filter(Boolean).map(line).join(' '), style)} ${text(data)}`;
}
