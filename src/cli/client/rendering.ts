import { asObjects, isObject, type JsonObject } from '../../base/json';
import { printable } from '../../base/text';
import { choicesOf, formsOf, propertiesOf, typesOf } from '../../client/schemas';

export interface Style {
  /** With colour and links. */
  rich: boolean;
  /** The blocks of content that have been saved to a file. */
  saved?: Set<JsonObject>;
}

/** Every value of a server's passes through here on its way to the terminal. */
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
    const forms = formsOf(own, root);
    const said = (key: string): unknown => forms.find((form) => form[key] !== undefined)?.[key];
    const item = said('items');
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
        said(key) == null ? [] : [`${key} ${JSON.stringify(said(key))}`],
      ),
    ];
    const details = [
      text(said('description')).trim(),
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
