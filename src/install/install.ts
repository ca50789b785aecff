import { existsSync } from 'node:fs';
import { cp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { knownAgents } from '../agents/known';
import { isStringList, type JsonObject, parseObject } from '../base/json';
import { readIfThere, replace, writeAtomically } from '../system/files';
import type { Home } from './home';
import { cmdLauncher, gitBashLauncher, shLauncher } from './launcher-script';

export interface Source {
  /** The extension's dist folder. */
  dist: string;
  release: string;
  runtime: string;
  runtimeFolder?: string;
}

/** A running command may still load a part of its own copy. */
const keptCopies = 3;
const keptRuntimes = 4;

/** Puts the launcher, a copy of the CLI and the agents' files in place, unless a newer release has. */
export async function install(home: Home, { dist, release, runtime, runtimeFolder }: Source): Promise<void> {
  const manifest = join(home.root, 'install.json');
  const versions = join(home.root, 'versions');
  const copy = `${release}-${(await readFile(join(dist, 'build-id'), 'utf8')).trim()}`;
  const read = (): JsonObject => parseObject(readIfThere(manifest) ?? '') ?? {};
  const joined = (own: string, earlier: unknown): string[] => [
    own,
    ...(isStringList(earlier) ? earlier : []).filter((path) => path !== own && existsSync(path)),
  ];
  // The extension folders of the editors that share the launcher. Only the last to go may remove it.
  const editors = (): string[] => joined(dirname(dirname(dist)), read().editors);
  const newerIsThere = (): boolean => {
    const found = read();
    const newer =
      Number(found.version) > 1 || (typeof found.release === 'string' && isNewer(found.release, release));
    // A newer launcher whose editors are all gone would only fail.
    const runs = !isStringList(found.runtimes) || found.runtimes.some((path) => existsSync(path));
    return newer && runs && existsSync(home.script) && existsSync(join(versions, String(found.copy)));
  };
  const cli = join(versions, copy, 'termspan.js');
  if (!newerIsThere() && !existsSync(cli)) await copyAtomically(dist, join(versions, copy));
  if (newerIsThere()) return writeAtomically(manifest, JSON.stringify({ ...read(), editors: editors() }));

  const facts = { cli, runtimes: joined(runtime, read().runtimes).slice(0, keptRuntimes), runtimeFolder };
  if (home.platform === 'win32') {
    writeAtomically(home.script, cmdLauncher(facts, home.user));
    writeAtomically(join(home.bin, 'termspan'), gitBashLauncher(facts), 0o755);
  } else {
    writeAtomically(home.script, shLauncher(facts), 0o755);
  }
  for (const agent of knownAgents) {
    const installation = home.installation(agent.id);
    for (const [name, content] of Object.entries(agent.files?.(installation) ?? {})) {
      writeAtomically(join(installation.folder, name), `${JSON.stringify(content, null, 2)}\n`);
    }
  }
  writeAtomically(
    manifest,
    JSON.stringify({ version: 1, release, copy, runtimes: facts.runtimes, editors: editors() }),
  );
  await prune(versions, copy);
}

function isNewer(a: string, b: string): boolean {
  return a.localeCompare(b, 'en', { numeric: true }) > 0;
}

async function copyAtomically(from: string, to: string): Promise<void> {
  const draft = `${to}.${process.pid}.tmp`;
  try {
    await cp(from, draft, { recursive: true, filter: (path) => !/(extension\.js|\.map)$/.test(path) });
    if (!existsSync(join(to, 'termspan.js'))) await rm(to, { recursive: true, force: true });
    replace(draft, to);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    // Another window may have won the race.
    if (!existsSync(join(to, 'termspan.js'))) throw error;
  }
}

async function prune(versions: string, current: string): Promise<void> {
  const names = (await readdir(versions)).filter((name) => name !== current && !name.endsWith('.tmp'));
  const aged = await Promise.all(
    names.map(async (name) => ({
      name,
      at: (await stat(join(versions, name)).catch(() => undefined))?.mtimeMs ?? 0,
    })),
  );
  for (const { name } of aged.sort((a, b) => b.at - a.at).slice(keptCopies - 1)) {
    // Windows cannot remove the native module while a command has it loaded. The next start tries again.
    await rm(join(versions, name), { recursive: true, force: true }).catch(() => undefined);
  }
}
