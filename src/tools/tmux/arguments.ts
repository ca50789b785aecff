import * as z from 'zod';

// The schemas of the arguments that tmux tools share. Their checks are written as refinements, which a tool
// listing leaves out, because these arguments appear in the listing some forty times.
const id = (what: string, sign: string): z.ZodString =>
  z
    .string()
    .refine(
      (text) => text.startsWith(sign) && /^.\d{1,9}$/.test(text),
      `must be a ${what} id such as ${sign}1`,
    );

export const paneId = id('pane', '%').describe('Such as %1');
export const windowId = id('window', '@').describe('Such as @1');
export const name = z.string().min(1).max(500);
/** An optional string. An empty one counts as not given, as it does in libtmux-mcp 0.1.0a20. */
export const optionalText = (
  what: string,
  text = z.string(),
): z.ZodType<string | undefined, string | undefined> =>
  text
    .transform((given) => given || undefined)
    .optional()
    .describe(what);
export const optionalName = (what: string): ReturnType<typeof optionalText> =>
  optionalText(what, z.string().max(500));

export const sessionTarget = {
  session_name: z.string().optional().describe('Exact name'),
  session_id: id('session', '$').optional().describe('Such as $1'),
};

export const windowTarget = {
  window_id: windowId.optional(),
  window_index: z.string().optional().describe('Index in the session'),
  ...sessionTarget,
};

export const paneTarget = {
  pane_id: paneId.optional(),
  ...sessionTarget,
  window_id: windowId.optional().describe('Its active pane'),
};

export const cells = (what: string): z.ZodOptional<z.ZodInt> =>
  z.int().min(1).max(10_000).optional().describe(what);
export const maxLines = z.int().min(1).nullable().default(500).describe('From the end; null for all');
export const onError = z.enum(['stop', 'continue']).default('stop').describe('What to do after a failure');
export const pattern = z.string().min(1).max(1_000);
export const regex = z.boolean().default(false).describe('As a regular expression');
export const matchCase = z.boolean().default(false).describe('Case matters');
export const lineNumber = (what: string): z.ZodOptional<z.ZodInt> =>
  z
    .int()
    .refine((line) => Math.abs(line) < 2 ** 31, 'is too far')
    .optional()
    .describe(what);

export const timeout = (seconds: number): z.ZodDefault<z.ZodNumber> =>
  z.number().positive().default(seconds).describe('Seconds');
