import { parseBoolean } from '../base/text';
import type { Socket } from '../tmux/tmux';
import { defaultToolsets, type Policy } from '../tools/ports/policy';
import { usage } from '../base/failure';
import { chosenTools } from './chosen-tools';
import type { Flags } from './flags';

export interface ServeConfig {
  policy: Policy;
  socket?: Socket;
  program: string;
  suppressHistory: boolean;
  waitMaxSeconds: number;
  promptsAsTools: boolean;
  requireConfirmation: boolean;
}

/** The toolsets that correspond to each value of libtmux-mcp's LIBTMUX_SAFETY. */
const tiers = new Map([
  ['readonly', 'inspect'],
  ['mutating', 'inspect,manage,execute'],
  ['destructive', 'inspect,manage,execute,teardown'],
]);

/**
 * The settings of "termspan serve". Flags come first, then TERMSPAN_ variables, then libtmux-mcp's variables. A
 * value that is not understood stops start-up.
 */
export function serveConfig(flags: Flags, env: NodeJS.ProcessEnv): ServeConfig {
  if (env.LIBTMUX_SAFETY !== undefined) {
    const sets = tiers.get(env.LIBTMUX_SAFETY.trim().toLowerCase());
    const fix = sets
      ? `TERMSPAN_TOOLSETS=${sets}`
      : `TERMSPAN_TOOLSETS: ${[...tiers].map((pair) => pair.join(' is ')).join('; ')}`;
    throw usage(`LIBTMUX_SAFETY is not supported. Replace it with ${fix}`);
  }
  const {
    toolsets = defaultToolsets,
    include = [],
    exclude = [],
  } = chosenTools(flags, ['TERMSPAN', 'LIBTMUX'], env);
  const selection = {
    toolsets,
    include,
    exclude,
    source: 'the options of "termspan serve"',
    fixToolset: 'The user can add it to --toolsets or TERMSPAN_TOOLSETS.',
    fixTool: 'The user can take it out of --exclude-tools or TERMSPAN_EXCLUDE_TOOLS.',
  };
  const sockets = [
    { path: flags['socket-path'] },
    { name: flags['socket-name'] },
    { path: env.LIBTMUX_SOCKET_PATH },
    { name: env.LIBTMUX_SOCKET },
  ];
  const wait = Number(env.LIBTMUX_MCP_WAIT_MAX_SECONDS || 30);
  if (Number.isNaN(wait))
    throw usage('LIBTMUX_MCP_WAIT_MAX_SECONDS must be a number of seconds, from 1 to 120.');
  return {
    policy: { selections: [selection], confirmExecute: false },
    socket: sockets.find(({ name, path }) => name || path),
    program: flags.tmux ?? (env.LIBTMUX_TMUX_BIN || 'tmux'),
    suppressHistory: switchOf(env, 'LIBTMUX_SUPPRESS_HISTORY') ?? true,
    waitMaxSeconds: Math.min(Math.max(wait, 1), 120),
    promptsAsTools: switchOf(env, 'LIBTMUX_MCP_PROMPTS_AS_TOOLS') ?? false,
    requireConfirmation: flags['require-confirmation'] ?? false,
  };
}

function switchOf(env: NodeJS.ProcessEnv, name: string): boolean | undefined {
  const value = env[name]?.trim();
  if (!value) return undefined;
  const isOn = parseBoolean(value);
  if (isOn === undefined) throw usage(`${name} must be 1 or 0, not "${value}".`);
  return isOn;
}
