import type { ChildProcess } from 'node:child_process';
import { mkdirSync, openSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import spawn from 'cross-spawn';
import { type Browser, chromium, type Page } from 'playwright-core';
import { isRunning } from '../../src/system/processes/running';
import { systemProcesses } from '../../src/system/processes/system';
import { dist } from '../places';
import { findChromium } from '../programs';
import { waitFor } from '../wait';
import { type Driver, listenForDrivers } from './drivers';
import type { EditorProgram } from './find';
import { createProfile, type Profile, type ProfileOptions } from './profile';

export interface EditorOptions extends ProfileOptions {
  vsix: string;
  /** For code-server. Without one it admits anyone on this machine, which is for tests only. */
  password?: string;
  askForTrust?: boolean;
}

const startMs = 120_000;
const viewport = { width: 1280, height: 800 };

const isWorkspaceFile = (path?: string): boolean => path?.endsWith('.code-workspace') === true;

/** Desktop VS Code or code-server, with a packaged Termspan, on a scratch profile. */
export class ScratchEditor {
  readonly profile: Profile;
  private readonly hosts: ReturnType<typeof listenForDrivers>;
  private readonly children: ChildProcess[] = [];
  private browser?: Browser;
  private origin?: string;

  constructor(
    readonly program: EditorProgram,
    private readonly options: EditorOptions,
  ) {
    const { password, env } = options;
    this.profile = createProfile({
      ...options,
      env: { ...env, ...(password && { PASSWORD: password }) },
    });
    this.hosts = listenForDrivers(this.profile.env.TERMSPAN_DRIVER);
    this.install(options.vsix);
  }

  /** conda-forge's code-server starts whichever node comes first on PATH, and hangs on one that is newer than its own. */
  private get env(): NodeJS.ProcessEnv {
    const { env } = this.profile;
    return { ...env, PATH: [dirname(this.program.path), env.PATH].join(delimiter) };
  }

  install(vsix: string): void {
    const args = this.argumentsWith(['--install-extension', vsix, '--force']);
    const { status, stderr } = spawn.sync(this.program.path, args, { env: this.env, timeout: startMs });
    if (status !== 0) throw new Error(`The editor did not install ${vsix}: ${String(stderr)}`);
  }

  /** A folder to open, made on first use. */
  folder(name: string): string {
    const folder = join(this.profile.root, name);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  /** Starts code-server if need be, and gives the address of a window on `folder`. */
  async url(folder?: string): Promise<string> {
    if (!this.origin) {
      const auth = this.options.password ? 'password' : 'none';
      this.start([
        '--auth',
        auth,
        '--bind-addr',
        '127.0.0.1:0',
        '--disable-update-check',
        '--disable-getting-started-override',
      ]);
      this.origin = await waitFor(
        'code-server',
        () => /listening on (http:\S+?)\/?\s/.exec(this.log())?.[1],
        startMs,
      );
    }
    const kind = isWorkspaceFile(folder) ? 'workspace' : 'folder';
    return `${this.origin}/?${folder ? `${kind}=${encodeURIComponent(folder)}` : 'ew=true'}`;
  }

  /** The headless browser that shows code-server's windows. */
  async startBrowser(): Promise<Browser> {
    const args = [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      // With no graphics card, Chromium would emulate one.
      '--disable-gpu',
    ];
    return (this.browser ??= await chromium.launch({ executablePath: findChromium(), args }));
  }

  /** Opens a window, on a folder, a .code-workspace file or nothing, and gives its page. */
  async open(folder?: string): Promise<Page> {
    if (this.program.kind === 'desktop') return this.openDesktop(folder);
    const url = await this.url(folder);
    const context = await (
      await this.startBrowser()
    ).newContext({
      viewport,
      // code-server would compress 20 MB of script for each window that opens.
      extraHTTPHeaders: { 'accept-encoding': 'identity' },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    const { password } = this.options;
    if (password) await context.request.post(`${this.origin}/login`, { form: { password } });
    const page = await context.newPage();
    const known = this.hosts.drivers.length;
    await page.goto(url);
    if (isWorkspaceFile(folder)) await this.reloadIfEmpty(page, known);
    return page;
  }

  /**
   * code-server 4.139 starts from a cached copy of a workspace file, and reads the file meanwhile. The first time
   * there is no copy, and a read that ends too early leaves the window with no folders. A reload finds the copy.
   */
  private async reloadIfEmpty(page: Page, knownDrivers: number): Promise<void> {
    const announced = (): Driver | undefined => this.hosts.drivers.slice(knownDrivers).find(({ pid }) => pid);
    const { folder } = await waitFor('the window of the workspace', announced, startMs);
    if (!folder) await page.reload();
  }

  /** The extension host of the window on the folder of this name, once Termspan is at work in it. */
  async driver(name: string, except?: Driver, ms = startMs): Promise<Driver> {
    const isIt = (driver: Driver): boolean =>
      driver.folder === name && driver !== except && !driver.socket.destroyed;
    const driver = await waitFor(`the window ${name}`, () => this.hosts.drivers.findLast(isIt), ms);
    const active = (): Promise<unknown> =>
      driver.run((api) => api.extensions.getExtension('termspan.termspan')?.isActive);
    await waitFor('Termspan to activate', active, startMs);
    return driver;
  }

  /** Kills the editor's own processes, as a crash would. The next `open` starts it again on the same profile. */
  async crash(): Promise<void> {
    const table = systemProcesses(dist);
    const isEditors = async (pid: number): Promise<boolean> =>
      this.children.some((child) => child.pid === pid) ||
      /--type=|code-server/.test(
        (await table.get(pid))?.argv
          .slice(0, 8)
          .join(' ')
          .replace(/--(init-file|rcfile) .*/, '') ?? '',
      );
    const doomed: number[] = [];
    for (const pid of await this.processes()) if (await isEditors(pid)) doomed.push(pid);
    for (const pid of doomed) if (isRunning(pid)) process.kill(pid, 'SIGKILL');
    await this.browser?.close().catch(() => undefined);
    this.browser = undefined;
    this.origin = undefined;
    rmSync(join(this.profile.root, 'editor.log'));
  }

  /** Ends the editor and every process that has its scratch environment, and removes the profile. */
  async close(): Promise<void> {
    await this.browser?.close().catch(() => undefined);
    this.hosts.close();
    const pids = [...this.children.flatMap(({ pid }) => pid ?? []), ...(await this.processes())];
    for (const pid of pids) {
      if (process.platform === 'win32') spawn.sync('taskkill', ['/pid', String(pid), '/t', '/f']);
      else if (isRunning(pid)) process.kill(pid, 'SIGKILL');
    }
    rmSync(this.profile.root, { recursive: true, force: true, maxRetries: 10 });
  }

  /** The processes that came of this editor, known by their scratch HOME. */
  async processes(): Promise<number[]> {
    const table = systemProcesses(dist);
    const all = await table.named(/^/);
    const homes = await Promise.all(all.map(({ pid }) => table.variable(pid, 'HOME')));
    return all.filter((_, at) => homes[at] === this.profile.home).map(({ pid }) => pid);
  }

  private async openDesktop(folder?: string): Promise<Page> {
    const before = this.browser?.contexts().flatMap((context) => context.pages()) ?? [];
    const sandbox = process.getuid?.() === 0 || process.env.CI ? ['--no-sandbox'] : [];
    this.start([
      '--new-window',
      '--verbose',
      '--remote-debugging-port=0',
      '--use-inmemory-secretstorage',
      ...sandbox,
      ...(folder ? [folder] : []),
    ]);
    const port = (): string | undefined =>
      readFileSync(join(this.profile.data, 'DevToolsActivePort'), 'utf8').split('\n')[0];
    const browser = (this.browser ??= await chromium.connectOverCDP(
      `http://127.0.0.1:${await waitFor('VS Code', port, startMs)}`,
    ));
    const fresh = (): Page | undefined =>
      browser
        .contexts()
        .flatMap((context) => context.pages())
        .find((page) => !before.includes(page));
    return waitFor('a new window', fresh, startMs);
  }

  private start(flags: string[]): void {
    const trust = this.options.askForTrust ? [] : ['--disable-workspace-trust'];
    const args = this.argumentsWith([...flags, '--disable-telemetry', ...trust]);
    const log = openSync(join(this.profile.root, 'editor.log'), 'a');
    this.children.push(
      spawn(this.program.path, args, {
        env: this.env,
        cwd: this.profile.root,
        stdio: ['ignore', log, log],
      }),
    );
  }

  private argumentsWith(flags: string[]): string[] {
    return ['--user-data-dir', this.profile.data, '--extensions-dir', this.profile.extensions, ...flags];
  }

  private log(): string {
    return readFileSync(join(this.profile.root, 'editor.log'), 'utf8');
  }
}
