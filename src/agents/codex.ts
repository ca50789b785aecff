import { join } from 'node:path';
import { type AgentDefinition, quietTools, withArgs } from './definition';

const codexHome = (home: string, env: NodeJS.ProcessEnv): string => env.CODEX_HOME ?? join(home, '.codex');
const configFile = (home: string, env: NodeJS.ProcessEnv): string =>
  join(codexHome(home, env), 'config.toml');
/** A literal string where possible, since Windows shells mangle double quotes. */
const toml = (text: string): string => (text.includes("'") ? JSON.stringify(text) : `'${text}'`);

export const codex: AgentDefinition = {
  id: 'codex',
  title: 'Codex',
  program: 'codex',
  path: /(^|\/)codex(\.exe|\.js|-(x86_64|aarch64)-[\w.-]+)?$/,
  isDaemon: (argv) => argv.includes('app-server'),
  connect: ({ launcher }) => ['mcp', 'add', 'termspan', '--', launcher.command, ...launcher.args, 'mcp'],
  disconnect: ['mcp', 'remove', 'termspan'],
  connectionHint: 'Several plain "codex" in one folder cannot be told apart; start them with --no-daemon.',
  frontEnd(argv) {
    const end = argv.indexOf('--');
    const flags = end === -1 ? argv : argv.slice(0, end);
    if (flags.includes('--no-daemon') || ['exec', 'e', 'mcp', 'sandbox'].includes(flags[1] ?? ''))
      return undefined;
    return {
      folder: /\0(?:-C\0?|--cd[=\0])([^\0]+)/.exec(flags.join('\0'))?.[1],
      anywhere: flags.some((flag) => ['resume', 'fork', 'agents', '--worktree'].includes(flag)),
    };
  },
  registration: (home, env) => ({
    file: configFile(home, env),
    sign: /^\s*\[mcp_servers\."?termspan"?\]/m,
  }),
  carry: ({ launcher: { command, args } }) => [
    '-c',
    `mcp_servers.termspan={command=${toml(command)},args=[${[...args, 'mcp'].map(toml).join(',')}]}`,
  ],
  preAllow: quietTools.flatMap((tool) => [
    '-c',
    `mcp_servers.termspan.tools.${tool}.approval_mode='approve'`,
  ]),
  launches: {
    always: ['--no-daemon'],
    prompt: ['--', '{prompt}'],
    model: ['--model={model}'],
    continue: ['resume', '--last'],
    resume: ['resume', '{id}'],
    browse: ['resume'],
    fork: ['fork', '{id}'],
  },
  promptLog: (home, env) => join(codexHome(home, env), 'history.jsonl'),
  // Codex 0.177 gives no other sign of /clear, /new or /resume until the next prompt.
  conversationLocks: (home, env) => join(codexHome(home, env), 'thread-writer-locks'),
  blinks: true,
  titlesOff: { args: ['-c', 'tui.terminal_title=[]'] },
  setUp({ launcher }, home, env) {
    const edit = { kind: 'toml', file: configFile(home, env) } as const;
    const server = ['mcp_servers', 'termspan'];
    return {
      connect: [{ ...edit, table: server, values: { ...withArgs(launcher, 'mcp') }, ownsTable: true }],
      allow: quietTools.map((tool) => ({
        ...edit,
        table: [...server, 'tools', tool],
        values: { approval_mode: 'approve' },
      })),
      titlesOff: [{ ...edit, table: ['tui'], values: { terminal_title: [] } }],
    };
  },
  readStateSequence({ id, state, kind }) {
    // A record with an id is about one part of Codex, such as its dialog for trusting hooks.
    if (id) return undefined;
    switch (state) {
      case 'working':
        return { state: 'working' };
      case 'blocked':
        return { state: 'needs_you', message: kind === 'question' ? 'Has a question' : 'Asks for approval' };
      case 'done':
        return { state: 'done' };
      case 'error':
        return { state: 'done', message: 'The turn failed.' };
      case 'idle':
        return { state: 'done', quiet: true };
      default:
        return undefined;
    }
  },
  // For a Codex that sends no state sequence.
  readTitle(title) {
    if (title.includes('Action Required')) return { state: 'needs_you', message: 'Asks for approval' };
    return title ? { state: /^[\u2800-\u28ff]/.test(title) ? 'working' : 'done' } : undefined;
  },
};
