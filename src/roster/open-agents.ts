import { join } from 'node:path';
import { isConversationId } from '../agents/report';
import { type Disposable, disposeAll } from '../base/events';
import type { Clock } from '../base/clock';
import { isObject, isSameData } from '../base/json';
import { JsonFile } from '../system/json-file';
import { isSameProcess, livenessOf, type ProcessRef, type ProcessTable } from '../system/processes/table';
import { instanceOf } from './card';
import { isModelName, type LaunchFacts } from './launch-facts';
import type { AgentRecord, TitledBy } from './record';
import type { Roster } from './roster';
import { isStranded } from './stranded';

/** What it takes to open an agent again. It holds no prompt. */
export interface OpenAgent extends LaunchFacts {
  agent: ProcessRef;
  /** The workspace of the agent's window. After a restart, that workspace offers to reopen the agent. */
  workspace: string;
  name: string;
  kind: string;
  launchedAs?: string;
  conversation?: string;
  title?: string;
  titledBy?: TitledBy;
  cwd?: string;
  at: number;
  /** The user has already been offered to reopen this agent. */
  isOffered?: boolean;
}

export interface OpenAgentsParts {
  root: string;
  roster: Roster;
  processes: ProcessTable;
  clock: Clock;
  workspace(): string;
  failed: (error: unknown) => void;
}

/**
 * An agent that has ended stays in the file for this long, because an editor that quits or is killed may end its
 * terminals first.
 */
export const endedWithMs = 3_000;
const maxKept = 200;
const keptMs = 30 * 24 * 60 * 60_000;

export function openAgentsFile(root: string): JsonFile<{ agents: unknown[] }> {
  return new JsonFile<{ agents: unknown[] }>(join(root, 'open-agents.json'), {
    version: 1,
    empty: { agents: [] },
    dispensable: true,
    parse: (data) => (Array.isArray(data.agents) ? { ...data, agents: data.agents } : undefined),
  });
}

/**
 * The agents that are open, in a file that all windows share and that outlasts a restart of the machine. An agent
 * that ends while its window lives is taken out. So one that is still there when its process has gone has ended
 * with the editor.
 */
export class OpenAgents implements Disposable {
  private readonly file: JsonFile<{ agents: unknown[] }>;
  /** What this window last wrote, by process. */
  private readonly saved = new Map<string | undefined, Omit<OpenAgent, 'at'>>();
  private readonly subscriptions: Disposable[];
  private readonly removals = new Set<Disposable>();
  private writing = Promise.resolve();

  constructor(private readonly parts: OpenAgentsParts) {
    const { roster, root } = parts;
    this.file = openAgentsFile(root);
    this.subscriptions = [
      roster.onDidChange((terminal) => {
        for (const record of roster.in(terminal)) this.keep(record);
      }),
      roster.onDidEnd((record) => this.forgetSoon(record)),
    ];
  }

  /** The agents that ended with the editor, in any workspace, oldest first. Rejects if the file cannot be read. */
  async ended(): Promise<OpenAgent[]> {
    const { processes, clock } = this.parts;
    await this.writing;
    const all = (await this.file.read()).agents
      .filter(isOpenAgent)
      .filter(({ at }) => clock.now() - at < keptMs);
    const isGone = await Promise.all(
      all.map(
        async (one) => (await livenessOf(processes, one.agent)) === 'gone' || isStranded(processes, one),
      ),
    );
    // An agent that this window has seen end is about to be taken out of the file.
    const isOwn = ({ agent }: OpenAgent): boolean =>
      [...this.saved.values()].some((one) => isSameProcess(one.agent, agent));
    return all.filter((one, at) => isGone[at] && !isOwn(one));
  }

  /**
   * Removes these agents from the file, and gives those that were still in it. So two windows never both reopen one.
   */
  async take(wanted: Pick<OpenAgent, 'agent'>[]): Promise<OpenAgent[]> {
    let taken: OpenAgent[] = [];
    await this.update((agents) => {
      taken = agents.filter((one) => isAmong(one, wanted));
      return agents.filter((one) => !isAmong(one, wanted));
    });
    return taken;
  }

  /** Undoes `take` for an agent that could not be reopened. */
  putBack(agent: OpenAgent): Promise<void> {
    return this.update((agents) => [...agents, agent]);
  }

