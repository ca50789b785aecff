// An editor's terminals with real shells in them and no editor. Each is a window of a private tmux.
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { systemClock } from '../../src/base/clock';
import { systemProcesses } from '../../src/system/processes/system';
import { Recorder } from '../../src/terminals/recording/recorder';
import { TerminalActivity } from '../../src/terminals/running/activity';
import { Commands } from '../../src/terminals/running/commands';
import { Opener } from '../../src/terminals/running/opener';
import { Owners } from '../../src/terminals/running/owners';
import { Runs } from '../../src/terminals/running/runs';
import { Terminals } from '../../src/terminals/terminals';
import { afterTest } from './scratch';
import { writeStartUp } from './shells';
import { terminalList } from './terminal-host';
import { startTmux } from './tmux';

/** As the editor does, it reports the output between OSC 633's C and D, unless `state.streams` is off. */
export function ptyTerminals(shell, startUp = shell.defines) {
  const server = startTmux(undefined, { prepare: (home) => writeStartUp(home, shell, startUp) });
  const list = terminalList({ streams: true, python: false, made: 0 });
  const { events, state } = list;

  const report = (terminal, text) => {
    for (const piece of text.split(/(\x1b\]633;[CD][^\x07]*\x07)/)) {
      if (piece.startsWith('\x1b]633;C')) {
        const stream = new PassThrough({ encoding: 'utf8' });
        terminal.execution = { commandLine: { value: '' }, read: () => stream, stream };
        events.StartCommand.fire({ terminal, execution: terminal.execution });
      } else if (piece.startsWith('\x1b]633;D') && terminal.execution) {
        terminal.execution.stream.end();
        events.EndCommand.fire({ terminal, execution: terminal.execution });
        terminal.execution = undefined;
      } else if (piece) terminal.execution?.stream.write(piece);
    }
  };
  const create = ({ shellPath = shell.path(), shellArgs = [], cwd = server.folder, env, name } = {}) => {
    const window = `w${state.made++}`;
    const log = join(server.folder, window);
    const variables = Object.entries({ ENV: join(server.folder, '.shrc'), ...env });
    const descriptor = openSync(log, 'a+');
    const [pane, pid] = server
      .tmux(
        ...['new-window', '-d', '-P', '-F', '#{pane_id} #{pane_pid}', '-n', window, '-c', cwd],
        ...['env', ...variables.map((entry) => entry.join('=')), shellPath, ...shellArgs],
        ...[';', 'pipe-pane', '-t', `:${window}`, `cat >> ${log}`],
      )
      .split(' ');
    const [buffer, decoder] = [Buffer.alloc(1 << 20), new StringDecoder()];
    let held = '';
    const reading = setInterval(() => {
      const text = held + decoder.write(buffer.subarray(0, readSync(descriptor, buffer)));
      held = /\x1b(\][^\x07\x1b]*)?$/.exec(text)?.[0] ?? '';
      if (state.streams) report(terminal, text.slice(0, text.length - held.length));
    }, 5);
    afterTest(() => (clearInterval(reading), closeSync(descriptor)));
    const terminal = {
      name: name ?? '',
      processId: Promise.resolve(Number(pid)),
      state: { isInteractedWith: false },
      creationOptions: { name },
      screen: () => server.screen(pane),
      sendText: (text) => server.tmux('send-keys', '-t', pane, '-l', text),
      dispose() {
        if (terminal.exitStatus) return;
        server.tmux('kill-pane', '-t', pane);
        list.remove(terminal);
      },
    };
    return list.add(terminal);
  };
  const host = {
    ...list.host,
    create,
    defaultShell: shell.path,
    typesIntoNewTerminals: () => state.python,
  };
  const runsFolder = join(server.folder, 'run', 'runs');
  const editor = { server, state, host, runsFolder };
  let stop;
  const start = (processes) => {
    const terminals = new Terminals(host, processes, systemClock);
    const recorder = new Recorder(terminals, true);
    const activity = new TerminalActivity(terminals, recorder);
    const parts = { terminals, recorder, activity, runsFolder };
    const [opener, owners] = [new Opener(parts), new Owners(terminals, activity)];
    const commands = new Commands(parts, owners);
    const runs = new Runs({ ...parts, opener, owners, commands, titlesReachTabs: () => true });
    stop = () => [commands, owners, opener, activity, recorder, terminals].forEach((part) => part.dispose());
    return Object.assign(editor, parts, { opener, owners, commands, runs });
  };
  afterTest(() => stop());
  /** Ends this extension host, as by a crash unless it `handsOver`, and starts one that is younger than every shell. */
  editor.reload = async ({ handsOver = true } = {}) => {
    if (handsOver) await editor.commands.handOver(() => false);
    stop();
    for (const terminal of state.all) terminal.execution = undefined;
    const real = systemProcesses();
    const get = async (pid) => (pid === process.pid ? { pid, start: '1e30' } : real.get(pid));
    start(Object.assign(Object.create(real), { get }));
  };
  return start(systemProcesses());
}
