import { agentUnder } from '../agents/processes';
import type { Registry } from '../agents/registry';
import { type Disposable, disposeAll } from '../base/events';
import { type Output, takeOutput } from '../roster/intake';
import type { AgentRecord } from '../roster/record';
import type { Roster } from '../roster/roster';
import { foregroundOf } from '../system/processes/foreground';
import type { Recorder } from '../terminals/recording/recorder';
import type { Terminals, Tracked } from '../terminals/terminals';
import type { Titles } from '../terminals/titles/titles';
import type { PaneScanner } from './pane-scanner';

export interface FinderParts {
  terminals: Terminals;
  roster: Roster;
  registry(): Registry;
  recorder: Pick<Recorder, 'onDidSeeReports' | 'of'>;
  titles: Pick<Titles, 'onDidSeeTitle' | 'wrote'>;
  panes: Pick<PaneScanner, 'follow'>;
}

/** The pauses between looks at a new command. A wrapper such as npx can take seconds to start its agent. */
const searchPausesMs = [150, 250, 500, 1_000, 2_000, 4_000, 8_000];
/** The least time between the looks that output causes. A program that is no agent can write titles without pause. */
const lookAgainMs = 1_000;

/**
 * Finds the agent in each terminal's foreground and gives it a record in the roster, whether or not it ever connects.
 * It also passes the agent's titles and state sequences on to the roster.
 */
export class AgentFinder implements Disposable {
  private readonly searches = new Map<Tracked, Disposable>();
  private readonly lookedAt = new WeakMap<Tracked, number>();
  /** A queue for each terminal, which keeps its output in order while its agent is still being looked for. */
  private readonly queues = new WeakMap<Tracked, Promise<void>>();
  private readonly subscriptions: Disposable[];

  constructor(private readonly parts: FinderParts) {
    const { terminals, roster, recorder, titles } = parts;
    const { host } = terminals;
    this.subscriptions = [
      terminals.onDidAdd(async (tracked) => {
        if (tracked.restored) await roster.restore(tracked.id).catch(() => undefined);
        this.search(tracked);
      }),
      terminals.onDidRemove((tracked) => {
        this.stopSearch(tracked);
        roster.release(tracked.id, host.isClosedByShutdown(tracked.terminal));
      }),
      host.onDidStartCommand(({ terminal }) => this.search(terminals.of(terminal))),
      host.onDidEndCommand(({ terminal }) => this.commandEnded(terminals.of(terminal))),
      recorder.onDidSeeReports(({ tracked, reports }) => {
        const theirs = reports.filter(
          (report) => !('title' in report && titles.wrote(tracked, report.title)),
        );
        if (theirs.length > 0) this.take(tracked, theirs);
      }),
      titles.onDidSeeTitle(({ tracked, title }) => {
        if (!recorder.of(tracked).current?.running) this.take(tracked, [{ title }]);
      }),
    ];
  }

  dispose(): void {
    disposeAll([...this.searches.values(), ...this.subscriptions]);
    this.searches.clear();
  }

  private search(tracked: Tracked | undefined, pauses = searchPausesMs): void {
    if (!tracked) return;
    this.stopSearch(tracked);
    const [pause, ...rest] = pauses;
    if (pause === undefined) return;
    const look = async (): Promise<void> => {
      const isFound = await this.look(tracked);
      if (this.searches.get(tracked) === search) this.search(tracked, isFound ? [] : rest);
    };
    const search = this.parts.terminals.clock.after(pause, () => {
      void look();
    });
    this.searches.set(tracked, search);
  }

  private stopSearch(tracked: Tracked): void {
    this.searches.get(tracked)?.dispose();
    this.searches.delete(tracked);
  }

  private commandEnded(tracked: Tracked | undefined): void {
    if (!tracked) return;
    const { roster } = this.parts;
    this.stopSearch(tracked);
    for (const { key, kind, agent } of roster.in(tracked.id)) {
      // This agent was launched, but its command ended before its process was ever seen.
      if (kind && !agent) roster.dispatch(key, { type: 'exited' });
      else void roster.checkProcess(key);
    }
  }

  private take(tracked: Tracked, output: Output[]): void {
    const { roster, terminals } = this.parts;
    const at = terminals.clock.now();
    const pass = async (): Promise<void> => {
      if (!this.agentOf(tracked) && at - (this.lookedAt.get(tracked) ?? -Infinity) >= lookAgainMs) {
        this.lookedAt.set(tracked, at);
        await this.look(tracked);
      }
      const record = roster.get(tracked.id);
      if (record?.kind) takeOutput(roster, record.key, output, at);
    };
    this.queues.set(tracked, (this.queues.get(tracked) ?? Promise.resolve()).then(pass));
  }

  private agentOf({ id }: Tracked): AgentRecord | undefined {
    const record = this.parts.roster.get(id);
    return record?.kind && record.agent && record.phase !== 'exited' ? record : undefined;
  }

  /** Looks once for an agent or a tmux client. True if there is nothing more to look for. It never rejects. */
  private async look(tracked: Tracked): Promise<boolean> {
    const { terminals, roster, panes } = this.parts;
    const { processes } = terminals;
    const registry = this.parts.registry();
    try {
      const { process: leader } = await foregroundOf(processes, tracked.pid);
      if (!leader) return false;
      const { agent, tmuxClient } = await agentUnder(leader, processes, registry.agents);
      if (tmuxClient) await panes.follow(tmuxClient);
      if (!agent) return tmuxClient !== undefined;
      const cwd = await processes.cwd(agent.process.pid);
      const record = await roster.enter({ name: 'An agent', terminal: tracked.id, cwd, agent });
      if (record?.phase === 'suspended') await roster.checkProcess(record.key);
      // A user-defined agent may be a script that has yet to start a built-in one, so the search goes on.
      return registry.get(agent.kind)?.recognise.words === undefined;
    } catch {
      return false;
    }
  }
}
