import { shorten } from './text';

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error's message, cut to a size that suits a tool's result. */
export function reasonOf(error: unknown): string {
  return shorten(messageOf(error), 4_000);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
