import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import { messageOf } from '../../base/errors';
import { exitCodes, Failure, usage } from '../../base/failure';
import type { JsonObject } from '../../base/json';
import type { Console } from './console';
import { blocksOf } from './rendering';

/** Checks the file before the request is sent, because a request is not repeated to get its result again. */
export function assertWritable(file: string): void {
  try {
    if (statSync(resolve(file), { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a folder');
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw usage(`--output cannot write ${file}: ${messageOf(error)}. Name a file in a folder that exists.`);
  }
}

/**
 * Saves a result's binary blocks, or else its text, or else its JSON, and prints what is left. If saving fails,
 * the whole result is printed.
 */
export async function saveAndPrint(
  method: string,
  result: JsonObject,
  file: string,
  console: Console,
): Promise<void> {
  const blocks = blocksOf(result);
  const binary = blocks.filter((block) => typeof (block.data ?? block.blob) === 'string');
  const texts = blocks.filter((block) => typeof block.text === 'string');
  const contents = binary.map((block) => Buffer.from(String(block.data ?? block.blob), 'base64'));
  if (binary.length === 0 && texts.length > 0)
    contents.push(Buffer.from(texts.map(({ text }) => text).join('\n')));
  if (contents.length === 0) contents.push(Buffer.from(JSON.stringify(result.structuredContent ?? result)));
  try {
    for (const [at, content] of contents.entries()) {
      const path = at === 0 ? file : nextFreeName(file);
      await writeFile(path, content);
      console.warn(`Saved ${content.length} bytes to ${path}.`);
    }
  } catch (error) {
    console.print(method, result);
    throw new Failure(
      exitCodes.failed,
      `The request has run, but ${file} was not saved: ${messageOf(error)}.`,
    );
  }
  console.print(method, result, new Set(binary.length > 0 ? binary : texts));
}

/** Only the file that the user named is replaced. After a.png come a-2.png, a-3.png and so on. */
function nextFreeName(file: string): string {
  const extension = extname(file);
  for (let number = 2; ; number++) {
    const path = `${file.slice(0, file.length - extension.length)}-${number}${extension}`;
    if (!existsSync(path)) return path;
  }
}
