import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import spawn from 'cross-spawn';
import { findProgram } from '../src/system/programs';
import { cache } from './places';

/** Runs an installer quietly, and prints the end of its output if it fails. */
export function succeeds(
  [program = '', ...args]: string[],
  cwd?: string,
  more: NodeJS.ProcessEnv = {},
): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive', ...more };
  const { status, stdout, stderr } = spawn.sync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) console.error(`${stdout ?? ''}${stderr ?? ''}`.slice(-2_000));
  return status === 0;
}

/** The headless shell comes first: it has no browser window to draw, so it leaves more of the cores to the tests. */
export function findChromium(): string | undefined {
  const macOS = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';
  return ['chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome', macOS]
    .map((name) => findProgram(name))
    .find(Boolean);
}

const debianPackages: Record<string, string[]> = {
  chromium: ['chromium-headless-shell', 'fonts-dejavu-core', 'fonts-noto-color-emoji'],
  'ssh-keygen': ['openssh-client'],
  wine: ['wine', 'wine64'],
};

/** Installs the programs that are missing, where that needs no password. Otherwise one error says how. */
export function ensurePrograms(names: string[]): void {
  const lacking = (): string[] =>
    names.filter((name) => !(name === 'chromium' ? findChromium() : findProgram(name)));
  if (lacking().length === 0) return;
  const mac = process.platform === 'darwin';
  const packages = lacking().flatMap((name) => (mac ? name : (debianPackages[name] ?? name)));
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
export function cached(name: string, fill: (folder: string) => boolean): string | undefined {
  const folder = join(cache, name);
  const marker = join(folder, '.complete');
  if (existsSync(marker)) return folder;
  console.log(`Installing ${name} in ${cache}`);
  rmSync(folder, { recursive: true, force: true });
  if (!fill(folder)) return undefined;
  writeFileSync(marker, '');
  return folder;
}

/** The folder of a release from conda-forge. Nothing where micromamba, or that release, is not to be had. */
export function condaForgeFolder(name: string, version: string, forWindows = false): string | undefined {
  const source = [
    '--override-channels',
    '-c',
    'conda-forge',
    ...(forWindows ? ['--platform', 'win-64'] : []),
  ];
  return cached(
    `${forWindows ? 'windows-' : ''}${name}-${version}`,
    (folder) =>
      findProgram('micromamba') !== undefined &&
      succeeds(['micromamba', 'create', '-y', '-q', '-p', folder, ...source, `${name}=${version}`]),
  );
}

export function fromCondaForge(name: string, version: string, program = name): string | undefined {
  const folder = condaForgeFolder(name, version);
  return folder && join(folder, 'bin', program);
}

/** What people add to their terminals, and the shells that Debian lacks or has in an older release. */
const fromConda = {
  pwsh: ['powershell', '7.6'],
  nu: ['nushell', '0.111'],
  fish: ['fish', '4.6'],
  starship: ['starship', '1.24'],
  direnv: ['direnv', '2.37'],
} as const;

/** The path of conda-forge's build, or where micromamba is missing of the one on PATH. */
export function ensureFromConda(program: keyof typeof fromConda): string {
  const [name, version] = fromConda[program];
  const path = fromCondaForge(name, version, program) ?? findProgram(program);
  if (!path) throw new Error(`${program} was not found. Install it, or put micromamba on PATH.`);
  return path;
}

export const ensurePowerShell = (): string => findProgram('pwsh') ?? ensureFromConda('pwsh');

/** The oldest and the newest tmux that conda-forge has of those that Termspan supports. */
export const otherTmuxReleases = ['3.2a', '3.6a'];

/** A suite installs each of these when it first needs it, and reports one that is missing. This only does so earlier. */
export function ensureAllFromConda(): void {
  for (const [name, version] of Object.values(fromConda)) condaForgeFolder(name, version);
  if (process.platform === 'linux')
    for (const version of otherTmuxReleases) condaForgeFolder('tmux', version);
}

/** Agents change fast, so the tests pin them. */
const agents = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.3',
  '@google/gemini-cli': '0.72.0',
  '@github/copilot': '1.0.102',
  'opencode-ai': '1.19.5',
  '@qwen-code/qwen-code': '0.24.4',
  '@earendil-works/pi-coding-agent': '1.10.0',
};

/** Qwen Code and Pi need Node 22 or later. */
function agentsNodeFolder(): string {
  if (parseInt(process.versions.node) >= 22) return dirname(process.execPath);
  const node = fromCondaForge('nodejs', '24', 'node');
  if (!node) throw new Error('The agents need Node 22 or later. Install it, or put micromamba on PATH.');
  return dirname(node);
}

/** The folders that go first on PATH: that of the agents' programs, and that of the Node that they run on. */
export function ensureAgents(): [agents: string, node: string] {
  const node = agentsNodeFolder();
  const folder = cached(`agents-${Object.values(agents).join('-')}`, (into) => {
    mkdirSync(into, { recursive: true });
    writeFileSync(join(into, 'package.json'), JSON.stringify({ dependencies: agents }));
    const env = { PATH: [node, process.env.PATH].join(delimiter) };
    return succeeds(['npm', 'install', '--no-audit', '--no-fund'], into, env);
  });
  if (!folder)
    throw new Error('The agents could not be installed from npm. Check the network, and run this again.');
  return [join(folder, 'node_modules', '.bin'), node];
}
