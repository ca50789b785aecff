import * as z from 'zod';
import { plainLine } from '../../base/text';
import type { Editor } from '../ports/editor';
import type { TerminalAccess } from '../ports/terminals';
import type { TmuxServices } from '../tmux/define';
import { type Declaration, defineTool, type Hints, type Tool } from '../tool';

export interface EditorServices extends TmuxServices {
  editor: Editor;
  terminals: TerminalAccess;
}

type EditorDeclaration<Shape extends z.ZodRawShape> = Omit<Declaration<Shape, EditorServices>, 'hints'> & {
  hints?: Partial<Hints>;
};

/** Supplies the hints that follow from the toolset. */
export function defineEditorTool<Shape extends z.ZodRawShape>(
  tool: EditorDeclaration<Shape>,
): Tool<EditorServices> {
  const { toolset } = tool;
  const hints = {
    readOnlyHint: toolset === 'inspect',
    destructiveHint: toolset === 'execute' || toolset === 'teardown',
    idempotentHint: toolset === 'inspect',
    openWorldHint: toolset === 'execute',
    ...tool.hints,
  };
  return defineTool({ ...tool, hints });
}

/** Text for the user's eyes, made one inert line as it enters. */
export function visibleText(most: number): z.ZodType<string, string> {
  return z
    .string()
    .min(1)
    .max(most)
    .transform(plainLine)
    .refine((text) => text !== '', 'needs a visible character');
}

/** For the result of a tool whose showing waits on the caller's row. */
export const deferredNote = 'It waits on your row in the Agents view until the user opens it.';

export const pathArgument = z
  .string()
  .min(1)
  .max(4096)
  .refine((path) => !path.includes('\0'), 'must not hold a NUL');
