// Lists past conversations from the agents' own files, beside those that Termspan has stored. It only reads.
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Adapter } from '../agents/adapter';
import { runAgentCommand } from '../agents/own-commands';
import type { Excerpt, Past, PastCommand, PastFiles } from '../agents/past';
import { builtInAgents } from '../agents/registry';
import { isConversationId } from '../agents/report';
import type { Account } from '../agents/subject';
import { messageOf } from '../base/errors';
import type { Log } from '../base/log';
import { plainLine, shorten } from '../base/text';
import { exists, readBytes, withFile } from '../system/files';
import { failureOf } from '../system/run';
import type { Conversation } from './conversations';
import { readRange } from './files';
import type { TitledBy } from './record';

export type PastConversation = Conversation & { branch?: string };

export interface Search {
  /** The home folder and the environment that a new terminal would have. */
  account: Account;
  /** The agents to launch with, the user's own among them. */
  agents: Adapter[];
  stored: Conversation[];
  /** Conversations in these folders are read first, where a file's path gives that away. */
  folders: string[];
  log: Log;
  signal: AbortSignal;
}

/** One agent under one account. */
interface Source extends Pick<Conversation, 'kind' | 'launchedAs' | 'env'> {
  program: string;
  past: PastFiles | PastCommand;
  root: string;
}

interface Found {
  source: Source & { past: PastFiles };
  path: string;
  at: number;
}

export const maxConversations = 2_000;
/** This much of each end of a file is read. */
const endBytes = 64 * 1024;
const maxSharedBytes = 4 * 2 ** 20;
/** Few files are asked for at once, so that the window's other work gets its turn at the disk. */
const batchSize = 16;
const statBatchSize = 256;
const maxTitleChars = 100;
const maxLogged = 20;

export const idOf = ({ kind, id }: Pick<Conversation, 'kind' | 'id'>): string => `${kind} ${id}`;

/** Passes conversations to `found` in batches, as they are read. An entry that comes again replaces the earlier one. */
export async function findConversations(
  search: Search,
  found: (more: PastConversation[]) => void,
): Promise<void> {
  const stored = new Map(search.stored.map((one) => [idOf(one), one]));
  let logged = 0;
  const skip = (what: string, error: unknown): undefined => {
    if (logged++ < maxLogged) search.log.warn(`Resume skips ${what}: ${messageOf(error)}.`);
    return undefined;
  };
  const entryOf = ({ kind, launchedAs, env }: Source, past: Past | undefined, at = 0): PastConversation[] => {
    if (!past || !isConversationId(past.id)) return [];
    const { id, cwd, branch, isChosen } = past;
    const known = stored.get(idOf({ kind, id }));
    const title = shorten(plainLine(past.title ?? ''), maxTitleChars);
    const usesAgentsTitle = title && (isChosen || !known) && known?.titledBy !== 'user';
    const titledBy: TitledBy = isChosen ? 'user' : 'prompt';
    const named = usesAgentsTitle ? { title, titledBy } : known;
    return named ? [{ kind, id, cwd, launchedAs, ...known, ...named, env, branch, at: past.at ?? at }] : [];
  };
  const sources = sourcesOf(search);
  const fromFiles = async (): Promise<void> => {
    const files = await newestFiles(sources, search);
    const shared = sharedReader();
    for (let next = 0; next < files.length && !search.signal.aborted; next += batchSize) {
      const batch = files.slice(next, next + batchSize).map(async ({ source, path, at }) => {
        const read = async (): Promise<Past | undefined> =>
          source.past.read({ path, shared, ...(await endsOf(path)) }, source.root);
        return entryOf(source, await read().catch((error: unknown) => skip(path, error)), at);
      });
      found((await Promise.all(batch)).flat());
    }
  };
  const fromCommand = async (source: Source): Promise<void> => {
    const { past, root, env } = source;
    if (!('args' in past) || !(await exists(root))) return;
    try {
      const ran = await runAgentCommand(source, past.args(maxConversations), {
        ...search.account.env,
        ...env,
      });
      const failure = failureOf(ran);
      if (failure) throw new Error(failure);
      found(past.parse(ran.stdout).flatMap((one) => entryOf(source, one)));
    } catch (error) {
      skip(root, error);
    }
  };
  found(search.stored);
  await Promise.all([fromFiles(), ...sources.map(fromCommand)]);
}

