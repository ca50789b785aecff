import { asNumber, asObject, type JsonObject } from '../base/json';
import type { Finding } from './findings';
import type { FormAnswer } from './forms';

/** What Termspan's own commands ask of a window, outside MCP, and what it answers. */
export interface Controls {
  /**
   * An event from an agent's hook. `at` is when the hook's process started; Termspan 0.1.0 does not send it.
   * The hook prints `output`.
   */
  hook: { request: { agent: string; at?: number; event: JsonObject }; answer: { output?: object } };
  /**
   * A hook that waits for the user's answer, and prints `output`. An answer with `again` makes the hook look
   * for its window again. An answer with neither field means that the request has ended.
   */
  request: {
    request: { agent: string; id: string; at: number; event: JsonObject };
    answer: { output?: object; again?: boolean };
  };
  doctor: { request: object; answer: { findings: Finding[] } };
  /** An MCP server's question, from a command that has no terminal to ask on. */
  ask: { request: { server: string; question: JsonObject }; answer: FormAnswer };
}

/** What one window asks of another. `watch` is answered with the window's agents, and again at each change. */
export type PeerRequest = { type: 'watch' } | { type: 'act'; action: object; expiresAt: number };

export type ControlType = keyof Controls;

export type ControlRequest<Type extends ControlType = ControlType> = {
  [One in Type]: { type: One } & Controls[One]['request'];
}[Type];

/** One handler for each type. `Context` is what the window knows of the caller. */
export type ControlHandlers<Context> = {
  [Type in ControlType]: (
    request: ControlRequest<Type>,
    context: Context,
  ) => Promise<Controls[Type]['answer']>;
};

const parsers: { [Type in ControlType]: (data: JsonObject) => ControlRequest<Type> } = {
  hook: ({ agent, at, event }) => ({
    type: 'hook',
    agent: String(agent),
    at: asNumber(at),
    event: asObject(event),
  }),
  request: ({ agent, id, at, event }) => ({
    type: 'request',
    agent: String(agent),
    id: String(id),
    at: asNumber(at) ?? 0,
    event: asObject(event),
  }),
  doctor: () => ({ type: 'doctor' }),
  ask: ({ server, question }) => ({ type: 'ask', server: String(server), question: asObject(question) }),
};

function isControlType(type: unknown): type is ControlType {
  return typeof type === 'string' && Object.hasOwn(parsers, type);
}

/**
 * Runs the handler for a request. An unknown type, which a later release's command may send, gets an empty
 * answer.
 */
export async function answerControl<Context>(
  handlers: ControlHandlers<Context>,
  data: JsonObject,
  context: Context,
): Promise<object> {
  const handle = <Type extends ControlType>(type: Type): Promise<object> =>
    handlers[type](parsers[type](data), context);
  return isControlType(data.type) ? handle(data.type) : {};
}
