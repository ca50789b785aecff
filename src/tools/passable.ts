import * as z from 'zod';

/**
 * A schema for text that reaches its shell in a script file. It may hold any character that a program's
 * argument can.
 */
function passable(maxKB: number): z.ZodString {
  return z
    .string()
    .min(1)
    .refine((text) => !text.includes('\0'), 'must not hold a NUL')
    .refine(
      (text) => Buffer.byteLength(text) <= maxKB * 1024,
      `must be at most ${maxKB} KB, so put the rest in a file`,
    );
}

export const commandText = passable(512);
/** Linux passes at most 128 KB in one argument. */
export const promptText = passable(100);
