import type { Socket } from 'node:net';
import { isWindows } from '../system/platform';
import { isRunning } from '../system/processes/running';
import { catalog, type WindowServices } from '../tools/catalog';
import { Dispatcher } from '../tools/dispatcher';
import { type Policy, type Selection, toolsets, type ToolSummary } from '../tools/ports/policy';
import { tmuxServices, type TmuxSetup, whyNoTmux } from '../tools/tmux/define';
import type { Narrowing } from '../wire/handshake';
import { identityError, instructions } from '../wire/protocol';
import { runsFolder } from '../wire/runtime-folder';
import { CallScheduler } from './call-scheduler';
import type { Connection } from './connection';
import type { Host } from './host';
import { NotMine, serveMcp } from './mcp-server';
import { TmuxWatch } from './tmux-watch';
import { LineTransport } from './transport';
import type { WindowTmux } from './window-tmux';

/** The MCP side of a window. It holds the SDK and the catalog, so it loads at the first connection. */
export class WindowServer {
  readonly tools: ToolSummary[] = catalog;
  private readonly dispatcher: Dispatcher<WindowServices>;
  private readonly services: WindowServices;
  private readonly scheduler = new CallScheduler();
  private readonly tmuxWatch: TmuxWatch;
  private readonly served = new Set<{ listsChanged(): void }>();

  constructor(
    private readonly host: Host,
    { runner, program, client }: WindowTmux,
  ) {
    const setup: TmuxSetup = {
      runner,
      program,
      client,
      processes: host.processes,
      suppressHistory: true,
      waitMaxSeconds: 30,
      runsFolder: runsFolder(),
      questionForPane: (...args) => host.terminalAccess.questionForPane(...args),
      callUser: (caller, message) => host.editor.notify(caller, message, 'warning'),
    };
    this.services = { editor: host.editor, terminals: host.terminalAccess, ...tmuxServices(setup) };
    this.dispatcher = new Dispatcher(catalog, this.services);
    this.tmuxWatch = new TmuxWatch(host.pace);
  }

  serve(socket: Socket, connection: Connection): void {
    const { host, scheduler, tmuxWatch } = this;
    const { pid, greeting } = connection;
    const isLean = greeting.lean && !connection.isInTmux && !isWindows;
    const isOnDemand = (): boolean => host.tmux().list !== 'always' && !whyNoTmux(this.services);
    const transport = new LineTransport(socket, socket, {
      strict: true,
      peerIsAlive: () => isRunning(pid),
      turn: () => scheduler.take(),
    });
    const served = serveMcp(transport, {
      dispatcher: this.dispatcher,
      instructions,
      policy: () => narrowed(host.policy(), greeting.narrow),
      hasTmux: () => !whyNoTmux(this.services),
      hidesTmux: isLean ? async () => isOnDemand() && !(await tmuxWatch.isRunning()) : undefined,
      confirm: (question, { context }) => host.confirm(question, context.mcpReq.signal),
      voided: host.voided,
      listed: () => {
        if (connection.lastCaller) void host.seen(connection.lastCaller, 'listed');
      },
      log: (line) => host.log.debug(`Process ${pid} called ${line}`),
      async identify(name, { needsTerminal, anyWindow }, conversation) {
        const { caller, claim } = await connection.identify(name, anyWindow, conversation);
        if (!claim && !greeting.attach) throw new NotMine(identityError);
        if (needsTerminal && !caller.terminal) throw new Error(identityError);
        return caller;
      },
    });
    this.served.add(served);
    const tmuxChanged = (): void => {
      if (isOnDemand()) served.listsChanged();
    };
    const stopWatching = isLean ? tmuxWatch.listen(tmuxChanged) : undefined;
    void transport.closed.then(() => {
      this.served.delete(served);
      stopWatching?.();
    });
  }

  dispose(): void {
    this.services.tmux.matcher.dispose();
  }

  listsChanged(): void {
    for (const served of this.served) served.listsChanged();
  }
}

/** The policy, further limited by the options that this connection's "termspan mcp" was given. */
function narrowed(policy: Policy, narrow?: Narrowing): Policy {
  if (!narrow) return policy;
  const selection: Selection = {
    toolsets: narrow.toolsets ?? [...toolsets],
    include: narrow.include ?? [],
    exclude: narrow.exclude ?? [],
    source: 'the options of "termspan mcp"',
    fixToolset: "The user can add it to --toolsets or TERMSPAN_TOOLSETS in this agent's configuration.",
    fixTool:
      "The user can take it out of --exclude-tools or TERMSPAN_EXCLUDE_TOOLS in this agent's configuration.",
  };
  return { ...policy, selections: [...policy.selections, selection] };
}
