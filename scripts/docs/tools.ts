import { asObject } from '../../src/base/json';
import type { catalog } from '../../src/tools/catalog';
import { editorTools } from '../../src/tools/editor/tools';
import { fullListing } from '../../src/tools/listing';
import { tmuxTools } from '../../src/tools/tmux/tools';
import { fieldTable } from './fields';
import { blocks, code, plain } from './markdown';

type Tool = (typeof catalog)[number];

export function toolReference(): string {
  return blocks(
    '## Editor tools',
    'Each description is the one that an agent reads, so "you" is the agent. _Hints_ are the MCP annotations by which an agent decides whether to ask you before a call.',
    index(editorTools),
    ...editorTools.map(section),
    '## tmux tools',
    index(tmuxTools),
    ...tmuxTools.map(section),
  );
}

const index = (tools: Tool[]): string => tools.map(({ name }) => `[${code(name)}](#${name})`).join(', ');

function section(tool: Tool): string {
  const schema = asObject(fullListing(tool).inputSchema);
  const hints = Object.entries(tool.hints).flatMap(([hint, isOn]) => (isOn ? hint.replace('Hint', '') : []));
  const description = tool.description.replace(/^tmux: (.)/, (_, first: string) => first.toUpperCase());
  const hasArguments = Object.keys(asObject(schema.properties)).length > 0;
  return blocks(
    `### ${code(tool.name)}`,
    plain(description),
    `Toolset: ${code(tool.toolset)}. Hints: ${hints.join(', ') || 'none'}.`,
    hasArguments ? fieldTable('Argument', schema) : 'It takes no arguments.',
  );
}
