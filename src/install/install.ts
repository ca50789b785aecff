import { chmod, readdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { pluginName } from '../agents/plugins/installed';
import { builtInAgents } from '../agents/registry';
import { codeOf } from '../base/errors';
import { exists, writeAtomically } from '../system/files';
import { laterFormat } from '../system/json-file';
import type { Home } from './home';
import { cmdLauncher, gitBashLauncher, shLauncher } from './launcher-script';
import { isNewer, isIntact, type Manifest, manifestFile } from './manifest';

/** The running extension, from which the launcher is installed. */
export interface ReleaseSource {
  /** The extension's dist folder. */
  dist: string;
  release: string;
  /** The editor's own program, which runs the CLI as Node would. */
  runtime: string;
  runtimeFolder?: string;
}

interface InstalledFile {
  path: string;
  content: string | Buffer;
  mode?: number;
}

/** Earlier copies of the CLI are kept, because a command that is still running may yet load a part of its own copy. */
const keptCopies = 3;
const keptRuntimes = 4;
/** The extension's own bundles and their code cache, source maps, and the agents' plugins. */
const notForTheCommand = /^(load-)?extension\.|\.(map|mjs)$/;

/** Puts the launcher, a copy of the CLI and the agents' files in place, unless a newer release has. */
export async function install(home: Home, source: ReleaseSource): Promise<void> {
  try {
    await manifestFile(home).update(async (found) => {
      const editors = await ownThenExisting(dirname(dirname(source.dist)), found.editors);
      if (isNewer(found.release, source.release) && (await isIntact(home, found)))
        return { ...found, editors };
      return writeRelease(home, source, { ...found, editors });
    });
  } catch (error) {
    if (codeOf(error) !== laterFormat || !(await exists(home.script))) throw error;
  }
}

async function writeRelease(home: Home, source: ReleaseSource, found: Manifest): Promise<Manifest> {
  const { dist, release, runtime, runtimeFolder } = source;
  const versions = join(home.root, 'versions');
  const copy = `${release}-${(await readFile(join(dist, 'build-id'), 'utf8')).trim()}`;
  const runtimes = (await ownThenExisting(runtime, found.runtimes)).slice(0, keptRuntimes);
  const facts = { cli: join(versions, copy, 'termspan.js'), runtimes, runtimeFolder };
  const launchers: InstalledFile[] =
    home.platform === 'win32'
      ? [
          { path: home.script, content: cmdLauncher(facts, home.user) },
          { path: join(home.bin, 'termspan'), content: gitBashLauncher(facts), mode: 0o755 },
        ]
      : [{ path: home.script, content: shLauncher(facts), mode: 0o755 }];
  // Each group is written completely before the next one, which refers to it.
  const groups: InstalledFile[][] = [
    await copyOf(dist, join(versions, copy)),
    launchers,
    await agentFiles(home, dist),
  ];
  for (const group of groups)
    await Promise.all(group.map(({ path, content, mode }) => writeAtomically(path, content, mode)));
  // A launcher that had the right content was left alone, and may have lost its mode.
  for (const { path, mode } of launchers) if (mode) await chmod(path, mode);
  await prune(versions, copy);
  const sizes = Object.fromEntries(
    groups.flat().map(({ path, content }) => [relative(home.root, path), Buffer.byteLength(content)]),
  );
  return { release, copy, runtimes, editors: found.editors, sizes };
}

/** `own`, followed by those of the earlier paths that still exist. */
async function ownThenExisting(own: string, earlier: string[]): Promise<string[]> {
  const there = await Promise.all(earlier.map(exists));
  return [own, ...earlier.filter((path, at) => path !== own && there[at])];
}

async function copyOf(dist: string, folder: string): Promise<InstalledFile[]> {
  const entries = await readdir(dist, { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => !entry.isDirectory() && !notForTheCommand.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  return Promise.all(
    files.map(async (file) => ({ path: join(folder, relative(dist, file)), content: await readFile(file) })),
  );
}

async function agentFiles(home: Home, dist: string): Promise<InstalledFile[]> {
  const installed: InstalledFile[] = [];
  for (const { id, connect } of builtInAgents) {
    const installation = home.installation(id);
    const { folder } = installation;
    for (const [name, content] of Object.entries(connect?.files?.(installation) ?? {}))
      installed.push({ path: join(folder, name), content: `${JSON.stringify(content, null, 2)}\n` });
    if (connect?.plugin)
      installed.push({ path: join(folder, pluginName), content: await readFile(join(dist, connect.plugin)) });
  }
  return installed;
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
