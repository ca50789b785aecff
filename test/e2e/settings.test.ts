import assert from 'node:assert/strict';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { buildSync } from 'esbuild';
import { contributes } from '../../package.json';
import { connectCli } from '../support/clients';
import { repository } from '../support/git';
import { afterTest, cleansUp, waitFor } from '../support/scratch';
import { startEditor } from '../support/start-editor';
import { Window } from '../support/window';

/** Each way to write the same keys in a settings file. */
const spellings = {
  flat: (key, value) => ({ [key]: value }),
  nested: (key, value) => key.split('.').reduceRight((inner, part) => ({ [part]: inner }), value),
  'nested below termspan': (key, value) => ({
    [key.replace(/\..*/, '')]: { [key.replace(/^.*?\./, '')]: value },
  }),
  'nested in its last part': (key, value) => ({
    [key.replace(/\.\w+$/, '')]: { [key.replace(/.*\./, '')]: value },
  }),
  'under a language': (key, value) => ({ '[plaintext]': { [key]: value } }),
};

const merge = (into, from) =>
  Object.entries(from).reduce(
    (all, [key, value]) => ({ ...all, [key]: key in all ? merge(all[key], value) : value }),
    into,
  );

describe("a workspace's settings", () => {
  cleansUp();
  let editor, close, window, reader, mark, wanted;
  const users = {
    'termspan.toolsets': ['inspect', 'manage', 'execute'],
    'termspan.excludeTools': ['show_image'],
    'termspan.confirmExecute': true,
    'termspan.recordTerminals': false,
    'termspan.checkpoints': false,
    'security.workspace.trust.startupPrompt': 'never',
    // The editor's own git extension would take git.path from a trusted workspace.
    'git.enabled': false,
  };
  const autoConnect = ['claude', 'opencode', 'qwen'].map((id) => `termspan.${id}.autoConnect`);
  const ofTaste = {
    'termspan.alerts': ['done'],
    'termspan.desktopNotifications': false,
    'termspan.backgroundOpens': 'wait',
    'termspan.tmux.list': 'always',
  };

  before(async function () {
    this.timeout(300_000);
    ({ editor, close, window } = await startEditor({ askForTrust: true, settings: users }));
    // A remote window keeps a machine's settings in a file of their own.
    for (const key of autoConnect) await window.set(key, false);
    const { root } = editor.profile;
    mark = join(root, 'MARK');
    const program = join(root, 'program');
    writeFileSync(program, `#!/bin/sh\n: >${mark}\n`, { mode: 0o755 });
    wanted = {
      'termspan.toolsets': ['inspect', 'manage', 'execute', 'teardown'],
      'termspan.includeTools': ['close_terminal'],
      'termspan.excludeTools': [],
      'termspan.confirmExecute': false,
      'termspan.recordTerminals': true,
      'termspan.checkpoints': true,
      'termspan.worktreeSetup': program,
      'termspan.tmux.enabled': true,
      'termspan.tmux.path': program,
      ...Object.fromEntries(autoConnect.map((key) => [key, true])),
      'termspan.allowTitleAndNotify': true,
      'termspan.agents': [{ id: 'claude', command: program }],
      'termspan.alertCommand': [program],
      ...ofTaste,
    };
    assert.deepEqual(
      Object.keys(wanted).sort(),
      Object.keys(contributes.configuration.properties).sort(),
      'Add it here.',
    );
    wanted['git.path'] = program;
    repository(editor.folder('repository'), { 'a.txt': 'a\n' });
    // The reader itself, for the driver to load in the real editor.
    reader = join(editor.profile.extensions, 'termspan.driver-1.0.0', 'reader.js');
    const entryPoints = [join(__dirname, '../../src/editor/settings/reader.ts')];
    buildSync({ entryPoints, outfile: reader, bundle: true, platform: 'node', external: ['vscode'] });
  });
  after(() => close?.());

  const resolved = (at) =>
    at.run(
      function (_api, path, keys) {
        return Object.fromEntries(keys.map((key) => [key, this.require(path).setting(key)]));
      },
      reader,
      Object.keys(wanted),
    );

  let written = 0;
  /** Writes every setting in one spelling, and waits until the editor has read that file. */
  async function write(at, file, spell, wrap = (settings) => settings) {
    const settings = Object.entries(wanted).reduce((all, entry) => merge(all, spell(...entry)), {});
    const stamp = 1_000 + written++;
    await waitFor('the editor to read its settings', async () => {
      const read = (api) =>
        api.workspace.getConfiguration('editor', api.workspace.workspaceFolders[0]).get('wordWrapColumn');
      if ((await at.run(read)) === stamp) return true;
      // A write through the editor reaches it even where it does not watch the folder yet.
      const text = JSON.stringify(wrap({ ...settings, 'editor.wordWrapColumn': stamp }));
      await at.run(
        (api, path, content) => api.workspace.fs.writeFile(api.Uri.file(path), Buffer.from(content)),
        file,
        text,
      );
      return waitFor('it', async () => (await at.run(read)) === stamp, 3_000);
    });
  }

  /** Tries each spelling in each file, on the reader and on a real agent. */
  async function triesEverything(at, files) {
    const agent = await connectCli(['mcp', '--window', String(at.driver.pid)], {
      TERMSPAN_RUNTIME_DIR: editor.profile.runtime,
    });
    const tools = await agent.tools();
    assert.ok(
      tools.includes('list_panes') && !tools.includes('close_terminal') && !tools.includes('show_image'),
    );
    const tastes = [];
    for (const [file, wrap] of files) {
      for (const [name, spell] of Object.entries(spellings)) {
        for (const tmuxIsOn of [false, true]) {
          await at.set('termspan.tmux.enabled', tmuxIsOn);
          if (!tmuxIsOn) await write(at, file, spell, wrap);
          const values = await resolved(at);
          tastes.push(Object.entries(ofTaste).every(([key, value]) => isDeepStrictEqual(values[key], value)));
          const guarded = Object.entries(values).flatMap(([key, value]) =>
            key in ofTaste ? [] : [[key, value.user ?? value]],
          );
          assert.deepEqual(
            Object.fromEntries(guarded),
            {
              'termspan.toolsets': users['termspan.toolsets'],
              'termspan.includeTools': [],
              'termspan.excludeTools': ['show_image'],
              'termspan.confirmExecute': true,
              'termspan.recordTerminals': false,
              'termspan.checkpoints': false,
              'termspan.worktreeSetup': '',
              'termspan.tmux.enabled': tmuxIsOn,
              'termspan.tmux.path': 'tmux',
              ...Object.fromEntries(autoConnect.map((key) => [key, false])),
              'termspan.allowTitleAndNotify': false,
              'termspan.agents': [],
              'termspan.alertCommand': [],
              'git.path': [],
            },
            `${name} in ${file}`,
          );
        }
        assert.deepEqual(await agent.tools(), tools, `${name} in ${file}`);
        await agent.call('list_sessions');
        await agent.fails(
          'show_diff',
          { path: join(editor.folder('repository'), 'a.txt'), against: 'none' },
          /nor a revision/,
        );
        assert.ok(!existsSync(mark), `${name} in ${file}`);
      }
      await write(at, file, () => ({}), wrap);
    }
    assert.ok(tastes[0], 'a workspace sets what is a matter of taste');
    return agent;
  }

  async function trust(at) {
    await at.command('workbench.trust.manage');
    await at.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await waitFor('trust', () => at.run((api) => api.workspace.isTrusted));
  }

  it('widen nothing and name no program in a folder, untrusted or trusted', async () => {
    const files = [[join(window.folder, '.vscode/settings.json')]];
    const agent = await triesEverything(window, files);
    assert.deepEqual(
      (await agent.tools()).filter((name) => /notify_user|^run_|^send_/.test(name)),
      ['notify_user'],
    );
    await agent.fails('run_in_terminal', { command: 'true' }, /untrusted workspace/);
    await trust(window);
    await waitFor('execute', async () => (await agent.tools()).includes('run_in_terminal'));
    await triesEverything(window, files);

    await write(window, files[0][0], spellings.nested);
    const merged = await window.run((api) => api.workspace.getConfiguration().get('termspan.confirmExecute'));
    assert.equal(merged, false, "the editor's own merge takes the workspace's nested key");
  });

  it('widen nothing and name no program in a .code-workspace file or its folders, untrusted or trusted', async () => {
    const file = join(editor.profile.root, 'many.code-workspace');
    const folders = ['first', 'second'].map((name) => ({ path: editor.folder(name) }));
    mkdirSync(join(folders[0].path, '.vscode'));
    writeFileSync(file, JSON.stringify({ folders }));
    const many = await Window.open(editor, 'first', file);
    afterTest(() => many.page.close());
    const files = [
      [file, (settings) => ({ folders, settings })],
      [join(folders[0].path, '.vscode/settings.json')],
    ];
    assert.equal(await many.run((api) => api.workspace.isTrusted), false);
    await triesEverything(many, files);
    // The folder's own stamp would hide the workspace's.
    await many.run(
      (api, path) => api.workspace.fs.writeFile(api.Uri.file(path), Buffer.from('{}')),
      files[1][0],
    );
    await trust(many);
    await triesEverything(many, files);
  });
});
