export type GitFailure =
  | 'notInstalled'
  | 'notRepository'
  | 'notOwner'
  | 'unknownRevision'
  | 'missingObject'
  | 'tooLarge'
  | 'timedOut'
  | 'failed';

export class GitError extends Error {
  constructor(
    readonly kind: GitFailure,
    message: string,
  ) {
    super(message);
  }
}

/** Checks `kind` and does not use `instanceof`, since each bundle has its own copy of the class. */
export function isGitFailure(error: unknown, ...kinds: GitFailure[]): boolean {
  return error instanceof Error && 'kind' in error && kinds.some((kind) => kind === error.kind);
}
