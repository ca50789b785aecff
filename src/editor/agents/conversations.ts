import { join } from 'node:path';
import { isObject } from '../../base/json';
import { JsonFile } from '../../system/json-file';
import type { Row } from '../roster/row';

export interface Conversation {
  kind: string;
  id: string;
  title: string;
  titledBy?: Row['titledBy'];
  cwd?: string;
  at: number;
}

const mostKept = 200;

/** An id goes on a command line, where it must not pass for a flag. */
export const isConversationId = (id: unknown): id is string =>
  typeof id === 'string' && /^\w[\w-]{0,99}$/.test(id);

/** The titles of recent conversations, newest first, in a file that all windows share. */
export class Conversations {
  /** An entry that is not understood is kept, since a later release may have made it. */
  private readonly file: JsonFile<{ conversations: unknown[] }>;
  private readonly saved = new WeakMap<Row, string>();
  private writing = Promise.resolve();

  constructor(
    root: string,
    private readonly failed: (error: unknown) => void,
  ) {
    this.file = new JsonFile(join(root, 'conversations.json'), {
      version: 1,
      empty: { conversations: [] },
      dispensable: true,
      parse: (data) =>
        Array.isArray(data.conversations) ? { ...data, conversations: data.conversations } : undefined,
    });
  }

  /** Rejects if the file cannot be read. */
  async list(): Promise<Conversation[]> {
    return (await this.file.read()).conversations.filter(isConversation);
  }

  async find(kind: string | undefined, id: string): Promise<Conversation | undefined> {
    const all = await this.list().catch(() => []);
    return all.find((one) => one.kind === kind && one.id === id);
  }

  remember(row: Row): void {
    const { kind, conversation: id, title, titledBy, cwd } = row;
    const entry = kind && id && title && { kind, id, title, titledBy, cwd };
    if (!entry || this.saved.get(row) === JSON.stringify(entry)) return;
    this.saved.set(row, JSON.stringify(entry));
    const isOther = (one: unknown): boolean => !isConversation(one) || one.kind !== kind || one.id !== id;
    this.writing = this.file
      .update((stored) => ({
        ...stored,
        conversations: [{ ...entry, at: Date.now() }, ...stored.conversations.filter(isOther)].slice(
          0,
          mostKept,
        ),
      }))
      .catch((error: unknown) => {
        // The row's next change tries again.
        this.saved.delete(row);
        this.failed(error);
      });
  }

  /** Settles once everything remembered so far has been written, or has failed. */
  flush(): Promise<void> {
    return this.writing;
  }
}

function isConversation(value: unknown): value is Conversation {
  return (
    isObject(value) &&
    typeof value.kind === 'string' &&
    isConversationId(value.id) &&
    typeof value.title === 'string'
  );
}