/** Each agent's usual folder, and every other that one of the user's agents or a stored conversation names. */
function sourcesOf({ account, agents, stored }: Search): Source[] {
  return builtInAgents.flatMap(({ id: kind, past, observe, ...builtIn }) => {
    if (!past) return [];
    const { program, launch } = agents.find(({ id }) => id === kind) ?? builtIn;
    const accounts: Pick<Source, 'env' | 'launchedAs'>[] = [
      { env: launch.env },
      ...agents
        .filter(({ id }) => id !== kind)
        .map(({ id, launch }) => ({ env: launch.env, launchedAs: id })),
      ...stored.filter((one) => one.kind === kind).map(({ env }) => ({ env })),
    ];
    const byRoot = new Map<string, Source>();
    for (const { env: all = {}, launchedAs } of accounts) {
      const chosen = Object.entries(all).filter(([name]) => observe?.variables?.includes(name));
      const env = chosen.length > 0 ? Object.fromEntries(chosen) : undefined;
      const root = past.root({ home: account.home, env: { ...account.env, ...env } });
      // An agent that sets none of this kind's variables has nothing to do with the folder, and must not resume from it.
      const source = { kind, launchedAs: env ? launchedAs : undefined, env, program, past, root };
      if (!byRoot.has(root)) byRoot.set(root, source);
    }
    return [...byRoot.values()];
  });
}

async function newestFiles(sources: Source[], { folders, signal }: Search): Promise<Found[]> {
  const files: Found[] = [];
  for (const { past, ...rest } of sources) {
    if (!('levels' in past)) continue;
    const source = { ...rest, past };
    const paths = await pathsUnder(source.root, past.levels);
    for (let next = 0; next < paths.length && !signal.aborted; next += statBatchSize) {
      const batch = paths.slice(next, next + statBatchSize).map(async (path) => {
        const stats = await stat(path).catch(() => undefined);
        if (stats?.size) files.push({ source, path, at: Math.floor(stats.mtimeMs) });
      });
      await Promise.all(batch);
    }
  }
  const newest = files.sort((a, b) => b.at - a.at).slice(0, maxConversations);
  // Most agents name a project's folder after its path, with a dash for anything but a letter or a digit.
  const dashed = (path: string): string => path.replace(/[^a-z\d]/gi, '-');
  const names = folders.map(dashed);
  const isNear = ({ path, source }: Found): boolean => {
    const below = dashed(path.slice(source.root.length));
    return names.some((name) => below.includes(name));
  };
  return [...newest.filter(isNear), ...newest.filter((file) => !isNear(file))];
}

async function pathsUnder(folder: string, [level, ...below]: RegExp[]): Promise<string[]> {
  if (!level) return [folder];
  const names = (await readdir(folder).catch(() => [])).filter((name) => level.test(name));
  if (below.length === 0) return names.map((name) => join(folder, name));
  return (await Promise.all(names.map((name) => pathsUnder(join(folder, name), below)))).flat();
}

function endsOf(path: string): Promise<Pick<Excerpt, 'head' | 'tail'>> {
  return withFile(path, async (file, size) => {
    const isShort = size <= 2 * endBytes;
    const head = await readRange(file, 0, isShort ? size : endBytes);
    return { head, tail: isShort ? head : await readRange(file, size - endBytes, endBytes) };
  });
}

function sharedReader(): Excerpt['shared'] {
  const parsed = new Map<string, Promise<unknown>>();
  return <T>(path: string, parse: (text: string) => T) => {
    const read = async (): Promise<T> =>
      parse(String((await readBytes(path, maxSharedBytes).catch(() => '')) ?? ''));
    if (!parsed.has(path)) parsed.set(path, read());
    // The cast is safe because an adapter always parses a given path in the same way.
    return parsed.get(path) as Promise<T>;
  };
}
