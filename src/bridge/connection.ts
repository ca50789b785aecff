import { knownAgents } from '../agents/known';
import type { Caller } from '../tools/ports/caller';
import type { Greeting, Welcome } from '../wire/handshake';
import type { Host } from './host';
import { locate } from './identity';
import { agentIn, type Lineage } from './lineage';

/** An admitted process. Its ancestors stay the same, but which terminal they are in is asked each time. */
export class Connection {
  constructor(
    readonly pid: number,
    readonly greeting: Greeting,
    private readonly lineage: Lineage,
    private readonly host: Host,
  ) {}

  async locate(name?: string): Promise<Welcome & { caller: Caller }> {
    const { claim, standby, terminal, pane, chain } = await locate(this.lineage, this.host);
    const agent = agentIn(chain, this.greeting.purpose === 'mcp');
    const caller = {
      id: agent ? `${agent.process.pid}-${agent.process.start}` : (terminal ?? 'outside'),
      name:
        name ?? knownAgents.find(({ id }) => id === agent?.kind)?.title ?? (agent ? 'An agent' : 'A script'),
      cwd: this.greeting.cwd ?? (await this.host.processes.cwd(this.pid)),
      terminal,
      pane,
      agent,
    };
    return { claim, standby, caller };
  }

  /** Locates the caller of a tool. */
  async identify(name: string): Promise<Welcome & { caller: Caller }> {
    const found = await this.locate(name);
    this.host.seen(found.caller, 'called');
    return found;
  }
}
