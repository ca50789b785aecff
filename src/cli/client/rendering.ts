// Turns the results and events of MCP methods into text for a terminal.
import { asObjects, isObject, type JsonObject } from '../../base/json';
import { printable } from '../../base/text';
import { choicesOf, variantsOf, propertiesOf, typesOf } from '../../client/schemas';

export interface Style {
  /** Whether to print colour and links. */
  rich: boolean;
  /** The blocks of content that have been saved to a file. */
  saved?: Set<JsonObject>;
}

/** Every value from a server passes through here, so that none can send escape sequences to the terminal. */
const text = (value: unknown): string =>
  printable(typeof value === 'string' ? value : (JSON.stringify(value ?? undefined, null, 2) ?? ''));
const line = (value: unknown): string => text(value).trim().split('\n')[0] ?? '';
const bold = (words: string, { rich }: Style): string => (rich ? `\x1b[1;36m${words}\x1b[m` : words);

function link(uri: unknown, { rich }: Style): string {
  const address = line(uri);
  return rich && /^(https?|file):\/\/\S+$/.test(address)
    ? `\x1b]8;;${address}\x1b\\${address}\x1b]8;;\x1b\\`
    : address;
}

/** The arguments of a tool or a prompt, such as "city=<string> [state=<string>]". */
function signature({ inputSchema, arguments: listed }: JsonObject): string {
  const ofTool = propertiesOf(inputSchema).map(({ name, schema, isRequired }) => ({
    name,
    type:
      typesOf(schema, inputSchema)
        .filter((type) => type !== 'null')
        .join('|') || 'value',
    isRequired,
  }));
  const ofPrompt = asObjects(listed).map(({ name, required }) => ({
    name,
    type: 'string',
    isRequired: required,
  }));
  return [...ofTool, ...ofPrompt]
    .map(({ name, type, isRequired }) => {
      const word = `${line(name)}=<${line(type)}>`;
      return isRequired ? word : `[${word}]`;
    })
    .join(' ');
}

const maxNesting = 3;
const indented = (lines: string): string => lines.replace(/^(?=.)/gm, '  ');

/** Each property with its type, its choices and its description, and below it the properties inside it. */
function propertyLines(schema: unknown, root: unknown, style: Style, depth = 1): string[] {
  return propertiesOf(schema, root).map(({ name, schema: own, isRequired }) => {
    const forms = variantsOf(own, root);
    const keyword = (key: string): unknown => forms.find((form) => form[key] !== undefined)?.[key];
    const item = keyword('items');
    const itemTypes = typesOf(item, root).join(' or ');
    const types = typesOf(own, root).map((type) =>
      type === 'array' && itemTypes ? `array of ${itemTypes}` : type,
    );
    const choices = [...choicesOf(own, root), ...choicesOf(item, root)].map((choice) =>
      JSON.stringify(choice),
    );
    const facts = [
      types.join(' or ') || 'any value',
      ...(isRequired ? ['required'] : []),
      ...['default', 'minimum', 'maximum', 'format'].flatMap((key) =>
        keyword(key) == null ? [] : [`${key} ${JSON.stringify(keyword(key))}`],
      ),
    ];
    const details = [
      text(keyword('description')).trim(),
      choices.length > 0 ? text(`One of: ${choices.join(', ')}`) : '',
      ...(depth < maxNesting ? propertyLines(item ?? own, root, style, depth + 1) : []),
    ];
    return [
      `${bold(line(name), style)}  ${line(facts.join(', '))}`,
      ...details.filter(Boolean).map(indented),
    ].join('\n');
  });
}

