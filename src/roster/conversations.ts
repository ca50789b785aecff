import { join } from 'node:path';
import { isConversationId } from '../agents/report';
import { isObject } from '../base/json';
import { JsonFile } from '../system/json-file';
import type { TitledBy } from './record';

export interface Conversation {
  kind: string;
  id: string;
  title: string;
  titledBy?: TitledBy;
  cwd?: string;
  /** The id of the user's own agent that started this conversation, and so resumes it. */
  launchedAs?: string;
  /** The variables that choose the agent's account. */
  env?: Record<string, string>;
  at: number;
}

const maxKept = 200;

/** The titles of recent conversations, newest first, in a file that all windows share. */
export class Conversations {
  /** An entry that is not understood is kept, since a later release may have made it. */
  private readonly file: JsonFile<{ conversations: unknown[] }>;
  /** What this window last wrote, by kind and id. */
  private readonly saved = new Map<string, string>();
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

  remember(entry: Omit<Conversation, 'at'>, at = Date.now()): void {
    const { kind, id } = entry;
    const key = `${kind} ${id}`;
    if (this.saved.get(key) === JSON.stringify(entry)) return;
    this.saved.set(key, JSON.stringify(entry));
    const isOther = (one: unknown): boolean => !isConversation(one) || one.kind !== kind || one.id !== id;
    this.writing = this.file
      .update((stored) => ({
        ...stored,
        conversations: [{ ...entry, at }, ...stored.conversations.filter(isOther)].slice(0, maxKept),
      }))
      .catch((error: unknown) => {
        // The record's next change tries again.
        this.saved.delete(key);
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
