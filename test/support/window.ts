import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { commandLine } from '../../src/system/shells';
import { readingMs } from '../../src/tools/confirm/queue';
import { connectClient } from './clients';
import { afterTest, waitFor } from './scratch';
import { writeStartUp } from './shells';

let made = 0;

/** A terminal, known by its shell's pid, so that it outlasts a reload. */
export class Terminal {
  constructor(
    readonly window,
    readonly pid,
  ) {
    this.id = `t${pid}`;
  }

  /** Runs a function on the editor's own object for this terminal. */
  with(job, ...args) {
    return this.window.run(
      async (api, pid, source, rest) => {
        const pids = await Promise.all(api.window.terminals.map((terminal) => terminal.processId));
        return new Function('__name', `return ${source}`)((named) => named)(
          api.window.terminals[pids.indexOf(pid)],
          ...rest,
        );
      },
      ...[this.pid, String(job), args],
    );
  }

  name = () => this.with((terminal) => terminal.name);
  send = (text, enter = true) => this.with((terminal, ...args) => terminal.sendText(...args), text, enter);
  isActive = async () => (await this.window.run((api) => api.window.activeTerminal?.processId)) === this.pid;
  named = (name) =>
    waitFor(`the tab "${name}"`, async () => {
      const now = await this.name();
      if (name instanceof RegExp ? !name.test(now) : now !== name) throw new Error(`it is "${now}"`);
      return true;
    });

  /** How many of 100 looks at the tab's name, 50 ms apart, find this one. */
  samples = (name) =>
    this.with(async (terminal, wanted) => {
      let found = 0;
      for (let look = 0; look < 100; look++) {
        if (terminal.name === wanted) found++;
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
      return found;
    }, name);

  async show() {
    await this.with((terminal) => terminal.show());
    await waitFor('the terminal to be active', this.isActive);
    await this.window.page.locator('.xterm.focus').waitFor();
  }

  /** The command that makes a puppet of whatever shell runs it, and the MCP client behind that puppet. */
  async agent(options = {}) {
    const { command, client } = await this.window.puppet(options);
    await this.send(command);
    return client;
  }

  /** Makes this the terminal that the user types in, and gives a check that every keystroke arrived. */
  async typeHere(gapMs = 10) {
    const file = join(this.window.editor.profile.root, `typed-${made++}`);
    await this.send(`stty -icanon; cat > ${file}`);
    await waitFor('cat', () => existsSync(file));
    await this.show();
    let [typed, going] = ['', true];
    afterTest(() => (going = false));
    const typing = (async () => {
      while (going) {
        const key = String(typed.length % 10);
        await this.window.page.keyboard.type(key, { delay: gapMs });
        typed += key;
      }
    })();
    await waitFor('the first keystroke', () => readFileSync(file, 'utf8'));
    return async () => {
      const enough = typed.length + 20;
      await waitFor('more keystrokes', () => typed.length > enough);
      going = false;
      await typing;
      await waitFor(`all ${typed.length} keystrokes`, () => readFileSync(file, 'utf8') === typed, 5_000);
    };
  }
}

/** One window of a real editor: its page, and its extension host. */
export class Window {
  changed = new Set();

  /** `workspace` is a .code-workspace file whose first folder has that name. */
  static async open(editor, name, workspace?) {
    const folder = name ? editor.folder(name) : undefined;
    const page = await editor.open(workspace ?? folder);
    page.setDefaultTimeout(30_000);
    const window = Object.assign(new Window(), {
      editor,
      name,
      folder,
      page,
      driver: await editor.driver(name),
    });
    const hasPath = () => existsSync(join(editor.profile.home, '.termspan', 'install.json'));
    await waitFor('the launcher', hasPath);
    await waitFor('the endpoint', window.endpoint);
    return window;
  }

  run = (job, ...args) => this.driver.run(job, ...args);
  command = (...args) => this.run((api, ...all) => void api.commands.executeCommand(...all), ...args);
  endpoint = () =>
    JSON.parse(readFileSync(join(this.editor.profile.runtime, `${this.driver.pid}.json`), 'utf8'));
  toast = (text) => this.page.locator('.notification-toast', { hasText: text });
  dialog = () => this.page.locator('.monaco-dialog-box');
  button = (label) => this.dialog().getByRole('button', { name: label, exact: true });
  screen = async () =>
    (await this.page.locator('.xterm-rows:visible').allInnerTexts()).join('\n').replaceAll('\u00a0', ' ');
  shows = (pattern, ms = 60_000) =>
    waitFor(
      `${pattern} on the screen`,
      async () => {
        const screen = await this.screen();
        if (!pattern.test(screen)) throw new Error(screen);
        return true;
      },
      ms,
    );

  /** Reads a dialog for as long as a person must for a yes to count, and presses a button. */
  async press(label) {
    await this.button(label).waitFor();
    await delay(readingMs);
    await this.button(label).click();
  }