function describeTool(tool: JsonObject, style: Style): string {
  const { inputSchema, outputSchema } = tool;
  const section = (title: string, schema: unknown): string => {
    const lines = propertyLines(schema, schema, style);
    return lines.length > 0 ? `${title}:\n${indented(lines.join('\n'))}` : '';
  };
  return [
    `Usage: termspan tools/call ${bold(line(tool.name), style)} ${signature(tool)}`.trimEnd(),
    text(tool.description ?? tool.title).trim(),
    section('Arguments', inputSchema) || 'It takes no arguments.',
    section('Result', outputSchema),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The pieces of text and data in a result of any kind. An embedded resource stands for its contents. */
export function blocksOf({ content, contents, messages }: JsonObject): JsonObject[] {
  return asObjects(content ?? contents ?? asObjects(messages).map((message) => message.content)).map(
    unwrapped,
  );
}

const unwrapped = (content: JsonObject): JsonObject =>
  isObject(content.resource) ? content.resource : content;

function block(content: JsonObject, style: Style): string {
  if (style.saved?.has(content)) return '';
  if (typeof content.text === 'string') return text(content.text);
  const data = content.data ?? content.blob;
  if (typeof data !== 'string') return content.uri ? link(content.uri, style) : text(content);
  return `[${line(content.mimeType ?? 'binary data')}, ${Buffer.byteLength(data, 'base64')} bytes; --output FILE saves it]`;
}

const maxColumnChars = 50;

/** A boolean is shown as the name of its column if it is true, and as nothing if it is false. */
function cellOf(row: JsonObject, key: string): string {
  const value = row[key];
  if (typeof value === 'boolean') return value ? key : '';
  return line(value);
}

function table(rows: JsonObject[], keys: string[], style: Style, noun: string): string {
  const cells = rows.map((row) => keys.map((key) => cellOf(row, key)));
  const widths = keys.map((_, at) =>
    cells.reduce((widest, row) => Math.max(widest, Math.min(row[at]?.length ?? 0, maxColumnChars)), 0),
  );
  // The first column is padded by hand, because its escape sequences take up no width.
  const first = (cell: string): string =>
    bold(link(cell, style), style) + ' '.repeat(Math.max(0, (widths[0] ?? 0) - cell.length));
  const padded = (cell: string, at: number): string =>
    at === 0 ? first(cell) : cell.padEnd(widths[at] ?? 0);
  return cells.map((row) => row.map(padded).join('  ').trimEnd()).join('\n') || `No ${noun}.`;
}

/** The methods whose result is printed as a table: the field that holds the rows, and then the columns. */
const columns: Record<string, [field: string, ...keys: string[]] | undefined> = {
  'servers/list': ['servers', 'name', 'transport', 'target', 'file', 'disabled'],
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
  // The noun for an empty table comes from the field: "resourceTemplates" becomes "resource templates".
  if (field) return table(asObjects(result[field]), keys, style, field.replace('T', ' t'));
  if (method === 'tools/list' || method === 'prompts/list') {
    const entry = (one: JsonObject): string =>
      [`${bold(line(one.name), style)} ${signature(one)}`.trimEnd(), line(one.description)]
        .filter(Boolean)
        .join('\n    ');
    return (
      asObjects(result.tools ?? result.prompts)
        .map(entry)
        .join('\n') || `No ${method.split('/')[0]}.`
    );
  }
  if (method === 'tools/get') return describeTool(result, style);
  if (method === 'ping')
    return `${bold(line(result.name), style)} answered in ${line(result.milliseconds)} ms.`;
  if (method === 'sessions/restart') return `Restarted ${bold(line(result.name), style)}.`;
  if (method === 'connect')
    return `${result.reused ? 'Already connected' : 'Connected'} to ${bold(line(result.name), style)}, now the current session.`;
  if (method === 'completion/complete' && isObject(result.completion))
    return [result.completion.values].flat().map(line).join('\n');
  if (method === 'prompts/get' && Array.isArray(result.messages)) {
    return asObjects(result.messages)
      .map(
        ({ role, content }) =>
          `${bold(`${line(role)}:`, style)} ${isObject(content) ? block(unwrapped(content), style) : ''}`,
      )
      .join('\n');
  }
  const blocks = blocksOf(result);
  if (blocks.length > 0)
    return blocks
      .filter((one) => !style.saved?.has(one))
      .map((one) => block(one, style))
      .join('\n');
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
