import type { JsonObject } from '../base/json';
import type { ProcessTable } from '../system/processes/table';
import type { Caller, CallerEvent, TerminalProcess } from '../tools/ports/caller';
import type { Confirm, Question } from '../tools/ports/confirm';
import type { Editor } from '../tools/ports/editor';
import type { Policy } from '../tools/ports/policy';
import type { TerminalAccess } from '../tools/ports/terminals';

/** What the bridge needs from the window that it serves. */
export interface Host {
  editor: Editor;
  terminalAccess: TerminalAccess;
  /** The folder of the extension's bundles. */
  dist: string;
  processes: ProcessTable;
  confirm: Confirm;
  /** Tells the user that their yes did nothing, and why. */
  voided: (question: Question, why: string) => void;
  log: { debug(line: string): void; info(line: string): void; warn(line: string): void };
  name(): string;
  terminals(): TerminalProcess[];
  policy: () => Policy;
  tmux(): { enabled: boolean; path: string };
  /** Settles once the caller's row is up to date. It never rejects. */
  seen(caller: Caller, event: CallerEvent): Promise<void>;
  /** Answers a request of Termspan's own commands, which stay outside MCP. */
  control(request: JsonObject, caller: Caller, signal: AbortSignal): Promise<JsonObject>;
}
