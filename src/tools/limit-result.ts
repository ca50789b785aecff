import type { Fields } from './tool';

/** Claude Code 2.1.358 and Gemini CLI 0.72.0 cut a longer result themselves, in the middle of its JSON. */
export const resultBytes = 40_000;

const noteBytes = 400;

/** Lists of output lines, or of commands: their newest entries matter most. */
const keepsTail = new Set(['lines', 'output', 'tail', 'commands', 'matched_lines']);

/**
 * This field is trimmed last. It holds an agent's answer, which is what the caller wants most, and the
 * terminal's screen shows only part of it.
 */
const cutLast = 'answer';

export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? '');
}

/**
 * Trims a result inside its largest fields until it fits, so that it stays valid. Text and output keep
 * their tail, other lists their head, and the result says what was cut.
 */
export function limitResult(result: Fields, maxBytes = resultBytes): Fields {
  if (sizeOf(result) <= maxBytes) return result;
  const cuts: string[] = [];
  const trimmed = trimFields(result, maxBytes - noteBytes, cuts);
  const note = `Cut to fit ${Math.round(maxBytes / 1000)} KB: ${cuts.slice(0, 3).join('; ')}. Ask for less to see the rest.`;
  return { ...trimmed, note: typeof trimmed.note === 'string' ? `${trimmed.note} ${note}` : note };
}

function trimFields(fields: Fields, room: number, cuts: string[], name = ''): Fields {
  const result = { ...fields };
  const sizes = Object.entries(fields).map(([key, value]) => ({ key, size: sizeOf(value) }));
  let excess = sizeOf(fields) - room;
  const isKept = ({ key }: { key: string }): number => Number(key === cutLast);
  for (const { key, size } of sizes.toSorted((a, b) => isKept(a) - isKept(b) || b.size - a.size)) {
    if (excess <= 0 || size < 200) continue;
    const before = result[key];
    result[key] = trimValue(before, Math.max(size - excess, 100), cuts, key.slice(0, 40));
    excess -= size - sizeOf(result[key]);
    flagTruncation(result, key, before);
  }
  let dropped = 0;
  // Only a map of very many small entries is still too large.
  for (const { key } of sizes.reverse()) {
    if (excess <= 0) break;
    excess -= sizeOf(key) + sizeOf(result[key]) + 2;
    delete result[key];
    dropped++;
  }
  if (dropped) cuts.push(`the last ${dropped} entries of ${name}`);
  return result;
}

function trimValue(value: unknown, room: number, cuts: string[], name: string): unknown {
  if (typeof value === 'string') {
    const tail = tailThatFits(value, room);
    cuts.push(`the first ${value.length - tail.length} characters of ${name}`);
    return tail;
  }
  if (!Array.isArray(value)) {
    return typeof value === 'object' && value !== null ? trimFields({ ...value }, room, cuts, name) : value;
  }
  const fromEnd = keepsTail.has(name);
  const items: unknown[] = fromEnd ? value.toReversed() : value;
  const kept: unknown[] = [];
  let left = room - 2;
  for (const item of items) {
    left -= sizeOf(item) + 1;
    if (left < 0) break;
    kept.push(item);
  }
  if (kept.length === 0) kept.push(trimValue(items[0], room - 2, cuts, name));
  const dropped = items.length - kept.length;
  if (dropped)
    cuts.push(`the ${fromEnd ? 'first' : 'last'} ${dropped} of ${items.length} entries of ${name}`);
  return fromEnd ? kept.reverse() : kept;
}

function tailThatFits(text: string, room: number): string {
  let tail = text.slice(-room);
  for (let over = sizeOf(tail) - room; over > 0 && tail; over = sizeOf(tail) - room) {
    // JSON spends at most six bytes on one code unit.
    tail = tail.slice(Math.ceil(over / 6));
  }
  return tail.replace(/^[\udc00-\udfff]/, '');
}

/** Keeps a result's own truncation fields, such as `output_truncated`, true to what is delivered. */
function flagTruncation(result: Fields, key: string, before: unknown): void {
  const prefix = `${key}_truncated` in result ? `${key}_truncated` : 'truncated';
  if (!(prefix in result)) return;
  result[prefix] = true;
  const lines = (value: unknown): number => (Array.isArray(value) ? value : String(value).split('\n')).length;
  const add = (field: string, amount: number): void => {
    const count = result[field];
    if (typeof count === 'number') result[field] = count + amount;
  };
  add(`${prefix}_lines`, lines(before) - lines(result[key]));
  add(`${prefix}_bytes`, sizeOf(before) - sizeOf(result[key]));
}
