import pMap from 'p-map';

/**
 * Runs `action` on eight items at a time. If any fails, this rejects with the first error, but only once all have
 * ended, so that nothing is still writing when the caller cleans up.
 */
export function forEachInParallel<T>(items: T[], action: (item: T) => Promise<void>): Promise<unknown> {
  return pMap(items, action, { concurrency: 8, stopOnError: false }).catch((error: AggregateError) => {
    throw error.errors[0];
  });
}
