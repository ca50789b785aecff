import { Emitter } from '../../src/base/events';

const names = ['Open', 'Close', 'Change', 'Activate', 'StartCommand', 'EndCommand', 'ChangeEditorArea'];

/** What every imitation of the editor has: its list of terminals, the active one, and their events. */
export function terminalList(more) {
  const events = Object.fromEntries(names.map((name) => [name, new Emitter()]));
  const state = { all: [], active: undefined, ...more };
  return {
    events,
    state,
    host: {
      ...Object.fromEntries(names.map((name) => [`onDid${name}`, events[name].event])),
      all: () => state.all,
      active: () => state.active,
      isClosedByShutdown: () => false,
    },
    add(terminal) {
      terminal.show = () => events.Activate.fire((state.active = terminal));
      state.all.push(terminal);
      events.Open.fire(terminal);
      return terminal;
    },
    remove(terminal, code?) {
      terminal.exitStatus = { code };
      state.all = state.all.filter((other) => other !== terminal);
      events.Close.fire(terminal);
    },
  };
}
