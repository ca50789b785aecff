import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { Terminals } from '../../src/terminals/terminals';
import { fakeClock } from './clock';
import { terminalList } from './terminal-host';

/** A process table that a test fills. A process that is given no start is younger than this one. */
export function fakeProcesses() {
  const all = new Map([[process.pid, { pid: process.pid, start: '5', name: 'node', argv: ['node'] }]]);
  const table = {
    all,
    add(pid, line, fields = {}) {
      const argv = line.split(' ');
      const info = {
        pid,
        start: String(pid),
        parent: 0,
        name: argv[0].split('/').pop(),
        argv,
        group: pid,
        foreground: pid,
        ...fields,
      };
      return all.set(pid, info).get(pid);
    },
    get: async (pid) => all.get(pid),
    ancestry: async (pid) =>
      all.has(pid) ? [all.get(pid), ...(await table.ancestry(all.get(pid).parent))] : [],
    named: async (name) => [...all.values()].filter((info) => name.test(info.name)),
    children: async (pid) => [...all.values()].filter(({ parent }) => parent === pid),
    cwd: async (pid) => all.get(pid)?.cwd,
    variable: async (pid, name) => all.get(pid)?.env?.[name],
  };
  return table;
}

/** A system that tells these facts of every tty and process. */
export const fakeProbe = ({ modes, reader, wait, files, threads } = {}) => ({
  modes: async () => modes,
  hasReader: () => reader,
  waitOf: async () => wait,
  openFiles: async () => files,
  threadNames: async () => threads,
});

/** An editor's terminals, with no editor. */
export function fakeTerminals({ clock = fakeClock(), processes = fakeProcesses() } = {}) {
  const list = terminalList({ renames: undefined, inEditorArea: [], nextPid: 100, onCreate: undefined });
  const { events, state } = list;
  const command = (terminal, line) => {
    const stream = new PassThrough({ encoding: 'utf8' });
    const execution = { commandLine: { value: line }, read: () => stream };
    return {
      line,
      execution,
      start: () => events.StartCommand.fire({ terminal, execution }),
      print: (text) => (stream.write(text), turn()),
      end: (exitCode?) => (stream.end(), events.EndCommand.fire({ terminal, execution, exitCode }), turn()),
    };
  };
  const create = ({
    shell = 'bash',
    integration = true,
    pid = state.nextPid++,
    facts = {},
    ...options
  } = {}) => {
    if (!(pid === process.pid || facts === null)) processes.add?.(pid, shell, facts);
    const terminal = {
      pid,
      name: options.name ?? shell,
      processId: Promise.resolve(pid),
      state: { isInteractedWith: false },
      creationOptions: options,
      typed: [],
      shellIntegration: integration ? { cwd: { fsPath: options.cwd ?? '/project' } } : undefined,
      sendText: (text) => terminal.typed.push(text),
      dispose: (code?) => list.remove(terminal, code),
      /** The user runs a command. */
      run(line) {
        const started = command(terminal, line);
        started.start();
        return started;
      },
    };
    return list.add(terminal);
  };
  const host = {
    ...list.host,
    create: (options) => create({ ...options, ...state.onCreate }),
    defaultShell: () => '/bin/bash',
    typesIntoNewTerminals: () => false,
    hasEditorAreaTerminals: () => state.inEditorArea.length > 0,
    isInFrontOfEditorArea: (terminal) => state.inEditorArea.at(-1) === terminal,
    renameActive: async (name) => ((state.renames ?? state.active).name = name),
    roundTrip: async () => undefined,
  };
  const terminals = new Terminals(host, processes, clock, fakeProbe());
  return {
    ...{ clock, processes, terminals, state, events },
    async open(options = {}) {
      const terminal = create(options);
      while (!terminals.of(terminal)) await turn();
      return Object.assign(terminal, { tracked: terminals.of(terminal) });
    },
    /** Lets time pass in steps, so that what each timer starts can finish before the next. */
    async pass(ms) {
      for (let left = ms; left > 0; left -= 50) await clock.sleep(Math.min(left, 50));
    },
  };
}
