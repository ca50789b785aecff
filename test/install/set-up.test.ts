import assert from 'node:assert/strict';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { claude } from '../../src/agents/vendors/claude';
import { codex } from '../../src/agents/vendors/codex';
import { gemini } from '../../src/agents/vendors/gemini';
import { opencode } from '../../src/agents/vendors/opencode';
import { pi } from '../../src/agents/vendors/pi';
import { qwen } from '../../src/agents/vendors/qwen';
import { connectingArguments, terminalVariables } from '../../src/install/environment';
import { Home } from '../../src/install/home';
import { carryOut, takeBack } from '../../src/install/set-up/carry-out';
import { describeChanges } from '../../src/install/set-up/describe';
import { planSetUp } from '../../src/install/set-up/plan';
import { setUpRecord } from '../../src/install/set-up/record';
import { cleansUp, itOnPosix, scratchFolder } from '../support/scratch';

describe('Set Up', () => {
  cleansUp();
  let home, config, values, settings, env;
  beforeEach(() => {
    home = new Home(join(scratchFolder(), "it's é"));
    config = join(home.user, '.codex', 'config.toml');
    env = { QWEN_CODE_SYSTEM_SETTINGS_PATH: join(home.user, 'system', 'settings.json') };
    values = Object.fromEntries(
      ['claude', 'opencode', 'qwen'].map((id) => [`termspan.${id}.autoConnect`, true]),
    );
    settings = {
      editor: 'Code',
      get: (key) => values[key],
      set: async (key, value) => {
        values[key] = value;
      },
    };
  });
  const save = (file, content) => {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
  };
  const fix = { kind: 'setting', key: 'title', value: '${sequence}' };
  const plan = (agents, titles = { reachTabs: true }) =>
    planSetUp({ home, env, agents, titles, isOn: (key) => values[key] === true });
  const ids = async (...args) => (await plan(...args)).steps.map(({ id }) => id);
  const setUp = async (agents, titles?, unticked = []) =>
    carryOut(
      (await plan(agents, titles)).steps.filter(({ id }) => !unticked.includes(id)),
      home,
      settings,
    );
  const undo = async (given = settings) => takeBack((await setUpRecord(home).read()).done, home, given);
  /** A Gemini whose own commands are a script that leaves, or removes, the sign of being connected. */
  const fakeGemini = (
    script = "fs.mkdirSync(path.dirname(process.argv[1]), { recursive: true }); fs.writeFileSync(process.argv[1], '{}')",
  ) => {
    const { file } = gemini.connect.registration({ home: home.user, env: {} });
    return {
      ...gemini,
      program: process.execPath,
      connect: {
        ...gemini.connect,
        commands: { add: () => ['-e', script, file], remove: ['-e', 'fs.rmSync(process.argv[1])', file] },
      },
    };
  };

  it('lists what each installed agent needs, and changes nothing by listing it', async () => {
    assert.deepEqual(await ids([claude, codex, gemini]), [
      'allow claude',
      'connect codex',
      'allow codex',
      'hooks codex',
      'titles codex',
      'connect gemini',
      'allow gemini',
    ]);
    assert.deepEqual(await ids([]), []);
    assert.equal(existsSync(home.user), false);
  });

  it('says where each change goes, and what it is', async () => {
    const { steps } = await plan([claude, codex, gemini]);
    const lines = steps.map(({ changes }) =>
      Object.values(describeChanges(changes, home.user)).join(': ').replaceAll('\\', '/'),
    );
    assert.equal(lines[0], 'your settings: "termspan.allowTitleAndNotify": true');
    assert.match(
      lines[2],
      /: \[mcp_servers.termspan.tools.\{set_session_title,notify_user\}\] approval_mode = "approve"$/,
    );
    assert.equal(
      lines[3],
      '~/.codex/hooks.json: an entry in hooks.UserPromptSubmit; an entry in hooks.PermissionRequest',
    );
    assert.equal(lines[4], '~/.codex/config.toml: [tui] terminal_title = []');
    assert.equal(lines[5], 'its own command: gemini extensions link ~/.termspan/agents/gemini --consent');
    assert.match(lines[6], /^~\/.gemini\/policies\/termspan.toml: .*set_session_title and notify_user/);
  });

  it("turns an agent's titles off only where ours reach the tab, or will", async () => {
    assert.deepEqual(await ids([codex], { reachTabs: false }), [
      'connect codex',
      'allow codex',
      'hooks codex',
    ]);
    assert.deepEqual(await ids([codex], { reachTabs: false, fix }), [
      'sequence',
      'connect codex',
      'allow codex',
      'hooks codex',
      'titles codex',
    ]);
    const { problems } = await setUp([codex], { reachTabs: false, fix }, ['sequence']);
    assert.match(String(problems), /own titles.*was left out/);
    assert.deepEqual([parse(readFileSync(config, 'utf8')).tui, values.title], [undefined, undefined]);
  });

  it("keeps Codex's titles, which tell of a request in tmux, if the user leaves its hooks out", async () => {
    await setUp([codex], undefined, ['hooks codex']);
    assert.equal(parse(readFileSync(config, 'utf8')).tui, undefined);
  });

  it("adds Codex's hooks after the user's own, and takes only its own back", async () => {
    const file = join(home.user, '.codex', 'hooks.json');
    const mine = { hooks: [{ type: 'command', command: 'mine' }] };
    const original = JSON.stringify({ hooks: { PermissionRequest: [mine] } }, null, '\t');
    save(file, original);
    await setUp([codex]);
    const { PermissionRequest, UserPromptSubmit } = JSON.parse(readFileSync(file, 'utf8')).hooks;
    assert.deepEqual([PermissionRequest[0], PermissionRequest.length, UserPromptSubmit.length], [mine, 2, 1]);
    await undo();
    assert.equal(readFileSync(file, 'utf8'), original);
  });

  it('changes no file of an agent that the environment connects, and lists a shared setting once', async () => {
    assert.deepEqual(await ids([claude, opencode, qwen, pi]), ['allow claude', 'connect pi']);
  });

  for (const [what, agent, hide] of [
    ["the user's own variable", opencode, () => Object.assign(env, { OPENCODE_CONFIG_CONTENT: '{}' })],
    [
      "the user's own defaults",
      qwen,
      () => Object.assign(env, { QWEN_CODE_SYSTEM_DEFAULTS_PATH: '/mine.json' }),
    ],
    [
      "an administrator's defaults",
      qwen,
      () => save(join(home.user, 'system', 'system-defaults.json'), '{}'),
    ],
  ]) {
    it(`connects ${agent.title} in its own files where a variable would hide ${what}`, async () => {
      const circumstances = { home, env, isOn: (key) => values[key] === true };
      const isSet = async () =>
        (await terminalVariables(circumstances, true)).has(agent.connect.environment.variable);
      assert.equal(await isSet(), true);
      hide();
      assert.equal(await isSet(), false);
      assert.deepEqual((await setUp([agent])).problems, []);
      assert.deepEqual([await ids([agent]), await connectingArguments(agent, circumstances)], [[], []]);
      const { file } = agent.connect.registration({ home: home.user, env });
      assert.equal(existsSync(file), true);
      await undo();
      assert.equal(existsSync(file), false);
    });
  }

  it("leaves Qwen's server in place once the user has changed it", async () => {
    env.QWEN_CODE_SYSTEM_DEFAULTS_PATH = '/mine.json';
    await setUp([qwen]);
    const file = join(home.user, '.qwen', 'settings.json');
    save(file, readFileSync(file, 'utf8').replace('"alwaysLoadTools": true', '"alwaysLoadTools": false'));
    assert.deepEqual((await undo()).kept, ['Connect Qwen Code']);
    assert.deepEqual(Object.keys(JSON.parse(readFileSync(file, 'utf8'))), ['mcpServers']);
  });

  it('writes no rule for a server that the user has chosen not to add', async () => {
    await setUp([codex], undefined, ['connect codex']);
    assert.equal(parse(readFileSync(config, 'utf8')).mcp_servers, undefined);
  });

  it('does it all, has nothing left to do, and is undone to the byte', async () => {
    const original =
      '\ufeff# Mine\r\n[tui]\r\nterminal_title = ["project"] # why\r\n\r\n[mcp_servers.other]\r\ncommand = "x"';
    save(config, original);
    values = { title: '${cwd}' };
    const agents = [claude, codex, fakeGemini()];
    assert.deepEqual((await setUp(agents, { reachTabs: false, fix })).problems, []);
    const { mcp_servers: servers, tui } = parse(readFileSync(config, 'utf8').slice(1));
    assert.deepEqual(
      [servers.termspan.command, servers.termspan.tools.notify_user.approval_mode, tui.terminal_title],
      [home.launcher.command, 'approve', []],
    );
    assert.deepEqual(await ids(agents), []);
    assert.deepEqual((await undo()).problems, []);
    assert.equal(readFileSync(config, 'utf8'), original);
    assert.deepEqual(JSON.parse(JSON.stringify(values)), { title: '${cwd}' });
    assert.deepEqual(
      [await ids([agents[2]]), (await setUpRecord(home).read()).done],
      [['connect gemini', 'allow gemini'], []],
    );
  });

  it('removes a file that it made, and with a server all that Codex has added under it', async () => {
    await setUp([codex]);
    writeFileSync(
      config,
      `${readFileSync(config, 'utf8')}\n[mcp_servers.termspan.tools.x]\napproval_mode = "approve"\n`,
    );
    await undo();
    assert.equal(existsSync(config), false);
  });

  it('leaves what the user has changed since', async () => {
    await setUp([claude, codex, fakeGemini()]);
    const policy = join(home.user, '.gemini/policies/termspan.toml');
    writeFileSync(policy, '# mine');
    writeFileSync(config, readFileSync(config, 'utf8').replace('[]', '["mine"]'));
    values['termspan.allowTitleAndNotify'] = false;
    assert.equal((await undo()).kept.length, 3);
    assert.deepEqual(JSON.parse(JSON.stringify(parse(readFileSync(config, 'utf8')))), {
      tui: { terminal_title: ['mine'] },
    });
    assert.deepEqual(
      [readFileSync(policy, 'utf8'), values['termspan.allowTitleAndNotify']],
      ['# mine', false],
    );
  });

  it('leaves a server to which the user has added settings of their own', async () => {
    await setUp([codex]);
    writeFileSync(config, readFileSync(config, 'utf8').replace('args =', 'startup_timeout_sec = 5\nargs ='));
    assert.deepEqual((await undo()).kept, ['Connect Codex']);
    assert.deepEqual(Object.keys(parse(readFileSync(config, 'utf8')).mcp_servers.termspan), [
      'command',
      'startup_timeout_sec',
      'args',
    ]);
  });

  it("gets back to the user's own value after a step has run twice", async () => {
    values.title = 'mine';
    await setUp([], { reachTabs: false, fix });
    await setUp([], { reachTabs: false, fix: { ...fix, value: 'again' } });
    assert.equal(values.title, 'again');
    await undo();
    assert.equal(values.title, 'mine');
  });

  itOnPosix('does not replace a link whose target is missing', async () => {
    mkdirSync(dirname(config), { recursive: true });
    symlinkSync(join(home.user, 'not-cloned-yet'), config);
    assert.match(String((await setUp([codex])).problems), /config.toml: ENOENT/);
    assert.ok(lstatSync(config).isSymbolicLink());
  });

  itOnPosix('edits a linked file where it is, and keeps its mode', async () => {
    const target = join(home.user, 'dotfiles', 'codex.toml');
    save(target, '');
    chmodSync(target, 0o644);
    mkdirSync(dirname(config));
    symlinkSync(target, config);
    await setUp([codex]);
    assert.deepEqual([lstatSync(config).isSymbolicLink(), statSync(target).mode & 0o777], [true, 0o644]);
    assert.match(readFileSync(target, 'utf8'), /terminal_title/);
  });

  for (const [what, content, reason] of [
    ['is not TOML', 'a = 1\nb = = 2\n', /config.toml, line 2: /],
    ['is not UTF-8', Buffer.from('# café\n', 'latin1'), /config.toml: .*utf-8/],
  ]) {
    it(`names a file that ${what}, leaves it alone, and sets the others up`, async () => {
      save(config, content);
      assert.match(String((await plan([codex])).problems), reason);
      assert.equal((await setUp([codex, claude])).done.length, 1);
      assert.deepEqual(readFileSync(config), Buffer.from(content));
    });
  }

  it("gives the words of an agent's command that fails, and goes on", async () => {
    const { done, problems } = await setUp([fakeGemini("console.error('No room'); process.exit(1)"), claude]);
    assert.match(problems[0], /"Connect Gemini CLI" failed.*No room/);
    assert.deepEqual([done.length, problems.length], [1, 2]);
  });

  it('takes back the first half of a step whose second half fails', async () => {
    const changes = [fix, { kind: 'toml', file: config, table: ['a'], values: { b: 'c' } }];
    save(config, 'a = 1');
    const written = [];
    const { set } = settings;
    settings.set = (key, value) => {
      written.push(value);
      return set(key, value);
    };
    assert.match(
      String((await carryOut([{ id: 'x', label: 'X', changes }], home, settings)).problems),
      /"X" failed/,
    );
    assert.deepEqual(written, [fix.value, undefined]);
  });

  it('keeps a step that could not be undone, for another try', async () => {
    await setUp([codex]);
    writeFileSync(config, '= broken');
    assert.equal((await undo()).problems.length, 3);
    assert.equal((await setUpRecord(home).read()).done.length, 3);
  });

  for (const [text, reason] of [
    ['{"version":1,"do', /damaged/],
    ['{"version":2}', /later release/],
  ]) {
    it(`changes nothing that it could not record, with ${text} as its record`, async () => {
      save(setUpRecord(home).path, text);
      assert.match(String((await setUp([codex])).problems), reason);
      assert.deepEqual([existsSync(config), readFileSync(setUpRecord(home).path, 'utf8')], [false, text]);
    });
  }

  it('loses no update of its record when several come at once', async () => {
    const add = (label) =>
      setUpRecord(home).update((record) => ({ ...record, done: [...record.done, { label, changes: [] }] }));
    await Promise.all([...'abcdef'].map(add));
    assert.equal((await setUpRecord(home).read()).done.length, 6);
  });
});
