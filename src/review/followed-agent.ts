import { isSameData } from '../base/json';
import type { Log } from '../base/log';
import { findTop, isLinkedWorktree } from '../git/layout';
import type { CardChanges } from '../roster/card';
import type { AgentRecord } from '../roster/record';
import { watchFolder } from '../system/files';
import { isUnder } from '../system/paths';
import { type Comments, isUnsent } from './comments';
import { journalName } from './store/journal';
import { realPathsOf } from './store/saves';
import { commentsName } from './store/store';
import { summaryOf } from './summary';
import { problemOf, type Turns } from './turns';
import { tidyUp } from './undo';

export interface FollowedParts {
  turns: Turns;
  comments: Comments;
  log: Log;
}

/** The work tree that an agent is in, and its journal there. */
interface Place {
  /** The journal's id. */
  id: string;
  top: string;
  conversation?: string;
  isWorktree: boolean;
  watcher?: { close(): void };
}

/** The hook that an agent runs when it is given a prompt. The agent waits for the answer until `until`. */
export interface PromptHook {
  at: number;
  until: number;
  prompt?: string;
}

/** One agent of this window: which journal it has, the queue of work on that journal, and the summary for its row. */
export class FollowedAgent {
  /** The fields of the agent's record that matter for checkpoints, as they were when it was last looked at. */
  fingerprint?: string;
  place?: Place;
  /** Why the agent has no checkpoints, or why the last one could not be written. */
  problem?: string;
  /** The hook of the agent's latest prompt. */
  hook?: PromptHook;
  /** Settles once every step that has been queued so far is done. */
  work = Promise.resolve();
  summary?: CardChanges;

  /** `instance` tells this agent's process from a later one that has the same key in the roster. */
  constructor(
    private readonly parts: FollowedParts,
    readonly instance: string | undefined,
    private readonly summaryChanged: () => void,
  ) {}

  /** Runs `step` after all earlier ones, and then updates the summary. A step's failure becomes `problem`. */
  queue(step: () => Promise<void>): Promise<void> {
    this.work = this.work
      .then(step)
      .catch((error: unknown) => {
        this.problem = `No checkpoint. ${problemOf(error)}`;
        this.parts.log.warn(this.problem);
      })
      .then(() => this.summarise());
    return this.work;
  }

  /**
   * Opens the journal for the agent's present folder and conversation, and gives its id. While a turn is open the
   * journal is not changed, so that a turn stays with the work tree where it began.
   */
  async locate(record: AgentRecord): Promise<string | undefined> {
    const { turns, comments } = this.parts;
    const { store } = turns;
    const { place } = this;
    const journal = place && (await store.read(place.id));
    if (place && (journal?.open ?? record.phase === 'exited')) return journal && place.id;
    let top = record.cwd && (await findTop(record.cwd).catch(() => undefined));
    // If a turn changed files here and then ended in a submodule, the row must go on showing those changes.
    const hasJustChanged = journal && journal.turns.length > 0 && !journal.lastTurn;
    if (top && hasJustChanged && isUnder(top, journal.top) && !(await isLinkedWorktree(top)))
      top = journal.top;
    const conversation = record.conversation?.id;
    this.problem = undefined;
    if (journal && place.top === top && place.conversation === conversation) return place.id;
    place?.watcher?.close();
    this.place = undefined;
    const [storeFolder = ''] = await realPathsOf(store.folder);
    if (record.cwd && !top) this.problem = 'No checkpoints: not in a git repository';
    if (top && isUnder(storeFolder, top)) this.problem = 'No checkpoints: its repository is the home folder';
    if (!top || this.problem) return undefined;
    const id = await store.open({ top, agent: record.agent, kind: record.kind, conversation });
    await tidyUp(turns, id).catch(() => undefined);
    // The user may undo a turn, or write a comment, in another window.
    const watcher = watchFolder(store.folderOf(id), (name) => {
      if (name === journalName) void this.summarise();
      else if (name === commentsName) comments.noticeChange(id);
    });
    this.place = { id, top, conversation, watcher, isWorktree: await isLinkedWorktree(top) };
    return id;
  }

  /** Works out the row's summary from the stored journal and comments. */
  async summarise(): Promise<void> {
    const { turns, comments } = this.parts;
    const { place } = this;
    const journal = place && (await turns.store.read(place.id).catch(() => undefined));
    const threads = place ? await comments.stored(place.id).catch(() => []) : [];
    if (this.place !== place) return;
    const known = journal && summaryOf(journal);
    const summary: CardChanges = {
      ...known,
      journal: journal && place.id,
      worktree: place?.isWorktree ? place.top : undefined,
      note: this.problem ?? known?.note,
      comments: threads.filter(({ isResolved }) => !isResolved).length,
      unsent: threads.filter(isUnsent).length,
    };
    if (isSameData(summary, this.summary)) return;
    this.summary = summary;
    this.summaryChanged();
  }
}
