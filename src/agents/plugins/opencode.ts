// Termspan's plugin for OpenCode. It runs in OpenCode's process, adds the MCP server and publishes the state. The
// events that it relies on are those of version 1.19.5.
import { asNumber, asObject, asObjects, asString, type JsonObject } from '../../base/json';
import type { Facts } from '../report';
import { requestFor, textOf } from '../wording';
import { holdTurn, hookOf } from './hook-process';
import { AnswerRelay } from './opencode-answers';
import { type Publish, serverCommand, statusPublisher } from './publisher';

/** Follows OpenCode's events. A session with a parent is a subagent's, of which only the requests count. */
export class SessionFollower {
  private session?: string;
  private readonly subagents = new Set<unknown>();
  private readonly requests = new Map<unknown, string>();
  private isBusy = false;
  private message?: unknown;
  private answer = '';
  /** How the turn ends, if OpenCode goes idle now. */
  private ending: { turn: 'finished' | 'failed' | 'interrupted'; text?: string } = { turn: 'finished' };

  /** The state to publish while no request is open. A request may come from a session that the user has left. */
  private turn: Facts = { turn: 'none' };

  constructor(private readonly publish: Publish) {}

  /** Notes a prompt, and gives the text that the user typed. Gives nothing for a subagent's prompt. */
  prompted(session: unknown, parts: unknown): string | undefined {
    if (this.subagents.has(session)) return undefined;
    if (session !== this.session) {
      this.session = asString(session);
      this.isBusy = false;
      this.publish('conversation', { conversation: this.session });
    }
    const prompt = textOf(asObjects(parts).filter(({ synthetic }) => !synthetic));
    this.turn = { turn: 'running' };
    this.publish('prompt', { prompt, turn: 'running' });
    return prompt;
  }

  take(type: unknown, event: JsonObject): void {
    const info = asObject(event.info);
    if (type === 'session.created' && info.parentID) this.subagents.add(info.id);
    else if (/^(permission|question)\./.test(String(type))) this.takeRequest(String(type), event);
    else if (event.sessionID === this.session) this.takeOwn(type, event, info);
  }

  private takeRequest(type: string, event: JsonObject): void {
    if (type.endsWith('.asked')) {
      const input = { path: [event.patterns].flat().join(' '), ...asObject(event.metadata), ...event };
      this.requests.set(event.id, requestFor(event.permission, input));
    } else if (!this.requests.delete(event.requestID)) return;
    if (event.reply === 'reject' || type.endsWith('.rejected')) this.ending = { turn: 'interrupted' };
    this.publishTurn(this.turn);
  }

  private takeOwn(type: unknown, event: JsonObject, info: JsonObject): void {
    const part = asObject(event.part);
    if (type === 'session.status') this.takeStatus(asObject(event.status).type === 'idle');
    if (type === 'session.error') this.takeError(asObject(event.error));
    if (type === 'message.updated' && info.role === 'assistant') this.takeMessage(info);
    if (type === 'message.part.updated' && part.type === 'text' && part.messageID === this.message)
      this.answer = asString(part.text) ?? '';
    // Until the model has named a session, its title is "New session" and the time.
    if (
      type === 'session.updated' &&
      typeof info.title === 'string' &&
      !info.title.startsWith('New session - ')
    )
      this.publish('name', { name: { text: info.title, chosen: false }, cwd: asString(info.directory) });
  }

  private takeStatus(isIdle: boolean): void {
    if (isIdle) {
      this.requests.clear();
      // After an error, idle comes twice.
      if (this.isBusy) this.publishTurn({ text: this.answer, ...this.ending });
    } else {
      this.ending = { turn: 'finished' };
      if (!this.isBusy) this.publishTurn({ turn: 'running' });
    }
    this.isBusy = !isIdle;
  }

  private takeError({ name, data }: JsonObject): void {
    const text = asString(asObject(data).message ?? name);
    this.ending = name === 'MessageAbortedError' ? { turn: 'interrupted' } : { turn: 'failed', text };
    // An unknown model, for one, fails before the session is ever busy.
    if (!this.isBusy) this.publishTurn(this.ending);
  }

  private takeMessage({ id, tokens }: JsonObject): void {
    if (id !== this.message) this.answer = '';
    this.message = id;
    const contextTokens = asNumber(asObject(tokens).total);
    if (contextTokens) this.publish('context', { contextTokens });
  }

  private publishTurn(turn: Facts): void {
    this.turn = turn;
    const [text] = this.requests.values();
    this.publish('turn', text ? { turn: 'asking', text } : turn);
  }
}

/** What OpenCode gives a plugin. The client of 1.19 has no method for questions, so its transport is used. */
export interface PluginHost {
  client?: { _client?: { post(options: JsonObject): unknown } };
}

/** The hooks that OpenCode calls. A server of the user's that is called termspan stays as it is. */
export async function pluginIn(folder: string, host?: PluginHost): Promise<JsonObject> {
  const publish = statusPublisher(folder);
  const follower = new SessionFollower(publish);
  const server = await serverCommand(folder);
  const api = host?.client?._client;
  const relay =
    server &&
    api &&
    new AnswerRelay(hookOf(server, 'opencode', '--wait'), (url, body) =>
      api.post({ url, body, headers: { 'Content-Type': 'application/json' } }),
    );
  publish('turn', { turn: 'none' });
  return {
    async config(config: JsonObject) {
      if (!server) return;
      const termspan = { type: 'local', command: [server.command, ...server.args] };
      config.mcp = { termspan, ...asObject(config.mcp) };
    },
    async 'chat.message'({ sessionID }: JsonObject, { parts, message }: JsonObject) {
      const prompt = follower.prompted(sessionID, parts);
      const text = server && prompt !== undefined && (await holdTurn(server, 'opencode', prompt));
      if (!text || !Array.isArray(parts)) return;
      // OpenCode orders parts by their ids. A synthetic part reaches the model, and is not shown on the screen.
      const id = `${String(asObject(parts.at(-1)).id)}0`;
      parts.push({ id, sessionID, messageID: asObject(message).id, type: 'text', text, synthetic: true });
    },
    async event({ event }: JsonObject) {
      const { type, properties } = asObject(event);
      follower.take(type, asObject(properties));
      relay?.take(type, asObject(properties));
    },
  };
}