  /** Marks these agents as offered, and gives those that no window had offered before. */
  async markOffered(offered: OpenAgent[]): Promise<OpenAgent[]> {
    let fresh: OpenAgent[] = [];
    await this.update((agents) => {
      fresh = agents.filter((one) => isAmong(one, offered)).filter(({ isOffered }) => !isOffered);
      return agents.map((one) => (isAmong(one, offered) ? { ...one, isOffered: true } : one));
    });
    return fresh;
  }

  /** Settles once every change so far has been written, or has failed. */
  flush(): Promise<void> {
    return this.writing;
  }

  dispose(): void {
    disposeAll([...this.subscriptions, ...this.removals]);
  }

  private keep(record: AgentRecord): void {
    const { agent, kind, launchedAs, name, title, titledBy, phase, launch } = record;
    if (!agent || !kind || !launch || phase === 'exited') return;
    const { id, folder } = record.conversation ?? {};
    const entry = {
      agent,
      name,
      kind,
      launchedAs,
      title,
      titledBy,
      ...launch,
      workspace: this.parts.workspace(),
      conversation: hasHistory(record) ? id : undefined,
      cwd: folder ?? record.cwd,
      model: modelOf(record),
    };
    const instance = instanceOf(record);
    if (isSameData(this.saved.get(instance), entry)) return;
    this.saved.set(instance, entry);
    const stored = { ...entry, at: this.parts.clock.now() };
    // An earlier run of the same conversation needs no reopening now.
    const isReplaced = (one: unknown): boolean =>
      isOpenAgent(one) &&
      one.kind === kind &&
      one.conversation !== undefined &&
      one.conversation === entry.conversation;
    this.update((agents) => {
      const at = agents.findIndex((one) => isAmong(one, [entry]));
      const next = at === -1 ? [...agents, stored] : agents.with(at, stored);
      return next.filter((one) => one === stored || !isReplaced(one)).slice(-maxKept);
    }).catch((error: unknown) => {
      // The record's next change tries again.
      this.saved.delete(instance);
      this.parts.failed(error);
    });
  }

  private forgetSoon(record: AgentRecord): void {
    const { agent, kind } = record;
    if (!agent || !kind) return;
    const removal = this.parts.clock.after(endedWithMs, () => {
      this.removals.delete(removal);
      this.saved.delete(instanceOf(record));
      this.take([{ agent }]).catch(this.parts.failed);
    });
    this.removals.add(removal);
  }

  private update(change: (agents: unknown[]) => unknown[]): Promise<void> {
    const written = this.file.update((stored) => {
      const agents = change(stored.agents);
      return isSameData(agents, stored.agents) ? stored : { ...stored, agents };
    });
    this.writing = written.catch(() => undefined);
    return written;
  }
}

/** An agent has an id for its conversation from the start, but can resume it only once it has had a prompt. */
function hasHistory({ toldAt, contextTokens, conversation }: AgentRecord): boolean {
  return Boolean(toldAt.prompt ?? contextTokens ?? conversation?.isResumed);
}

/**
 * The model's name on the command line may be an alias that says more than the name that the agent reports. So it is
 * used until the user changes the model.
 */
function modelOf({ launch, model }: AgentRecord): string | undefined {
  const name = model && model.last !== model.first ? model.last : (launch?.model ?? model?.last);
  return isModelName(name) ? name : undefined;
}

function isAmong(value: unknown, agents: Pick<OpenAgent, 'agent'>[]): value is OpenAgent {
  return isOpenAgent(value) && agents.some(({ agent }) => isSameProcess(agent, value.agent));
}

/** An entry that is not understood is kept, since a later release may have made it. */
function isOpenAgent(value: unknown): value is OpenAgent {
  if (!isObject(value)) return false;
  const { agent, ptyHost = agent, workspace, name, kind, conversation, model } = value;
  return (
    [agent, ptyHost].every((one) => isObject(one) && typeof one.pid === 'number') &&
    [workspace, name, kind].every((field) => typeof field === 'string') &&
    (conversation === undefined || isConversationId(conversation)) &&
    (model === undefined || isModelName(model))
  );
}
