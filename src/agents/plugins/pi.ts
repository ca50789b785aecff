// Termspan's extension for Pi. It runs in Pi's process, adds the MCP server and publishes the state. The events that it
// relies on are those of version 1.10.0.
import { asObjects, asString, type JsonObject } from '../../base/json';
import type { Facts } from '../report';
import { reasonIn, textOf } from '../wording';
import { holdTurn } from './hook-process';
import { type Publish, serverCommand, statusPublisher } from './publisher';

interface Context {
  cwd: string;
  sessionManager: { getSessionId(): string; getSessionName?(): string | undefined };
  getContextUsage(): { tokens?: number | null } | undefined;
}

/** The part of Pi's extension API that is used here. Releases without MCP have no `registerMcpServer`. */
export interface Pi {
  on(event: string, handler: (event: JsonObject, context: Context) => unknown): void;
  registerMcpServer?(name: string, server: JsonObject): void;
}

function endingOf({ stopReason, errorMessage, content }: JsonObject): Facts {
  if (stopReason === 'error') return { turn: 'failed', text: reasonIn(errorMessage) };
  return stopReason === 'aborted' ? { turn: 'interrupted' } : { turn: 'finished', text: textOf(content) };
}

export function followPi(pi: Pi, publish: Publish): void {
  /** The state to publish again once a dialog has closed. */
  let turn: Facts = { turn: 'none' };
  let ending: Facts = {};
  const setTurn = (facts: Facts): void => {
    turn = facts;
    publish('turn', facts);
  };
  const publishName = (text: unknown): void => {
    if (typeof text === 'string') publish('name', { name: { text, chosen: true } });
  };
  pi.on('session_start', (_event, { cwd, sessionManager }) => {
    publish('conversation', { conversation: sessionManager.getSessionId(), cwd, turn: 'none' });
    publishName(sessionManager.getSessionName?.());
  });
  pi.on('session_info_changed', ({ name }) => publishName(name));
  pi.on('before_agent_start', ({ prompt }) => publish('prompt', { prompt: asString(prompt) }));
  pi.on('agent_start', () => setTurn({ turn: 'running' }));
  // Between turns, a dialog is one that the user has just opened.
  pi.on('ui_prompt_start', ({ title }) => {
    if (turn.turn === 'running') publish('turn', { turn: 'asking', text: asString(title) });
  });
  pi.on('ui_prompt_end', () => {
    if (turn.turn === 'running') publish('turn', turn);
  });
  pi.on('agent_end', ({ messages }, context) => {
    const last = asObjects(messages).findLast(({ role }) => role === 'assistant') ?? {};
    ending = endingOf(last);
    publish('context', { contextTokens: context.getContextUsage()?.tokens ?? undefined });
    // A release that is too old for MCP may have no agent_settled either.
    if (!pi.registerMcpServer) setTurn(ending);
  });
  // Pi may retry after agent_end, and is settled only here.
  pi.on('agent_settled', ({ aborted }) => setTurn(aborted ? { turn: 'interrupted' } : ending));
}

export async function extensionIn(folder: string, pi: Pi): Promise<void> {
  followPi(pi, statusPublisher(folder));
  const server = await serverCommand(folder);
  if (!server) return;
  pi.registerMcpServer?.('termspan', { ...server, exposure: 'direct' });
  pi.on('before_agent_start', async ({ prompt }) => {
    const content = await holdTurn(server, 'pi', asString(prompt) ?? '');
    return content ? { message: { customType: 'termspan', content, display: false } } : undefined;
  });
}
