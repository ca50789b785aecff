// Turns the JSON of agents' tool calls, errors and messages into text for the user.
import { asObject, asObjects, asString, parseObject } from '../base/json';

const subjectKeys = ['command', 'cmd', 'file_path', 'filePath', 'path', 'url'];

/** One line on a tool call that waits for the user. */
export function requestFor(tool: unknown, input: unknown): string {
  const fields = asObject(input);
  const question = asString(asObjects(fields.questions)[0]?.question ?? fields.question);
  if (question) return `Asks: ${question}`;
  if (typeof fields.plan === 'string') return 'Asks you to approve its plan';
  const subject = subjectKeys.map((key) => asString(fields[key])).find(Boolean);
  return `Asks to use ${asString(tool) ?? 'a tool'}${subject ? `: ${subject}` : ''}`;
}

/** Agents often pass on a provider's error as the JSON that it came in. This leaves only its message. */
export function reasonIn(error: unknown): string | undefined {
  return asString(error)?.replace(/\{[^]*\}/, (json) => {
    const body = parseObject(json);
    return asString(asObject(body?.error).message ?? body?.message) ?? json;
  });
}

/** The text of a message whose content is a string or a list of blocks. */
export function textOf(content: unknown): string {
  return (
    asString(content) ??
    asObjects(content)
      .flatMap(({ text }) => asString(text) ?? [])
      .join('\n')
  );
}
