import { join } from 'node:path';
import { Emitter } from '../base/events';
import { isObject, isSameData } from '../base/json';
import { JsonFile } from '../system/json-file';
import { type Anchor, anchorAt, findAnchor } from './anchors';
import type { Change } from './changes';
import { Disk, isOrdinaryPath } from './disk';
import { isBinary, linesIn } from './lines';
import type { Turn } from './store/journal';
import { commentsName, type Store } from './store/store';
import type { Version } from './version';

export interface Comment {
  id: string;
  author: 'user' | 'agent';
  /** Empty where an agent only highlights lines. */
  text: string;
  at: number;
  /** The user wrote this comment, and Send Comments has delivered it. */
  isSent?: boolean;
  /** The agent has read it with get_review. */
  isRead?: boolean;
}

export interface Thread {
  /** The id of the thread's first comment. */
  id: string;
  path: string;
  line: number;
  endLine: number;
  /** The commented code, as it was when the thread began. */
  quote: string;
  /** A thread on a file in the work tree follows its lines as they move. A thread on a stored version never moves. */
  on: { anchor: Anchor } | { side: 'before' | 'after'; version: Version };
  comments: Comment[];
  isOutdated?: boolean;
  isResolved?: boolean;
}

/** The place where the user begins a thread. `unsaved` is the file's text in the editor, if that is not saved. */
export type ThreadLocation = Pick<Thread, 'path' | 'line' | 'endLine' | 'quote'> & {
  stored?: Extract<Thread['on'], { side: unknown }>;
  unsaved?: string;
};

export interface Note {
  path?: string;
  line?: number;
  endLine?: number;
  text?: string;
  replyTo?: string;
}

export interface Annotation {
  notes: Note[];
  resolve: string[];
  clear: boolean;
}

export interface Annotated {
  ids: string[];
  leftOpen: string[];
}

interface Stored {
  /** How many ids have been given out. */
  count: number;
  threads: Thread[];
}

export const maxComments = 1_000;
export const maxCommentChars = 10_000;
const maxQuoteChars = 2_000;

export function commentsFile(folder: string): JsonFile<Stored> {
  return new JsonFile<Stored>(join(folder, commentsName), {
    version: 1,
    empty: { count: 0, threads: [] },
    parse: ({ count, threads }) =>
      typeof count === 'number' && Array.isArray(threads) && threads.every(isObject)
        ? { count, threads: threads as unknown as Thread[] }
        : undefined,
  });
}

export function isUnsent({ comments, isResolved }: Thread): boolean {
  return !isResolved && comments.some(({ author, isSent }) => author === 'user' && !isSent);
}

/** Stores the comments on each journal's changes. The `id` that each method takes is the journal's. */
export class Comments {
  private readonly changed = new Emitter<string>();
  /** Fires with the journal's id. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly store: Store) {}

  /** Tells the listeners that another window may have changed this journal's comments. */
  noticeChange(id: string): void {
    this.changed.fire(id);
  }

  async stored(id: string): Promise<Thread[]> {
    return (await commentsFile(this.store.folderOf(id)).read()).threads;
  }

  /** The threads, each moved to where its lines are now or marked as outdated. */
  async current(id: string): Promise<Thread[]> {
    if ((await this.stored(id)).length === 0) return [];
    const { top, turns } = await this.store.get(id);
    const read = fileReader(top);
    let changes: Change[] | undefined;
    return this.update(id, async ({ threads }) => {
      for (const thread of threads) {
        if (!('anchor' in thread.on)) continue;
        if (!(await read(thread.path))) {
          changes ??= await this.changesIn(id, turns);
          const other = otherNameOf(thread.path, changes);
          if (other && (await read(other))) thread.path = other;
        }
        const file = await read(thread.path);
        const line = file && findAnchor(thread.on.anchor, file);
        thread.isOutdated = line === undefined || undefined;
        if (!file || line === undefined) continue;
        thread.endLine += line - thread.line;
        thread.line = line;
        thread.on = { anchor: anchorAt(file, line, thread.endLine) };
      }
      return threads;
    });
  }

  /** Begins a thread with a comment of the user's. */
  async add(id: string, { stored, unsaved, ...location }: ThreadLocation, text: string): Promise<void> {
    const { top } = await this.store.get(id);
    const file = unsaved === undefined ? await fileReader(top)(location.path) : linesIn(Buffer.from(unsaved));
    const on = stored ?? { anchor: anchorAt(file ?? [], location.line, location.endLine) };
    await this.update(id, (all) => {
      const first = newComment(all, 'user', text);
      all.threads.push({
        ...location,
        quote: location.quote.slice(0, maxQuoteChars),
        id: first.id,
        on,
        comments: [first],
      });
    });
  }

  reply(id: string, to: string, text: string): Promise<void> {
    return this.update(id, (all) => {
      const thread = threadOf(all, to);
      thread.comments.push(newComment(all, 'user', text));
      thread.isResolved = undefined;
    });
  }

  /** Changes a comment's text, so that it will be sent again. With no text, the comment is removed. */
  edit(id: string, commentId: string, text?: string): Promise<void> {
    return this.update(id, (all) => {
      const thread = threadOf(all, commentId);
      thread.comments = thread.comments.flatMap((one) => {
        if (one.id !== commentId) return one;
        return text === undefined
          ? []
          : { ...one, text: checked(text), isSent: undefined, isRead: undefined };
      });
    });
  }

