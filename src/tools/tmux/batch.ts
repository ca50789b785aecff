import * as z from 'zod';
import { limitResult, resultBytes, sizeOf } from '../limit-result';
import type { Fields } from '../tool';
import { onError } from './arguments';
import { defineTmuxTool } from './define';
import * as results from './results';
import { stopwatch } from './timing';

const operation = z.strictObject({
  tool: z.string().describe("An inspect tool's name"),
  arguments: z.record(z.string(), z.unknown()).optional().describe('Its arguments'),
});

/** The bytes that a row takes besides its payload. */
const rowBytes = 250;

export const callReadToolsBatch = defineTmuxTool({
  name: 'call_read_tools_batch',
  toolset: 'inspect',
  description: 'tmux: call several inspect tools in order, in one request.',
  serverless: true,
  isUnbatchable: true,
  input: { operations: z.array(operation).min(1).max(50).describe('The calls'), on_error: onError },
  output: {
    ...results.batchOf({
      tool: z.string(),
      content: z.array(z.looseObject({})),
      structured_content: z.looseObject({}).nullable(),
      meta: z.null(),
    }),
    response_truncated: z.boolean(),
    response_truncated_bytes: z.int(),
  },
  async run({ operations, on_error }, { inspect, signal }) {
    const rows = [];
    for (const [index, { tool, arguments: args }] of operations.entries()) {
      signal.throwIfAborted();
      const elapsed = stopwatch();
      const { content, structuredContent, isError } = await inspect(tool, args);
      const error = isError ? (content[0]?.text.slice(0, 400) ?? '') : null;
      const row = {
        index,
        tool: tool.slice(0, 80),
        success: !isError,
        error,
        meta: null,
        elapsed_seconds: elapsed(),
      };
      rows.push({ ...row, content: isError ? [] : content, structured_content: structuredContent ?? null });
      if (isError && on_error === 'stop') break;
    }
    const fitted = sizeOf(rows) > resultBytes - rowBytes ? fit(rows) : rows;
    const cut = sizeOf(rows) - sizeOf(fitted);
    return { ...batchResult(fitted, on_error), response_truncated: cut > 0, response_truncated_bytes: cut };
  },
});

/** The result of a batch: its rows, how many succeeded and failed, and where it stopped. */
export function batchResult(rows: Fields[], policy: z.output<typeof onError>): Fields {
  const failed = rows.filter(({ success }) => !success).length;
  return {
    results: rows,
    succeeded: rows.length - failed,
    failed,
    stopped_at: failed && policy === 'stop' ? rows.length - 1 : null,
  };
}

/**
 * Shrinks the rows to fit in a result, and keeps them all. Their text content is dropped, since it only
 * repeats their fields. Small rows stay whole, and the larger ones share the room that is left.
 */
function fit(rows: (Fields & { structured_content: Fields | null })[]): Fields[] {
  const sizes = rows.map((row) => sizeOf(row.structured_content)).sort((a, b) => a - b);
  let room = resultBytes - rowBytes * (rows.length + 1) - sizeOf(rows.map(({ error }) => error));
  let share = room;
  for (const [at, size] of sizes.entries()) {
    share = Math.floor(room / (sizes.length - at));
    if (size > share) break;
    room -= size;
  }
  return rows.map((row) => ({
    ...row,
    content: [],
    structured_content: row.structured_content && limitResult(row.structured_content, share),
  }));
}
