import type { Registry } from '../agents/registry';
import type { Event } from '../base/events';
import type { Log } from '../base/log';
import type { Pace } from '../base/pace';
import type { Action, ActionResult } from '../roster/actions';
import type { WindowCards } from '../roster/card';
import type { ConnectionEvent } from '../roster/intake';
import type { ProcessTable } from '../system/processes/table';
import type { Caller, PaneRef, TerminalProcess } from '../tools/ports/caller';
import type { Confirm, Question } from '../tools/ports/confirm';
import type { Editor } from '../tools/ports/editor';
import type { Policy, TmuxSettings } from '../tools/ports/policy';
import type { TerminalAccess } from '../tools/ports/terminals';
import type { ControlHandlers } from '../wire/control';

/** What a window offers to the user's other windows. */
export interface Shared {
  own(): WindowCards;
  onDidChangeOwn: Event<void>;
  /** Whether a program other than a window may read what agents have said. */
  isRecording(): boolean;
  /** Resolves once the window itself, and not only its extension host, has shown that it is alive. */
  roundTrip(): PromiseLike<unknown>;
  perform(action: Action): Promise<ActionResult>;
}

/** What the bridge needs from the window that it serves. */
export interface Host {
  editor: Editor;
  terminalAccess: TerminalAccess;
  /** The folder of the extension's bundles. */
  dist: string;
  processes: ProcessTable;
  pace: Pace;
  confirm: Confirm;
  /** Tells the user that their yes did nothing, and why. */
  voided: (question: Question, why: string) => void;
  log: Log;
  registry(): Registry;
  name(): string;
  terminals(): TerminalProcess[];
  /** Whether this window has the row of the agent in this pane. */
  keeps?(pane: PaneRef): boolean;
  shared: Shared;
  policy: () => Policy;
  tmux(): TmuxSettings;
  /** Settles once the caller's record is up to date. It never rejects. */
  seen(caller: Caller, event: ConnectionEvent): Promise<void>;
  /** `signal` aborts when the command that asked has gone. */
  controls: ControlHandlers<{ caller: Caller; signal: AbortSignal }>;
}
