// The MCP prompts for tmux. Their names and arguments are those of libtmux-mcp 0.1.0a20.
import * as z from 'zod';
import type { Fields } from '../tool';
import { defineTmuxTool } from './define';
import * as results from './results';

interface Prompt {
  name: string;
  description: string;
  arguments: { name: string; description: string; required: boolean }[];
  /** Gets each argument as JSON, so that the text can quote it in a tool call. */
  text: (args: Record<string, string | undefined>) => string;
}

const pane = { name: 'pane_id', description: 'Such as %1', required: true };

const recipes: Prompt[] = [
  {
    name: 'run_and_wait',
    description: 'Run a command in a tmux pane, and report how it ended.',
    arguments: [
      { name: 'command', description: 'The shell command', required: true },
      pane,
      { name: 'timeout', description: 'Seconds to wait', required: false },
    ],
    text: ({ command, pane_id, timeout }) =>
      `Call run_command with command ${command}, pane_id ${pane_id} and timeout ${Number(timeout?.replaceAll('"', '')) || 60}. ` +
      'Report exit_status and what matters in the output. If timed_out is true the command is still running: ' +
      'follow it with capture_since, and do not start it again.',
  },
  {
    name: 'diagnose_failing_pane',
    description: 'Find out what went wrong in a tmux pane, changing nothing.',
    arguments: [pane],
    text: ({ pane_id }) =>
      `Call snapshot_pane with pane_id ${pane_id}. If the cause has scrolled away, call capture_pane with a negative ` +
      'start. Name the command that failed, quote the first real error, and propose a fix. Type nothing into the pane.',
  },
  {
    name: 'build_dev_workspace',
    description: 'Set up a tmux session with panes for an editor, a shell and logs.',
    arguments: [
      { name: 'session_name', description: 'A name for the new session', required: true },
      { name: 'log_command', description: 'What the log pane runs', required: false },
    ],
    text: ({ session_name, log_command = '"watch -n 1 date"' }) =>
      `Call create_session with session_name ${session_name}; its active_pane_id is the editor's pane. Split that ` +
      "below with split_window for a shell, and split the shell's pane to the right for logs. With send_keys, start the " +
      `user's editor in the first pane and ${log_command} in the third. Report the three pane ids.`,
  },
  {
    name: 'interrupt_gracefully',
    description: 'Stop the program in a tmux pane with Ctrl-C, and check that it stopped.',
    arguments: [pane],
    text: ({ pane_id }) =>
      `Call send_keys with pane_id ${pane_id}, keys "C-c" and enter false. Then check with get_pane_info that ` +
      'pane_current_command is a shell. If it is not after a few seconds, tell the user and ask before trying anything stronger.',
  },
];

export const prompts = recipes.map(({ name, description, arguments: args }) => ({
  name,
  description,
  arguments: args,
}));

export function renderPrompt(
  name: string,
  given: Fields = {},
): { description: string; messages: { role: 'user'; content: { type: 'text'; text: string } }[] } {
  const recipe = recipes.find((known) => known.name === name);
  if (!recipe)
    throw new Error(`There is no such prompt. There are: ${recipes.map((known) => known.name).join(', ')}.`);
  const missing = recipe.arguments.find((arg) => arg.required && given[arg.name] == null);
  if (missing) throw new Error(`${name} needs the argument ${missing.name}.`);
  const text = recipe.text(
    Object.fromEntries(Object.entries(given).map(([key, value]) => [key, JSON.stringify(value)])),
  );
  return { description: recipe.description, messages: [{ role: 'user', content: { type: 'text', text } }] };
}

/** The same prompts as tools, for clients that do not support MCP prompts. */
export const promptTools = [
  defineTmuxTool({
    name: 'list_prompts',
    toolset: 'inspect',
    description: 'tmux: list the prompts, with their arguments.',
    serverless: true,
    input: {},
    output: results.message,
    run: async () => JSON.stringify(prompts),
  }),
  defineTmuxTool({
    name: 'get_prompt',
    toolset: 'inspect',
    description: "tmux: get a prompt's messages.",
    serverless: true,
    input: {
      name: z.string().describe('From list_prompts'),
      arguments: z.record(z.string(), z.unknown()).optional().describe('Its arguments'),
    },
    output: results.message,
    async run(args) {
      const { messages } = renderPrompt(args.name, args.arguments);
      return JSON.stringify({
        messages: messages.map(({ role, content }) => ({ role, content: content.text })),
      });
    },
  }),
];
