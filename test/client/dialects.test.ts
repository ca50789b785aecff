import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { transportConfigOf } from '../../src/client/catalog/entries';
import { readCatalog } from '../../src/client/catalog/files';
import { awkwardText, cleansUp, useEnvironment } from '../support/scratch';
import { fixtureServer, scratchShell } from '../support/shell';

const [node, script] = fixtureServer;

describe('a catalog, read as its own program reads it', () => {
  cleansUp();
  let shell, warnings;
  beforeEach(() => {
    shell = scratchShell();
    useEnvironment({ HOME: shell.home });
  });
  const write = (name, content) => {
    const file = join(shell.home, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
    return file;
  };
  /** The first server of a file, from the folder /here, with HOME for the home folder. */
  async function reach(name, content, env = { A: 'a', PATH: '/bin' }) {
    const [entry] = readCatalog([write(name, content)], '/here', {});
    assert.equal(entry.problem, undefined);
    warnings = [];
    const found = await transportConfigOf(entry, {
      env,
      warn: (text) => warnings.push(text),
      askInput: async () => undefined,
    });
    return JSON.parse(JSON.stringify(found).replaceAll(shell.home, 'HOME'));
  }
  const run = (fields) => ({ x: { command: 'run', ...fields } });

  for (const [what, name, content, expected, warning] of [
    [
      "VS Code's ~",
      'p/.vscode/mcp.json',
      { servers: { x: { command: '~/run', args: ['~', '~/a', 'a~', '~b'], cwd: '~/c', env: { E: '~' } } } },
      { command: 'HOME/run', args: ['HOME', 'HOME/a', 'a~', '~b'], cwd: 'HOME/c', ownEnv: { E: '~' } },
    ],
    [
      "VS Code's null and PATH",
      'p/.vscode/mcp.json',
      { servers: run({ env: { A: null, PATH: '/x' } }) },
      { env: { PATH: '/bin:/x' }, cwd: 'HOME/p' },
    ],
    [
      "VS Code's unset variables",
      'p/.vscode/mcp.json',
      { servers: run({ args: ['${env:N}', '${N}', '${1%.c}'] }) },
      { args: ['', '${N}', '${1%.c}'] },
      /N, which is not set. It is left empty, as in VS Code/,
    ],
    [
      "VS Code's own file",
      '.config/Code/User/mcp.json',
      { servers: run({ args: ['${workspaceFolder}'] }) },
      { cwd: 'HOME', args: ['/here'] },
    ],
    [
      "a workspace file, and an input's default",
      'p/a.code-workspace',
      {
        settings: {
          mcp: {
            servers: run({ args: ['${input:i}'] }),
            inputs: [{ id: 'i', type: 'promptString', default: '${env:A}${input:i}' }],
          },
        },
      },
      { args: ['a${input:i}'] },
    ],
    [
      "Claude Code's unset variable",
      'p/.mcp.json',
      { mcpServers: run({ args: ['${N}', '$A', '~'] }) },
      { args: ['${N}', '$A', '~'], cwd: 'HOME/p' },
      /stays as it is written, as in Claude Code/,
    ],
    [
      'a project whose name starts with a dot',
      'p/.dots/.mcp.json',
      { mcpServers: run() },
      { cwd: 'HOME/p/.dots' },
    ],
    ["a file of no program's", 'p/config/servers.json', { mcpServers: run() }, { cwd: '/here' }],
    ["a plugin's file with mcpServers", 'plugin/.mcp.json', { mcpServers: run() }, { cwd: '/here' }],
    [
      "a Gemini extension's $NAME",
      '.gemini/extensions/e/e.json',
      { mcpServers: run({ args: ['$A'] }) },
      { args: ['a'] },
    ],
    [
      'any name after env:',
      'a.json',
      { servers: run({ args: ['${env:Files(x86)}'] }) },
      { args: [''] },
      /Files\(x86\), which is not set/,
    ],
    [
      "Claude Code's ~",
      'p/.mcp.json',
      { mcpServers: { x: { command: '~/run' } } },
      { command: '~/run' },
      /which Claude Code does not expand/,
    ],
    [
      "a plugin's flat file",
      'plugin/.mcp.json',
      run({ args: ['${CLAUDE_PLUGIN_ROOT}/s.js'] }),
      { args: ['HOME/plugin/s.js'], cwd: '/here' },
    ],
    [
      "Gemini's $NAME",
      'p/.gemini/settings.json',
      { mcpServers: run({ args: ['$A/$N'], env: { E: '$N' } }) },
      { args: ['a/$N'], ownEnv: { E: '' } },
      /N, which is not set/,
    ],
    [
      "Gemini's httpUrl",
      'p/.gemini/settings.json',
      { mcpServers: { x: { httpUrl: 'https://h/$A' } } },
      { kind: 'http', url: 'https://h/a' },
    ],
    [
      "Codex's ${X}",
      'p/.codex/config.toml',
      '[mcp_servers.x]\ncommand = "sh"\nargs = ["${A}", "${N}"]',
      { args: ['${A}', '${N}'] },
    ],
    [
      "Codex's headers",
      'p/.codex/config.toml',
      '[mcp_servers.x]\nurl = "https://h"\nbearer_token_env_var = "A"\nhttp_headers = { H = "h" }\nenv_http_headers = { Set = "A", Unset = "N" }',
      { headers: { H: 'h', Set: 'a', Authorization: 'Bearer a' } },
      /N, which is not set. The header Unset is left out/,
    ],
    [
      "opencode's local server",
      'p/opencode.jsonc',
      {
        mcp: {
          x: {
            type: 'local',
            command: ['run', '{env:A}', '${A}'],
            environment: { E: '{file:../key}' },
            enabled: true,
          },
        },
      },
      { command: 'run', args: ['a', '${A}'], ownEnv: { E: 'secret' }, cwd: 'HOME/p' },
    ],
    [
      "opencode's remote server",
      'p/opencode.json',
      { mcp: { servers: { x: { type: 'remote', url: 'https://h/', headers: { H: '{env:A}' } } } } },
      { kind: 'auto', headers: { H: 'a' } },
    ],
    [
      "Zed's server",
      'p/.zed/settings.json',
      { context_servers: run({ source: 'custom', args: ['${A}'] }) },
      { command: 'run', args: ['${A}'] },
    ],
    [
      "Zed's older form",
      'p/.zed/settings.json',
      { context_servers: run({ command: { path: 'old', args: ['1'], env: { E: 'e' } } }) },
      { command: 'old', args: ['1'], ownEnv: { E: 'e' } },
    ],
    [
      'fields that are not acted on',
      'p/.cursor/mcp.json',
      { mcpServers: run({ timeout: 5, headers: {} }) },
      { command: 'run' },
      /does not act on: "headers", "timeout"/,
    ],
    [
      'an envFile with a line of spaces and an indented comment',
      'p/.vscode/mcp.json',
      { servers: run({ envFile: '${workspaceFolder}/.env', env: { C: 'own' } }) },
      { ownEnv: { A: '1', B: 'x # y', C: 'own', D: 'é' } },
    ],
  ]) {
    it(`has ${what}`, async () => {
      write('key', ' secret\n');
      write('plugin/.claude-plugin/plugin.json', {});
      write('p/.env', '\ufeffA=1\r\n   \r\nB="x # y"\r\n  # a comment\r\nexport C=3\r\nD=é');
      const found = await reach(name, content);
      assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, found[key]])), expected);
      assert.match(warnings.join(), warning ?? /^$/);
    });
  }

  for (const [name, content, message] of [
    ['a.json', { mcpServers: run({ disabled: true }) }, /is disabled/],
    ['a.toml', '[mcp_servers.x]\ncommand = "run"\nenabled = false', /is disabled/],
    ['.gemini/settings.json', { mcpServers: run(), mcp: { excluded: ['x'] } }, /is disabled/],
    ['.gemini/settings.json', { mcpServers: run(), mcp: { allowed: ['y'] } }, /is disabled/],
    [
      '.claude.json',
      { mcpServers: run(), projects: { '/here': { disabledMcpServers: ['x'] } } },
      /is disabled/,
    ],
    ['a.toml', '[mcp_servers.x]\nurl = "https://h"\nbearer_token_env_var = "N"', /needs the variable N/],
    ['a.json', { servers: run({ envFile: 'none' }) }, /none does not exist/],
    ['a.json', { servers: run({ args: 'a' }) }, /needs a list/],
    ['a.json', { servers: run({ args: [{}] }) }, /other than text in "args"/],
    ['a.json', { servers: { x: { url: 'file:///a' } } }, /not http or https/],
    ['a.json', { servers: run({ args: ['${input:i}'] }) }, /"inputs" does not define/],
    ['a.json', { servers: run({ args: ['${input:i}'] }), inputs: [{ id: 'i' }] }, /has no default/],
    [
      'a.json',
      { servers: run({ args: ['${input:i}'] }), inputs: [{ id: 'i', type: 'command' }] },
      /only its editor/,
    ],
  ]) {
    it(`refuses ${JSON.stringify(content)}`, () =>
      assert.rejects(reach(name, content), { exitStatus: 2, message }));
  }

  it("lets a project of opencode's turn one of the user's servers on or off", () => {
    const servers = { a: { command: ['run'], enabled: false }, b: { command: ['run'] } };
    const files = [
      write('p/opencode.json', { mcp: { a: { enabled: true }, b: { enabled: false } } }),
      write('q/opencode.json', { mcp: servers }),
    ];
    assert.deepEqual(
      readCatalog(files, '/here')
        .slice(0, 2)
        .map(({ fields, isDisabled }) => [fields.command, isDisabled]),
      [
        [['run'], false],
        [['run'], true],
      ],
    );
  });

  it("never reads a variable's value as a variable", () =>
    fc.assert(
      fc.asyncProperty(awkwardText(['${A}', '$A', '{env:A}', '$&']), async (A) => {
        const gemini = await reach(
          '.gemini/settings.json',
          { mcpServers: run({ args: ['<${A}$A'] }) },
          { A },
        );
        const opencode = await reach(
          'opencode.json',
          { mcp: { x: { command: ['run', '<{env:A}'] } } },
          { A },
        );
        assert.deepEqual([gemini.args, opencode.args], [[`<${A}${A}`], [`<${A}`]]);
      }),
    ));

  it("asks for VS Code's inputs on the terminal, each once, and shows no password", async () => {
    const inputs = [
      { id: 'size', type: 'pickString', description: 'Size', options: ['s', { label: 'Large', value: 'l' }] },
      { id: 'name', type: 'promptString', description: 'Name', default: 'usual' },
      { id: 'key', type: 'promptString', description: 'Key', password: true },
    ];
    const env = { MARK: '${input:size} ${input:name} ${input:size} ${input:key}' };
    write('.vscode/mcp.json', { inputs, servers: { x: { command: node, args: [script], env } } });
    const answers = [
      [/Size \(s, l\): $/, 'huge\n'],
      [/Size[^]*Size.*: $/, 'l\n'],
      [/Name \[usual\]: $/, '\n'],
      [/Key: $/, 'hunter2\n'],
    ];
    assert.doesNotMatch(await shell.onTty(['connect x'], answers), /hunter2/);
    assert.equal(JSON.parse(await shell.ok('tools/call where')).mark, 'l usual l hunter2');
  });

  it('starts a server in its workspace, from whichever folder the file is named', async () => {
    write('p/.vscode/mcp.json', { servers: { x: { command: node, args: [script] } } });
    const where = await shell.ok('tools/call where --server x --config p/.vscode/mcp.json');
    assert.equal(JSON.parse(where).cwd, join(shell.home, 'p'));
  });

  it("lists opencode's and Zed's usual files, with what is disabled or ignored, and no secret", async () => {
    write('opencode.json', {
      mcp: {
        a: {
          type: 'local',
          command: ['run', '--token', 'SECRET1'],
          environment: { K: 'SECRET2' },
          timeout: 1,
        },
      },
    });
    write('.config/zed/settings.json', {
      theme: 'x',
      context_servers: { b: { enabled: false, settings: { any: 'SECRET3' } } },
    });
    const shown = await Promise.all(
      ['list', 'show a', 'show b'].map((command) => shell.ok(`servers/${command}`)),
    );
    assert.match(shown[0], /^a +stdio +run --token \*\*\* .*\nb .*disabled$/m);
    assert.match(shown[1], /ignored: \[\s+"timeout"/);
    assert.doesNotMatch(String(shown), /SECRET/);
    await shell.fails(2, /has no "mcpServers"/, 'servers/list --config', write('other.json', { a: 1 }));
  });
});
