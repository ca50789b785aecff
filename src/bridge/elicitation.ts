import { randomUUID } from 'node:crypto';
import { inputRequired, type InputRequiredResult, type ServerContext } from '@modelcontextprotocol/server';
import { isObject } from '../base/json';
import { setRecent } from '../base/recent';
import { legible } from '../tools/confirm/legible';
import { Interruption } from '../tools/dispatcher';
import { type Answer, answerMs, type Question } from '../tools/ports/confirm';

/** Thrown to end a call with a question for the client's user. The client then repeats the call with the answer. */
export class ElicitationNeeded extends Interruption {
  constructor(readonly result: InputRequiredResult) {
    super();
  }
}

/** One attempt at a call, which may carry the answer to the question of an earlier attempt. */
export interface Round {
  /** The tool and its arguments. */
  call: string;
  canAsk: boolean;
  context: ServerContext;
}

const maxOpen = 100;

/**
 * Asks for confirmation through MCP elicitation. The MCP SDK (2.6) passes on any answer that a client sends, asked for
 * or not. So each question has a nonce that works once, for a limited time, and only for that call and target.
 */
export class Elicitations {
  private readonly open = new Map<unknown, { call: string; subject: string; at: number }>();

  constructor(private readonly required: boolean) {}

  async confirm(
    { caller, wish, detail, subject }: Question,
    { call, canAsk, context }: Round,
  ): Promise<Answer> {
    if (!canAsk) {
      if (!this.required) return 'yes';
      throw new Error(
        'Nothing was done: --require-confirmation is set, and this client cannot ask its user (MCP elicitation).',
      );
    }
    const state = context.mcpReq.requestState();
    const asked = this.open.get(state);
    this.open.delete(state);
    if (asked?.call === call) {
      const answer = context.mcpReq.inputResponses?.confirm;
      if (Date.now() - asked.at > answerMs) return 'unanswered';
      if (!isObject(answer) || answer.action !== 'accept') return 'no';
      return asked.subject === subject ? 'yes' : 'changed';
    }
    const requestState = randomUUID();
    setRecent(this.open, requestState, { call, subject, at: Date.now() }, maxOpen);
    const where = caller.pane ? `, in the tmux pane ${caller.pane.id},` : '';
    const message = `${caller.name}${where} wants to ${wish}. ${legible(detail ?? '')}`.trim();
    const confirm = inputRequired.elicit({ message, requestedSchema: { type: 'object', properties: {} } });
    throw new ElicitationNeeded(inputRequired({ inputRequests: { confirm }, requestState }));
  }
}