  setResolved(id: string, threadId: string, isResolved: boolean): Promise<void> {
    return this.update(id, (all) => {
      threadOf(all, threadId).isResolved = isResolved || undefined;
    });
  }

  /** Marks comments as sent or as read, except any that has been edited since it was given to the agent. */
  mark(id: string, sent: Comment[], as: 'isSent' | 'isRead'): Promise<void> {
    return this.update(id, ({ threads }) => {
      for (const comment of threads.flatMap(({ comments }) => comments))
        if (sent.some((one) => one.id === comment.id && one.text === comment.text)) comment[as] = true;
    });
  }

  /**
   * Applies an agent's notes and resolutions, all or none. Paths are relative to the top of the work tree. Gives each
   * note's id, and the threads that stay open because they have a comment of the user's that the agent has not seen.
   */
  async annotate(id: string, { notes, resolve, clear }: Annotation): Promise<Annotated> {
    const read = fileReader((await this.store.get(id)).top);
    return this.update(id, async (all) => {
      const isUnknownToAgent = ({ author, isSent, isRead }: Comment): boolean =>
        author === 'user' && !isSent && !isRead;
      const leftOpen = resolve.filter((wanted) => threadOf(all, wanted).comments.some(isUnknownToAgent));
      for (const wanted of resolve) if (!leftOpen.includes(wanted)) threadOf(all, wanted).isResolved = true;
      const targets = notes.map(({ replyTo }) =>
        replyTo === undefined ? undefined : threadOf(all, replyTo),
      );
      if (clear)
        for (const thread of all.threads)
          thread.comments = thread.comments.filter(({ author }) => author === 'user');
      const ids: string[] = [];
      for (const [at, { path = '', line = 1, endLine = line, text = '' }] of notes.entries()) {
        const comment = newComment(all, 'agent', text);
        ids.push(comment.id);
        const target = targets[at];
        if (target) {
          target.comments.push(comment);
          continue;
        }
        const file = await read(path);
        if (!file)
          throw new Error(`Note ${at + 1}: ${path} is no text file of up to 10 MB. Nothing was added.`);
        if (endLine > Math.max(file.length, 1))
          throw new Error(`Note ${at + 1}: ${path} ends before line ${endLine}. Nothing was added.`);
        const quoted = Buffer.from(file.slice(line - 1, endLine).join('\n'), 'latin1');
        const quote = String(quoted).slice(0, maxQuoteChars);
        all.threads.push({
          id: comment.id,
          path,
          line,
          endLine,
          quote,
          on: { anchor: anchorAt(file, line, endLine) },
          comments: [comment],
        });
      }
      return { ids, leftOpen };
    });
  }

  /** All that these turns have changed. A turn whose list cannot be read is passed over. */
  private async changesIn(id: string, turns: Turn[]): Promise<Change[]> {
    const objects = this.store.objectsOf(id);
    const lists = turns.map(({ changes }) => objects.readJson<Change[]>(changes).catch(() => []));
    return (await Promise.all(lists)).flat();
  }

  /** `change` works on a copy, which is stored unless it throws. */
  private async update<T>(id: string, change: (all: Stored) => T | Promise<T>): Promise<T> {
    let result: T | undefined;
    let hasChanged = false;
    await commentsFile(this.store.folderOf(id)).update(async (found) => {
      const copy = structuredClone(found);
      result = await change(copy);
      copy.threads = copy.threads.filter(({ comments }) => comments.length > 0);
      hasChanged = !isSameData(found, copy);
      return hasChanged ? copy : found;
    });
    if (hasChanged) this.changed.fire(id);
    return result as T;
  }
}

/** The other end of the last rename that involves this path. Both directions count, since a rename can be undone. */
function otherNameOf(path: string, changes: Change[]): string | undefined {
  const rename = changes.findLast(
    (one) => one.from !== undefined && (one.from === path || one.path === path),
  );
  return rename?.from === path ? rename.path : rename?.from;
}

/**
 * Gives a function that reads a text file's lines, once for each path. A link counts as no file, since it may lead
 * anywhere.
 */
function fileReader(top: string): (path: string) => Promise<string[] | undefined> {
  const disk = new Disk(top);
  const files = new Map<string, string[] | undefined>();
  return async (path) => {
    if (!files.has(path) && isOrdinaryPath(path)) {
      const bytes = (await disk.see(path).catch(() => undefined))?.bytes;
      files.set(path, bytes && !isBinary(bytes) ? linesIn(bytes) : undefined);
    }
    return files.get(path);
  };
}

function threadOf({ threads }: Stored, id: string): Thread {
  const thread = threads.find((one) => one.id === id || one.comments.some((comment) => comment.id === id));
  if (!thread)
    throw new Error(
      `There is no comment "${id.slice(0, 20)}", so nothing was changed. get_review lists them.`,
    );
  return thread;
}

function newComment(all: Stored, author: Comment['author'], text: string): Comment {
  const count = (): number => all.threads.reduce((sum, { comments }) => sum + comments.length, 0);
  // At the limit, the oldest resolved threads are dropped to make room.
  for (const thread of all.threads) if (thread.isResolved && count() >= maxComments) thread.comments = [];
  if (count() >= maxComments)
    throw new Error(`${maxComments} comments are open. Resolve or remove some first.`);
  all.count++;
  return { id: `c${all.count}`, author, text: checked(text), at: Date.now() };
}

function checked(text: string): string {
  if (text.length > maxCommentChars)
    throw new Error(`A comment can have at most ${maxCommentChars} characters.`);
  return text;
}
