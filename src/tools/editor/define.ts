import * as z from 'zod';
import { plainLine } from '../../base/text';
import type { Editor } from '../ports/editor';
import type { TerminalAccess } from '../ports/terminals';
import type { TmuxServices } from '../tmux/define';
import {
  type Basics,
  type Behaviour,
  type Call,
  defineTool,
  type Hints,
  type Input,
  type Tool,
} from '../tool';

export interface EditorServices extends TmuxServices {
  editor: Editor;
  terminals: TerminalAccess;
}

type Context = Call & EditorServices;
/** An inspect or manage tool can look at terminals, but has no means to start or type anything. */
type HarmlessContext = Omit<Context, 'terminals'> & {
  terminals: Pick<TerminalAccess, 'resolve' | 'list' | 'read' | 'wait'>;
};

type EditorDeclaration<Shape extends z.ZodRawShape> = Omit<Basics<Shape, EditorServices>, 'hints'> & {
  hints?: Partial<Hints>;
} & (
    | Extract<Behaviour<Input<Shape>, Context>, { toolset: 'execute' | 'teardown' }>
    | Exclude<Behaviour<Input<Shape>, HarmlessContext>, { toolset: 'execute' | 'teardown' }>
  );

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
  return defineTool<Shape, EditorServices>({ ...tool, hints });
}

/** A schema for text that the user will see. It turns the text into one line with no control characters. */
export function visibleText(maxChars: number): z.ZodType<string, string> {
  return z
    .string()
    .min(1)
    .max(maxChars)
    .transform(plainLine)
    .refine((text) => text !== '', 'needs a visible character');
}

export const pathArgument = z
  .string()
  .min(1)
  .max(4096)
  .refine((path) => !path.includes('\0'), 'must not hold a NUL');
