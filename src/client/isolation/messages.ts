import type { ServerError } from '../../base/failure';
import type { JsonObject } from '../../base/json';
import type { FormAnswer } from '../../wire/forms';
import type { Progress, CommandRequest, ServerSpec } from '../requests';

// The messages between a session's process and its parent. `id` tells one command from another. Whatever a server
// sent is only ever the value of a field, so it cannot be mistaken for one of these messages.

export type Work =
  { type: 'connect'; spec: ServerSpec; timeoutMs: number } | { type: 'perform'; request: CommandRequest };

export type ToSession =
  | (Work & { id: number })
  | { type: 'answer'; question: number; answer: FormAnswer }
  | { type: 'cancel'; id: number }
  | { type: 'close' };

export type FromSession =
  | { type: 'progress'; id: number; progress: Progress }
  | { type: 'event'; id: number; event: JsonObject }
  | { type: 'warning'; id: number; text: string }
  | { type: 'authorize'; id: number; url: string }
  | { type: 'ask'; id: number; question: number; params: JsonObject }
  /** The result stays JSON text, so the daemon never has to parse it. */
  | { type: 'done'; id: number; json: string }
  | { type: 'failed'; id: number; status: number; message: string; serverError?: ServerError }
  /** The reply to `cancel` and `close`, which shows that the process is not stuck. */
  | { type: 'heard' }
  | { type: 'ended'; why: string };
