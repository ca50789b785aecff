import { until } from '../../base/until';
import { branchAt } from '../../git/branch';
import type { Git } from '../../git/git';
import type { AgentRecord } from '../../roster/record';
import type { Roster } from '../../roster/roster';
import {
  answerOf,
  foremost,
  looks,
  failureReasonOf,
  requestOf,
  shownPhase,
  wholeRequestOf,
} from '../../roster/summary';
import { refOf } from '../../system/processes/table';
import { read } from '../../terminals/recording/reading';
import type { Recorder } from '../../terminals/recording/recorder';
import { waitOn } from '../../terminals/recording/waiting';
import type { TerminalActivity } from '../../terminals/running/activity';
import { InputWatch } from '../../terminals/running/input-watch';
import type { Runs } from '../../terminals/running/runs';
import type { Terminals, Tracked } from '../../terminals/terminals';
import type { AgentStatus, TerminalAccess, TerminalInfo } from '../ports/terminals';
import type { AgentStarter } from './agent-starter';
import type { Messages } from './messages';
import { tabOf } from './tabs';

interface Parts {
  terminals: Terminals;
  roster: Roster;
  recorder: Recorder;
  activity: TerminalActivity;
  starter: AgentStarter;
  runs: Runs;
  messages: Messages;
  git: Git;
}

const closeMs = 5_000;

function waitStateOf(
  record: AgentRecord | undefined,
  hasQueuedMessage: boolean,
): 'prompted' | 'stopped' | undefined {
  if (record && shownPhase(record) === 'needs_you') return 'stopped';
  if (record?.expected || hasQueuedMessage) return 'prompted';
  return record && looks[record.phase].state === 'done' ? 'stopped' : undefined;
}

/** The window's terminals, as tools see them. */
export function terminalAccess(parts: Parts): TerminalAccess {
  const { terminals, roster, recorder, activity, starter, runs, messages, git } = parts;
  const { processes, clock } = terminals;
  const get = (id: string): Tracked => {
    const tracked = terminals.get(id);
    if (!tracked) throw new Error(`The terminal ${id} has closed.`);
    return tracked;
  };
  const agentIn = (id: string): AgentRecord | undefined => foremost(roster.in(id));
  /**
   * Asks the terminal's agents for their current state, because the report of a change may still be on its
   * way.
   */
  const refresh = (id: string): Promise<unknown> =>
    Promise.all(roster.in(id).map(({ key }) => roster.refresh(key)));
  /**
   * An agent's words are also its terminal's output, so they are withheld while the user has recording off.
   */
  const ifRecorded = (text: string | undefined): string | undefined => (recorder.on ? text : undefined);
  const statusOf = (record: AgentRecord | undefined, asked = requestOf): AgentStatus => ({
    state: record ? looks[shownPhase(record)].state : null,
    outcome: (record && looks[shownPhase(record)].outcome) ?? null,
    request: (record && ifRecorded(asked(record))) ?? null,
  });
  const describe = async (tracked: Tracked): Promise<TerminalInfo> => {
    const { id, terminal, pid } = tracked;
    await runs.restored(tracked);
    const command = await activity.busyWith(tracked);
    const record = agentIn(id);
    const cwd = terminal.shellIntegration?.cwd?.fsPath ?? (await processes.cwd(pid)) ?? null;
    const shown = recorder.on ? command : command?.split(' ')[0];
    const folder = record?.cwd ?? cwd;
    return {
      id,
      name: terminal.name,
      cwd,
      busy: command !== undefined,
      command: shown ?? null,
      agent: record?.name ?? null,
      ...statusOf(record),
      title: record?.title ?? null,
      branch: (folder && (await branchAt(git, folder))) ?? null,
      started_by: record?.startedBy ?? null,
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
      await refresh(id);
      return { ...(await describe(get(id))), tab: tabOf(get(id), terminals, roster) };
    },
    async read(id, lines, since) {
      await runs.restored(get(id));
      const answer = ifRecorded((agentIn(id) ?? roster.in(id)[0])?.answer);
      return { ...(await read(get(id), recorder, lines, since)), ...(answer && { answer }) };
    },
    run(caller, { terminal, ...job }, deadline) {
      const home = terminals.get(caller.terminal);
      const owner = {
        id: caller.id,
        process: caller.agent?.process ?? (home && refOf(home)),
        label: roster.find(caller)?.title ?? caller.name,
        cwd: caller.cwd,
      };
      return runs.run(owner, { ...job, tracked: terminal ? get(terminal) : undefined }, deadline);
    },
    startAgent: (caller, sibling, signal) => starter.startSibling(caller, sibling, signal),

    async wait(ids, wanted, { ms, signal }) {
      const end = clock.now() + ms;
      const decided = new AbortController();
      const deadline = { ms, signal: AbortSignal.any([signal, decided.signal]) };
      const waits = ids.map(get).map(async (tracked) => {
        const { id } = tracked;
        await runs.restored(tracked);
        const agent = (): ReturnType<typeof waitStateOf> =>
          waitStateOf(agentIn(id), messages.isWaitingIn(id));
        const input = agentIn(id)?.kind ? undefined : new InputWatch(tracked, terminals);
        return {
          tracked,
          outcome: await waitOn({ tracked, recorder, activity, clock, agent, input }, wanted, deadline),
        };
      });
      const { tracked, outcome } = await Promise.race(waits).finally(() => decided.abort());
      const { id } = tracked;
      const isLate = ids.length > 1 && clock.now() >= end && outcome.running;
      const note = [isLate && 'None of them stopped in time.', outcome.note, messages.noteFor(tracked)]
        .filter(Boolean)
        .join(' ');
      await refresh(id);
      const record = agentIn(id) ?? roster.in(id)[0];
      const answer = record && ifRecorded(answerOf(record));
      const reason = record && ifRecorded(failureReasonOf(record));
      return {
        terminal: id,
        ...outcome,
        ...statusOf(record, wholeRequestOf),
        ...(answer && { answer }),
        ...(reason && { reason }),
        ...(note && { note }),
      };
    },

    questionFor: (id, input) => messages.questionFor(get(id), input),
    questionForPane: (pane, input, isSeries) => messages.questionForPane(pane, input, isSeries),
    send: (caller, id, input, isAgreed) => messages.send(caller, get(id), input, isAgreed),

    async close(id) {
      get(id).terminal.dispose();
      if (!(await until(() => !terminals.get(id), closeMs, 10, clock)))
        throw new Error(`The terminal ${id} has not closed yet.`);
    },
  };
}
