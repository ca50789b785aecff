// The MCP resources for tmux, whose URIs are those of libtmux-mcp 0.1.0a20. Each is read by calling inspect
// tools.
import type { Fields, ToolOutput } from '../tool';

/** Runs an inspect tool, under the caller's policy. */
type Inspect = (tool: string, args: Fields) => Promise<ToolOutput>;

interface Resource {
  path: string;
  description: string;
  mimeType?: string;
  read: (args: Fields, inspect: Inspect) => Promise<ToolOutput>;
}

const fieldsOf = (output: ToolOutput): Fields =>
  typeof output === 'string' || Array.isArray(output) ? {} : output;

const resources: Resource[] = [
  {
    path: 'sessions',
    description: 'All tmux sessions',
    read: (args, inspect) => inspect('list_sessions', args),
  },
  {
    path: 'sessions/{session_name}',
    description: 'A tmux session with its windows',
    read: async (args, inspect) => ({
      ...fieldsOf(await inspect('get_session_info', args)),
      windows: await inspect('list_windows', args),
    }),
  },
  {
    path: 'sessions/{session_name}/windows',
    description: "A tmux session's windows",
    read: (args, inspect) => inspect('list_windows', args),
  },
  {
    path: 'sessions/{session_name}/windows/{window_index}',
    description: 'A tmux window with its panes',
    read: async (args, inspect) => ({
      ...fieldsOf(await inspect('get_window_info', args)),
      panes: await inspect('list_panes', args),
    }),
  },
  {
    path: 'panes/{pane_id}',
    description: 'A tmux pane',
    read: (args, inspect) => inspect('get_pane_info', args),
  },
  {
    path: 'panes/{pane_id}/content',
    description: "A tmux pane's screen",
    mimeType: 'text/plain',
    read: (args, inspect) => inspect('capture_pane', args),
  },
];

export const resourceTemplates = resources.map(({ path, description, mimeType = 'application/json' }) => ({
  uriTemplate: `tmux://${path}{?socket_name}`,
  name: description,
  mimeType,
}));

export async function readResource(
  uri: string,
  inspect: Inspect,
): Promise<{ uri: string; mimeType: string; text: string }> {
  const [, path = '', query] = /^tmux:\/\/([^?]*)(?:\?(.*))?$/.exec(uri) ?? [];
  for (const { path: template, mimeType = 'application/json', read } of resources) {
    const found = new RegExp(`^${template.replace(/\{(\w+)\}/g, '(?<$1>[^/]+)')}$`).exec(path);
    if (!found) continue;
    const args = Object.entries(found.groups ?? {}).map(([key, value]): [string, string] => [
      key,
      key === 'pane_id' ? paneIdIn(value) : decodeURIComponent(value),
    ]);
    const output = await read(
      { ...Object.fromEntries(new URLSearchParams(query)), ...Object.fromEntries(args) },
      inspect,
    );
    return { uri, mimeType, text: typeof output === 'string' ? output : JSON.stringify(output) };
  }
  throw new Error('There is no such resource. resources/templates/list gives their forms.');
}

/**
 * Reads a pane's id from a URI. People write %12 as it is, but a client that fills in the template encodes it
 * as %2512.
 */
function paneIdIn(text: string): string {
  return text.replace(/^%25(?=\d)/, '%');
}
