import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../src/wire/spawning';
import { cache } from './places';

function succeeds([program = '', ...args]: string[], cwd?: string): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  const shell = process.platform === 'win32';
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env,
    shell,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) console.error(`${stdout ?? ''}${stderr ?? ''}`.slice(-2_000));
  return status === 0;
}

export function findChromium(): string | undefined {
  const macOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
  return ['chromium', 'chromium-browser', 'google-chrome', macOS]
    .map((name) => findProgram(name))
    .find(Boolean);
}

/** Installs the programs that are missing, where that needs no password. Otherwise one error says how. */
export function ensurePrograms(names: string[]): void {
  const lacking = (): string[] =>
    names.filter((name) => !(name === 'chromium' ? findChromium() : findProgram(name)));
  if (lacking().length === 0) return;
  const mac = process.platform === 'darwin';
  const packages = lacking().flatMap((name) =>
    name === 'chromium' && !mac ? [name, 'fonts-dejavu-core'] : [name],
  );
  const install = [
    ...(mac ? ['brew', 'install'] : ['apt-get', 'install', '-y', '--no-install-recommends']),
    ...packages,
  ];
  const asRoot = mac || process.getuid?.() === 0 ? [] : ['sudo', '-n'];
  if (findProgram(install[0] ?? '')) {
    console.log(`Installing ${lacking().join(', ')}`);
    if (mac || succeeds([...asRoot, 'apt-get', 'update'])) succeeds([...asRoot, ...install]);
  }
  if (lacking().length > 0)
    throw new Error(`Missing: ${lacking().join(', ')}. Run: ${mac ? '' : 'sudo '}${install.join(' ')}`);
}

/** Fills a folder of the cache once. A marker tells a whole installation from an interrupted one. */
function cached(name: string, fill: (folder: string) => boolean): string | undefined {
  const folder = join(cache, name);
  const marker = join(folder, '.complete');
  if (existsSync(marker)) return folder;
  console.log(`Installing ${name} in ${cache}`);
  rmSync(folder, { recursive: true, force: true });
  if (!fill(folder)) return undefined;
  writeFileSync(marker, '');
  return folder;
}

/** A release of a program from conda-forge. Nothing where micromamba, or that release, is not to be had. */
export function fromCondaForge(name: string, version: string): string | undefined {
  const create = (folder: string): boolean =>
    findProgram('micromamba') !== undefined &&
    succeeds([
      'micromamba',
      'create',
      '-y',
      '-q',
      '-p',
      folder,
      '--override-channels',
      '-c',
      'conda-forge',
      `${name}=${version}`,
    ]);
  const folder = cached(`${name}-${version}`, create);
  return folder && join(folder, 'bin', name);
}

/** Agents change fast, so the tests pin them. */
const agents = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.3',
  '@google/gemini-cli': '0.72.0',
};

/** The folder that holds the agents' programs. */
export function ensureAgents(): string {
  const folder = cached(`agents-${Object.values(agents).join('-')}`, (into) => {
    mkdirSync(into, { recursive: true });
    writeFileSync(join(into, 'package.json'), JSON.stringify({ dependencies: agents }));
    return succeeds(['npm', 'install', '--no-audit', '--no-fund'], into);
  });
  if (!folder)
    throw new Error('The agents could not be installed from npm. Check the network, and run this again.');
  return join(folder, 'node_modules', '.bin');
}