  /** The same for a toast. The click is short, since a toast moves when another comes or goes. */
  async answerToast(text, label, timeout?) {
    const button = this.toast(text).getByRole('button', { name: label, exact: true });
    await button.waitFor({ timeout });
    await delay(readingMs);
    // The next toast may have the same text, so it is this very button that has to go.
    const pressed = await button.elementHandle();
    await button.click();
    await pressed.waitForElementState('hidden');
  }

  /** The label of the tab in front in each column. That of the active one ends in a star. */
  fronts = () =>
    this.run((api) =>
      api.window.tabGroups.all.map(
        ({ activeTab, isActive }) => `${activeTab?.label ?? ''}${isActive ? '*' : ''}`,
      ),
    );

  /** Opens a file as the user would, with the keyboard in it. */
  async edit(path) {
    await this.run(
      async (api, file) => void (await api.window.showTextDocument(api.Uri.file(file), { preview: false })),
      path,
    );
    await this.page.locator('.monaco-editor.focused').waitFor();
  }

  /** What all windows have written to Termspan's log. */
  log() {
    const logs = join(this.editor.profile.data, 'logs');
    const files = readdirSync(logs, { recursive: true }).filter((name) => name.endsWith('Termspan.log'));
    return files.map((name) => readFileSync(join(logs, name), 'utf8')).join('');
  }

  /** A notification with this text, in the list that keeps it after its toast has gone. */
  async offer(text, ms?) {
    const item = this.page.locator('.notifications-center .notification-list-item', { hasText: text });
    await waitFor(
      `the offer "${text}"`,
      async () => {
        await this.command('notifications.showList');
        return item.isVisible();
      },
      ms,
    );
    return item;
  }

  /** Some agents do not fit in the panel at its usual height. */
  async maximisePanel() {
    await this.page.locator('.xterm.focus').waitFor();
    if (await this.page.locator('.part.editor').isVisible())
      await this.command('workbench.action.toggleMaximizedPanel');
    await this.page.locator('.part.editor').waitFor({ state: 'hidden' });
  }

  /** Opens the Agents view, and waits until it is empty. */
  async showAgents() {
    await this.run((api) => api.commands.executeCommand('termspan.agents.focus'));
    await this.page.getByText('No agent is running').waitFor();
  }

  /** The row of the Agents view that has this text. */
  row = (text) => this.page.locator('.part.sidebar .monaco-list-row', { hasText: text }).first();

  /** The row that has this label and this state. */
  rowIn = (state, label) =>
    this.page.locator('.part.sidebar').getByRole('treeitem', { name: new RegExp(`^${label}, ${state}\\b`) });

  counter = () => this.page.locator('.statusbar-item', { hasText: /agents? needs? you/ });
  picker = (text) => this.page.locator('.quick-input-widget', { hasText: text });

  /** Reads a picker for as long as a person must for a choice to count, and chooses by the keyboard. */
  async choose(shown, label) {
    await this.picker(shown).waitFor();
    await delay(readingMs);
    const focused = this.picker(shown).locator('.monaco-list-row.focused .label-name');
    await waitFor(`the item ${label}`, async () => {
      if ((await focused.first().innerText()).trim() === label) return true;
      await this.page.keyboard.press('ArrowDown');
    });
    await this.page.keyboard.press('Enter');
  }

  /** Chooses from the context menu that is open. */
  menu = (name) => this.page.getByRole('menuitem', { name }).click({ delay: 200 });

  /** The browser tells every page of a test that it has the focus, where a desktop tells only one. */
  async setFocus(isFocused) {
    await this.page.evaluate((value) => {
      document.hasFocus = new Function(`return ${value}`);
      document.defaultView.dispatchEvent(new Event(value ? 'focus' : 'blur'));
    }, isFocused);
    await waitFor('the focus', () => this.run((api, value) => api.window.state.focused === value, isFocused));
  }

  /** Types into the input box or picker that shows this text. */
  fill = (shown, text) => this.picker(shown).locator('input[type=text]:focus').fill(text);

  /** The same, and presses Enter. */
  async answer(shown, text) {
    await this.fill(shown, text);
    await this.page.keyboard.press('Enter');
  }

  /** Searches a picker for an item, and presses Enter once that is listed. A picker may open before it has its items. */
  async search(shown, label) {
    await this.fill(shown, label);
    await this.picker(shown).locator('.monaco-list-row.focused', { hasText: label }).waitFor();
    await this.page.keyboard.press('Enter');
  }

  /** Types a prompt into the agent in the active terminal. */
  async tell(prompt) {
    await this.page.keyboard.type(prompt, { delay: 20 });
    await this.shows(new RegExp(prompt));
    // An Enter that comes right behind text is taken for part of a paste.
    await this.page.keyboard.press('End', { delay: 200 });
    await this.page.keyboard.press('Enter');
  }

  terminalOf = (id) => new Terminal(this, Number(id.slice(1)));

  activeTerminal = async () =>
    new Terminal(this, await this.run((api) => api.window.activeTerminal.processId));

  /** The active terminal, once an agent in it has connected and shows this on its screen. */
  async connected(ready) {
    await this.shows(ready);
    const terminal = await this.activeTerminal();
    await waitFor('its server', () => this.log().includes(`from terminal ${terminal.id}`));
    return terminal;
  }

