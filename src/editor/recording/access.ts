import { setTimeout as delay } from 'node:timers/promises';
import { agentOfKind } from '../../agents/known';
import { until } from '../../base/until';
import type { ProcessTable } from '../../system/processes/table';
import { assertTakesLongLines, enterGapMs, hasLongLine } from '../../system/tty';
import type { TerminalAccess, TerminalInfo } from '../../tools/ports/terminals';
import type { Launcher } from '../agents/launcher';
import type { Roster } from '../roster/roster';
import type { Row } from '../roster/row';
import type { Terminals, Tracked } from '../terminals';
import type { Occupancy } from './occupancy';
import { read } from './reading';
import type { Recorder } from './recorder';
import { Runs } from './runs';
import { waitOn } from './waiting';

interface Parts {
  terminals: Terminals;
  roster: Roster;
  recorder: Recorder;
  occupancy: Occupancy;
  launcher: Launcher;
  processes: ProcessTable;
}

/** How long an agent may take to act on a message. */
const reactMs = 5_000;

/** The window's terminals, as tools see them. */
export function terminalAccess(parts: Parts): TerminalAccess {
  const { terminals, roster, recorder, occupancy, launcher, processes } = parts;
  const runs = new Runs(parts);
  const get = (id: string): Tracked => {
    const tracked = terminals.get(id);
    if (!tracked) throw new Error(`The terminal ${id} has closed.`);
    return tracked;
  };
  /** Of several agents in a tmux tab, the one whose state matters most. */
  const agentIn = (id: string): Row | undefined => {
    const rows = roster.in(id).filter(({ state, agent, kind }) => state !== 'exited' && (agent ?? kind));
    return (
      rows.find(({ state }) => state === 'needs_you') ??
      rows.find(({ state }) => state === 'working') ??
      rows[0]
    );
  };
  const describe = async (tracked: Tracked): Promise<TerminalInfo> => {
    const { id, terminal, pid } = tracked;
    const [command, row] = [await occupancy.busyWith(tracked), agentIn(id)];
    const cwd = terminal.shellIntegration?.cwd?.fsPath ?? (await processes.cwd(pid)) ?? null;
    const shown = recorder.on ? command : command?.split(' ')[0];
    return {
      id,
      name: terminal.name,
      cwd,
      busy: command !== undefined,
      command: shown ?? null,
      agent: row?.name ?? null,
      state: row?.state ?? null,
    };
  };

  return {
    resolve(wanted) {
      const named = ({ id, terminal }: Tracked): boolean =>
        terminal.name === wanted || roster.in(id).some(({ title }) => title === wanted);
      const [found, another] = terminals.get(wanted) ? [get(wanted)] : terminals.list().filter(named);
      if (!found)
        throw new Error(
          `No terminal has the id or name "${wanted.slice(0, 80)}". list_terminals gives them.`,
        );
      if (another)
        throw new Error(`Several terminals are called "${wanted}". Give an id from list_terminals.`);
      return found.id;
    },
    list: () => Promise.all(terminals.list().map(describe)),
    async describe(id) {
      const row = agentIn(id);
      const mayBeAsking = roster
        .in(id)
        .some(({ state, kind }) => state === 'needs_you' || (state === 'unknown' && agentOfKind(kind)));
      return {
        ...(await describe(get(id))),
        tab: roster.tabOf(get(id)),
        mayBeAsking,
        since: row?.since ?? 0,
      };
    },
    read: (id, lines, since) => read(get(id), recorder.of(get(id)), lines, since),
    run: (caller, { terminal, ...job }, deadline) =>
      runs.run(caller, { ...job, tracked: terminal ? get(terminal) : undefined }, deadline),
    startAgent: (caller, sibling) => launcher.startSibling(caller, sibling),

    async wait(id, wanted, deadline) {
      const tracked = get(id);
      const waited = { tracked, recording: recorder.of(tracked), occupancy, agent: () => agentIn(id) };
      const outcome = await waitOn(waited, wanted, deadline);
      return { ...outcome, state: (agentIn(id) ?? roster.in(id)[0])?.state ?? null };
    },

    async send(id, { text, key }) {
      const tracked = get(id);
      const { terminal, shell } = tracked;
      if (text && tracked.tty && hasLongLine(text)) await assertTakesLongLines(tracked.tty, id);
      const [row, recording] = [agentIn(id), recorder.of(tracked)];
      const atPrompt = !(await occupancy.busyWith(tracked));
      const state = row?.state;
      if (atPrompt) occupancy.typed(tracked, key === '\r');
      if (text) {
        const takesPastes = atPrompt
          ? shell === 'bash' || shell === 'zsh' || shell === 'fish'
          : (recording.bracketed ?? false) || row?.kind !== undefined;
        terminal.sendText(takesPastes && /[\r\n\t]/.test(text) ? `\x1b[200~${text}\x1b[201~` : text, false);
        if (key) await delay(enterGapMs);
      }
      if (!key) return;
      if (state !== 'needs_you' && agentIn(id)?.state === 'needs_you') {
        throw new Error(
          'The agent there began to ask for permission just now, so the text was typed but no key was pressed.',
        );
      }
      if (row && key === '\r') roster.update(row, { expectUntil: Date.now() + reactMs });
      get(id).terminal.sendText(key, false);
    },

    async close(id) {
      get(id).terminal.dispose();
      if (!(await until(() => !terminals.get(id), 5_000)))
        throw new Error(`The terminal ${id} has not closed yet.`);
    },
  };
}
