import assert from 'node:assert/strict';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { printable } from '../../src/base/text';
import { transportConfigOf } from '../../src/client/catalog/entries';
import { readCatalog } from '../../src/client/catalog/files';
import { argumentsOf } from '../../src/client/values';
import { fieldsOf, readAnswer } from '../../src/wire/forms';
import { awkwardText, cleansUp } from '../support/scratch';
import { scratchShell } from '../support/shell';

const json = (key) => `{
  // a comment
  "${key}": {
    "サーバー": { "command": "run me", "args": ["\${workspaceFolder}/é", "\${A}", "\${env:A}", "\${B:-b}",], /* more */
      "env": { "N": 5 }, },
  },
}
`;
const savings = {
  plain: (text) => text,
  'a BOM and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'a replacement character': (text) => text.replace('a comment', '\ufffd'),
  'tabs and no final line break': (text) => text.replaceAll('  ', '\t').trimEnd(),
};

describe('catalogs', () => {
  cleansUp();
  let shell;
  beforeEach(() => {
    shell = scratchShell();
  });
  const write = (name, content) => {
    const file = join(shell.home, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      typeof content === 'object' && !Buffer.isBuffer(content) ? JSON.stringify(content) : content,
    );
    return file;
  };

  for (const [name, text] of [
    ['.mcp.json', json('mcpServers')],
    ['.vscode/mcp.json', json('servers')],
    ['.cursor/mcp.json', json('mcpServers')],
    ['.gemini/settings.json', json('mcpServers')],
  ]) {
    it(`reads ${name} saved with ${Object.keys(savings).join(', ')}`, async () => {
      for (const save of Object.values(savings)) {
        const [entry] = readCatalog([write(`my project/${name}`, save(text))], '/');
        const expected = {
          kind: 'stdio',
          command: 'run me',
          args: [`${shell.home}/my project/é`, 'a', 'a', 'b'],
          env: { A: 'a', N: '5' },
          ownEnv: { N: '5' },
          cwd: `${shell.home}/my project`,
        };
        assert.deepEqual(
          [entry.name, await transportConfigOf(entry, { env: { A: 'a' } })],
          ['サーバー', expected],
        );
      }
    });
  }

  it('finds the usual files, masks their secrets, and runs nothing', async () => {
    const args = [
      'ran',
      '--api-key',
      'SECRET1',
      '--token=SECRET2',
      'postgres://me:SECRET3@db/x',
      'Authorization: Bearer SECRET4',
      '{"host":"x","apiKey":"SECRET9"}',
      'Server=db;Password=SECRET10',
      '--env=DB_PASS=SECRET11',
    ];
    write('.mcp.json', { mcpServers: { a: { command: 'touch', args, env: { X: 'SECRET5', Y: '${Y}' } } } });
    write('.claude.json', {
      mcpServers: { a: { command: 'shadowed' } },
      projects: {
        [shell.home]: {
          mcpServers: { b: { url: 'https://h/mcp?k=SECRET6', headers: { 'X-A': 'SECRET7' } } },
        },
      },
    });
    write('.codex/config.toml', '[mcp_servers.c]\nurl = "https://h"\nbearer_token = "SECRET8"');
    assert.deepEqual(
      (await shell.json('servers/list')).servers.map(({ name }) => name),
      ['editor', 'a', 'c', 'b'],
    );
    const shown = await Promise.all(
      ['list', 'show a', 'show b', 'show c'].map((command) => shell.ok(`servers/${command}`)),
    );
    assert.doesNotMatch(String(shown), /SECRET|shadowed/);
    assert.match(shown[1], /"Y": "\$\{Y\}"/);
    assert.ok(!existsSync(join(shell.home, 'ran')));
  });

  for (const [name, text, reason] of [
    ['a.json', '{\r\n"mcpServers": {\r\n"x": {"command" "y"}}}', /a.json:3: colon expected/],
    ['a.toml', '[mcp_servers.x]\ncommand = SECRET', /a.toml:2: (?![^]*SECRET)/],
    [
      'a.json',
      '{"mcpServers": {"x": {\n"command": "y",\n"env": {"K": "${env:NOT_SET}"}}}}',
      /a.json:3: .*NOT_SET, which is not set/,
    ],
    [
      'a.json',
      '{"servers": {"x": {"url": "https://h",\n"headers": {"K": "${config:key}"}}}}',
      /a.json:2: .*only its editor/,
    ],
    ['a.json', '{"servers": {"x": {}}}', /neither a "command" nor a "url"/],
    ['a.json', Buffer.from('{"servers": {"\xe9": {}}}', 'latin1'), /Save it as UTF-8/],
  ]) {
    it(`names the fault ${reason.source}`, () =>
      shell.fails(2, reason, 'connect x --config', write(name, text)));
  }
});

describe('arguments and answers', () => {
  it('pass any text to a string, and any JSON with :=', () => {
    const schema = {
      properties: { s: { anyOf: [{ $ref: '#/$defs/text' }, { type: 'null' }] } },
      $defs: { text: { type: 'string' } },
    };
    fc.assert(
      fc.property(fc.oneof(awkwardText(['\n']), fc.json()), fc.json(), (text, raw) => {
        assert.deepEqual(argumentsOf([`s=${text}`, `j:=${raw}`], schema), { s: text, j: JSON.parse(raw) });
      }),
    );
  });

  it('lose no digit, and take no key twice', () => {
    assert.deepEqual(argumentsOf(['a=007', 'b=12345678901234567890', 'c=1.5', 'd=true']), {
      a: '007',
      b: '12345678901234567890',
      c: 1.5,
      d: true,
    });
    assert.throws(
      () => argumentsOf(['n=12345678901234567890'], { properties: { n: { type: 'integer' } } }),
      /too large/,
    );
    for (const words of [['a=1', 'a=2'], ['a'], ['a:=x']])
      assert.throws(() => argumentsOf(words), { exitStatus: 2 });
  });

  it("leave no control character in a server's text", () => {
    fc.assert(
      fc.property(
        awkwardText(['\x1b', '\x1b[', '\x1b]', '\x07', '\x9b', '\r']),
        (text) => !/\p{Cc}/u.test(printable(text)),
      ),
    );
  });

  for (const [schema, typed, expected] of [
    [{ type: 'boolean' }, 'Yes', { value: true }],
    [{ type: 'boolean' }, 'maybe', { problem: 'Answer yes or no.' }],
    [{ type: 'integer' }, '1.5', { problem: 'Give a whole number.' }],
    [{ type: 'number', maximum: 2 }, '3', { problem: 'The greatest value is 2.' }],
    [{ type: 'string', enum: ['a'] }, 'b', { problem: 'Choose from: a.' }],
    [
      { type: 'array', items: { anyOf: [{ const: 'a' }, { const: 'b' }] }, default: ['a', 'b'] },
      '',
      { value: ['a', 'b'] },
    ],
    [{ type: 'string' }, '', {}],
  ]) {
    it(`read "${typed}" for ${JSON.stringify(schema)}`, () =>
      assert.deepEqual(readAnswer(fieldsOf({ properties: { x: schema } })[0], typed), expected));
  }
});
