import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { isObject, parseObject } from '../../base/json';
import { readIfThere, writeAtomically } from '../../system/files';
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
  private readonly file: string;
  private readonly saved = new WeakMap<Row, string>();

  constructor(
    root: string,
    private readonly failed: (error: unknown) => void,
  ) {
    this.file = join(root, 'conversations.json');
  }

  list(): Conversation[] {
    const { conversations } = this.read() ?? {};
    return Array.isArray(conversations) ? conversations.filter(isConversation) : [];
  }

  find(kind: string | undefined, id: string): Conversation | undefined {
    return this.list().find((one) => one.kind === kind && one.id === id);
  }

  remember(row: Row): void {
    const { kind, conversation: id, title, titledBy, cwd } = row;
    const entry = kind && id && title && { kind, id, title, titledBy, cwd };
    if (!entry || this.saved.get(row) === JSON.stringify(entry)) return;
    this.saved.set(row, JSON.stringify(entry));
    try {
      const stored = this.read();
      // A later release's file is not ours to rewrite, and a damaged one is kept for its owner to mend.
      if (Number(stored?.version) > 1) return;
      if (!stored && readIfThere(this.file)) renameSync(this.file, `${this.file}.damaged`);
      const conversations = [
        { ...entry, at: Date.now() },
        ...this.list().filter((one) => one.kind !== kind || one.id !== id),
      ];
      writeAtomically(
        this.file,
        JSON.stringify({ version: 1, conversations: conversations.slice(0, mostKept) }),
      );
    } catch (error) {
      this.failed(error);
    }
  }

  private read(): Record<string, unknown> | undefined {
    return parseObject(readIfThere(this.file)?.trim() ?? '');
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
