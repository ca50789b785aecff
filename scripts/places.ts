import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const root = resolve(__dirname, '..');
export const dist = join(root, 'dist');
export const artifacts = join(root, 'artifacts');
/** Editors, tmux releases and agents that tests install. They are large, so checkouts share them. */
export const cache = process.env.TERMSPAN_CACHE ?? join(homedir(), '.cache', 'termspan');

export function runCommand(main: () => Promise<number | void>): void {
  main().then(
    (status) => process.exit(status ?? 0),
    (error: unknown) => {
      console.error(error instanceof Error ? error.message : error);
      process.exit(1);
    },
  );
}
