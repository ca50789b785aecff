import { once } from 'node:events';
import { connect } from 'node:net';
import { dist } from '../../scripts/places';
import { Registry } from '../../src/agents/registry';
import { systemClock } from '../../src/base/clock';
import { Emitter } from '../../src/base/events';
import { Pace } from '../../src/base/pace';
import { Service } from '../../src/bridge/service';
import { systemProcesses } from '../../src/system/processes/system';
import { readEndpoint, windowFile } from '../../src/wire/endpoints';
import { byHand } from './clients';
import { afterTest, waitFor } from './scratch';

export const selection = (fields = {}) => ({
  ...{ toolsets: ['inspect', 'manage', 'execute'], include: [], exclude: [] },
  ...{ source: 'the test', fixToolset: 'Enable the toolset.', fixTool: 'Enable the tool.' },
  ...fields,
});

/** The real service on a real socket, in front of a fake editor whose one terminal is this process. */
export async function fakeWindow(
  folder,
  { pid = process.pid, name = 'one', holds = true, host: overrides = {} } = {},
) {
  const processes = systemProcesses(dist);
  const terminal = { ...(await processes.get(process.pid)), id: 't1', since: 1 };
  const window = {
    holds,
    terminal,
    titles: [],
    calls: [],
    controls: [],
    log: [],
    selection: selection(),
    gate: undefined,
    problem: undefined,
    cards: [],
    cardsChanged: new Emitter(),
    actions: [],
    isRecording: true,
  };
  const log = (line) => window.log.push(line);
  const control = async (request, { caller }) => {
    window.controls.push({ request, caller });
    const findings = [
      { level: 'ok', link: 'Terminal', text: 't1' },
      { level: 'note', link: 'Fake', text: 'says hello' },
      'no finding',
    ];
    return { findings, request, terminal: caller.terminal };
  };
  const host = {
    processes,
    pace: new Pace(systemClock),
    log: { debug: log, info: log, warn: log },
    name: () => name,
    terminals: () => (window.holds ? [terminal] : []),
    policy: () => ({ selections: [window.selection], confirmExecute: false }),
    dist,
    tmux: () => ({ enabled: false, path: 'tmux' }),
    confirm: async () => 'no',
    seen: async () => undefined,
    registry: () => new Registry(),
    controls: { hook: control, doctor: control, ask: control },
    shared: {
      own: () => ({ pid, name, isFocused: false, focusedAt: 0, cards: window.cards }),
      onDidChangeOwn: window.cardsChanged.event,
      isRecording: () => window.isRecording,
      roundTrip: async () => window.gate,
      perform: async (action) => (window.actions.push(action), { is: 'done' }),
    },
    editor: {
      folders: () => [],
      notify: async (caller, message) => window.calls.push(message) > 0,
      async setTitle(caller, title) {
        window.titles.push(title);
        window.caller = caller;
        await window.gate;
        return { title, state: 'shown' };
      },
    },
    ...overrides,
  };
  const service = new Service(folder, host, (problem) => (window.problem = problem), pid);
  afterTest(() => service.stop());
  await service.start();
  return Object.assign(window, { service, endpoint: () => readEndpoint(windowFile(folder, pid)) });
}

/** A bare connection to a window's socket, after a hello with these fields changed. */
export async function greet({ socket: path, token }, fields = {}) {
  const socket = connect(path).on('error', () => undefined);
  afterTest(() => socket.destroy());
  await once(socket, 'connect');
  const hand = byHand(socket, socket);
  hand.send(typeof fields === 'string' ? fields : { version: 1, pid: process.pid, token, ...fields });
  const welcome = await waitFor('the answer to the hello', () => hand.heard[0]);
  return { ...hand, socket, welcome, dropped: () => waitFor('the disconnect', () => socket.destroyed) };
}
