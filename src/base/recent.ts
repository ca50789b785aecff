/** Sets an entry of a cache that keeps only the `most` that were set last. */
export function setRecent<Key, Value>(cache: Map<Key, Value>, key: Key, value: Value, most: number): void {
  cache.delete(key);
  cache.set(key, value);
  for (const old of [...cache.keys()].slice(0, -most)) cache.delete(old);
}
