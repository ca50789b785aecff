import { shellOf } from '../system/shells';
import type { Adapter } from './adapter';
import { builtInAgents } from './registry';

const javaScriptRuntime = /^(node|nodejs|bun)$/i;
/** Programs whose own name says nothing about what they run. */
const runner =
  /^(node|nodejs|bun|deno|python[\d.]*|py|ruby|perl|java|npx|bunx|pnpm|npm|uvx?|pipx|env|ssh|docker|podman|gh)$/i;

/** A program's name, without its folder and its ending. */
function nameOf(path: string): string {
  return path.replace(/^.*[/\\]/, '').replace(/\.(exe|cmd|bat|ps1|sh|py|[cm]?js)$/i, '');
}

function isRunner(path: string): boolean {
  return runner.test(nameOf(path)) || shellOf(nameOf(path)) !== undefined;
}

/** The agent that a command line runs, directly or as a script. A built-in agent comes before one of the user's. */
export function recognise(argv: string[], agents = builtInAgents): Adapter | undefined {
  const [program = '', ...rest] = argv.map((arg) => arg.replaceAll('\\', '/').replace(/\.exe$/i, '.exe'));
  const path = javaScriptRuntime.test(nameOf(program))
    ? (rest.find((arg) => !arg.startsWith('-')) ?? '')
    : program;
  // A process that retitles itself has one argument with spaces in it.
  const [title = ''] = path.split(' ');
  const matchesPath = ({ id, recognise: { path: pattern, foreignCommands = [] } }: Adapter): boolean =>
    pattern !== undefined && (pattern.test(path) || title === id) && !foreignCommands.includes(rest[0] ?? '');
  return agents.find(matchesPath) ?? agents.find(({ recognise: { words } }) => words && runs(argv, words));
}

/** Whether a process is that command, or an interpreter that runs it as a script or a module. */
function runs(argv: string[], [command = '', ...args]: string[]): boolean {
  const script = isRunner(argv[0] ?? '')
    ? argv.findIndex((arg, at) => at > 0 && !/^[-/]\w{0,2}$|^--/.test(arg))
    : -1;
  // "python3" may run as python3.12, and on macOS as Python.
  const family = (path: string): string => nameOf(path).replace(/^python[\d.]*$/i, 'python');
  const at = [0, script].find((index) => index >= 0 && family(argv[index] ?? '') === family(command));
  if (at === undefined) return false;
  return !isRunner(command) || (args.length > 0 && args.every((arg, index) => argv[at + 1 + index] === arg));
}

/** Whether this is a shell script or a package runner, which is there only to start the program below it. */
export function isWrapper([program = '']: string[]): boolean {
  return isRunner(program) && !/^python/i.test(nameOf(program));
}
