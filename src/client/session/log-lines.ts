import type { JsonObject } from '../../base/json';
import { shorten } from '../../base/text';
import { serverLimits } from '../server-limits';

const maxLoggerChars = 200;

/** A server's log message as it is kept and shown. Long data becomes text, cut with a note. */
export function logLineOf({
  level,
  logger,
  data,
}: {
  level: string;
  logger?: string;
  data?: unknown;
}): JsonObject {
  const { logChars } = serverLimits;
  const text = typeof data === 'string' ? data : (JSON.stringify(data) ?? '');
  // In V8 a slice keeps the whole text in memory, so the slice is copied.
  const cut = (): string =>
    `${structuredClone(text.slice(0, logChars))}… [cut from ${text.length} characters]`;
  return {
    level,
    logger: logger && shorten(logger, maxLoggerChars),
    data: text.length > logChars ? cut() : data,
  };
}