  async pick(label) {
    await this.page.locator('.quick-input-widget .monaco-list-row', { hasText: label }).first().click();
  }

  async set(key, value, target = 1) {
    this.changed.add(JSON.stringify([key, target]));
    await this.run(
      (api, ...[name, to, where]) => api.workspace.getConfiguration().update(name, to ?? undefined, where),
      key,
      value,
      target,
    );
  }

  /** Makes this program the default terminal profile for the rest of the test. The workspace may add to it. */
  async useShell(path, more = {}, inWorkspace?) {
    const system = process.platform === 'darwin' ? 'osx' : 'linux';
    const choose = (name) =>
      this.run(
        (api, key, value) => api.workspace.getConfiguration().update(key, value, 1),
        `terminal.integrated.defaultProfile.${system}`,
        name,
      );
    const profiles = `terminal.integrated.profiles.${system}`;
    if (inWorkspace) await this.set(profiles, { [path]: { path, ...inWorkspace } }, 2);
    await this.set(profiles, { [path]: { path, ...more } });
    await choose(path);
    afterTest(() => choose('bash'));
    await waitFor('the profile', () =>
      this.run((api, name) => `/${api.env.shell}`.endsWith(`/${name}`), path),
    );
  }

  /** The same for one of `shells`, with this start-up file. */
  async useStartUp(shell, text) {
    const { home } = this.editor.profile;
    const path = join(home, shell.startUp);
    const before = existsSync(path) && readFileSync(path);
    afterTest(() => (before ? writeFileSync(path, before) : rmSync(path)));
    writeStartUp(home, shell, text);
    await this.useShell(shell.path(), shell.syntax === 'sh' ? { env: { ENV: path } } : {});
  }

  async terminal({ ready = true, splitFrom, ...options } = {}) {
    const pid = await this.run(
      async (api, given, parent) => {
        const pids = await Promise.all(api.window.terminals.map((terminal) => terminal.processId));
        const split = parent
          ? { location: { parentTerminal: api.window.terminals[pids.indexOf(parent)] } }
          : {};
        return api.window.createTerminal({ ...given, ...split }).processId;
      },
      ...[options, splitFrom?.pid],
    );
    const terminal = new Terminal(this, pid);
    // A new tab can be named after the editor's own Node for a moment, which starts the shell.
    if (ready)
      await waitFor('shell integration', () =>
        terminal.with((it) => Boolean(it.shellIntegration?.cwd) && !['', 'node'].includes(it.name)),
      );
    return terminal;
  }

  /** A terminal with an MCP client in it. */
  async agent(options = {}, terminalOptions = {}) {
    const terminal = await this.terminal(terminalOptions);
    return { ...(await terminal.agent(options)), terminal };
  }

  /** A command that starts a puppet, and the client that drives it once something has run that command. */
  async puppet({ noisy, ...options } = {}) {
    const path = join(this.editor.profile.root, `puppet-${made++}`);
    const server = createServer().listen(path);
    await once(server, 'listening');
    const client = once(server, 'connection').then(([socket]) => {
      server.close();
      return connectClient(
        socket.on('error', () => undefined),
        socket,
        options,
      );
    });
    return {
      command: commandLine('sh', [
        process.execPath,
        join(__dirname, 'puppet.cjs'),
        path,
        ...(noisy ? [String(noisy)] : []),
      ]),
      client,
    };
  }

  /** `meanwhile` runs once the extension host has gone, and before the next one has started. */
  async reload(meanwhile?) {
    // The editor saves its terminals' layout half a second after the last change, and gives no sign of it.
    await delay(1_000);
    const count = await this.run((api) => api.window.terminals.length);
    await this.command('workbench.action.reloadWindow').catch(() => undefined);
    await meanwhile?.();
    this.driver = await this.editor.driver(this.name, this.driver);
    await waitFor(
      'the terminals to come back',
      async () => (await this.run((api) => api.window.terminals.length)) >= count,
    );
  }

  /** Back to no terminals, no editors and default settings. */
  async reset() {
    while (await this.dialog().count()) await this.page.keyboard.press('Escape');
    for (const [key, target] of [...this.changed].map((entry) => JSON.parse(entry)))
      await this.set(key, null, target);
    this.changed.clear();
    await waitFor('the terminals to close', () =>
      this.run((api) => api.window.terminals.map((terminal) => terminal.dispose()).length === 0),
    );
    await this.run(async (api) => {
      for (const id of ['closeQuickOpen', 'closeAllGroups'])
        await api.commands.executeCommand(`workbench.action.${id}`);
      for (const id of ['clearAll', 'hideList']) await api.commands.executeCommand(`notifications.${id}`);
    });
  }
}

const onMac = process.platform === 'darwin';

/** Termspan's key bindings. */
export const keys = {
  next: 'ControlOrMeta+Alt+J',
  back: 'ControlOrMeta+Shift+Alt+J',
  answer: onMac ? 'Meta+Alt+U' : 'Control+Alt+H',
  send: onMac ? 'Meta+Shift+Alt+U' : 'Control+Shift+Alt+H',
};
