/** Sets an entry of a cache, and drops the entries that were set longest ago until at most `maxEntries` remain. */
export function setRecent<Key, Value>(
  cache: Map<Key, Value>,
  key: Key,
  value: Value,
  maxEntries: number,
): void {
  cache.delete(key);
  cache.set(key, value);
  for (const old of [...cache.keys()].slice(0, -maxEntries)) cache.delete(old);
}
