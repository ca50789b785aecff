import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { describeResult } from '../../src/cli/client/rendering';
import { argumentsOf, objectIn } from '../../src/client/values';
import { isRunning } from '../../src/system/processes/running';
import { runCli } from '../support/clients';
import { afterTest, cleansUp, waitFor } from '../support/scratch';
import { fixtureServer, scratchShell, serverOf } from '../support/shell';

describe("the MCP client's calls", () => {
  cleansUp();
  let shell;
  beforeEach(() => {
    shell = scratchShell();
  });
  const connect = (...more) => shell.json('connect --name fx', '--', fixtureServer, ...more);

  it("describe a tool's arguments, by tools/get and by --help", async () => {
    await shell.fails(
      0,
      /cannot be described[^]*Usage: termspan tools\/call TOOL/,
      'tools/call get-sum --help',
    );
    await shell.ok('connect --', serverOf('everything'));
    const text = await shell.ok('tools/get get-structured-content');
    assert.match(text, /^Usage: termspan tools\/call get-structured-content location=<string>\n/);
    assert.match(
      text,
      /location {2}string, required\n {4}Choose city\n {4}One of: "New York", [^]*Result:\n {2}temperature/,
    );
    assert.equal(await shell.ok('tools/call get-structured-content location=x --help'), text);
    assert.equal((await shell.json('tools/get get-sum')).inputSchema.properties.a.type, 'number');
    await shell.fails(1, /lists no tool "nope"/, 'tools/get nope');
  });

  it('describe references, alternatives and nested objects, also in a schema that holds itself', () => {
    const node = {
      type: 'object',
      required: ['kids'],
      properties: { kids: { type: 'array', items: { $ref: '#/$defs/node' } } },
    };
    const mode = { anyOf: [{ const: 'a' }, { type: 'null' }], default: 'a', description: 'How\x1b[2J' };
    const inputSchema = { $defs: { node }, properties: { mode, tree: { $ref: '#/$defs/node' } } };
    assert.deepEqual(describeResult('tools/get', { name: 't', inputSchema }, {}).split('\n').slice(2), [
      'Arguments:',
      '  mode  string or null, default "a"',
      '    How',
      '    One of: "a"',
      '  tree  object',
      '    kids  array of object, required',
      '      kids  array of object, required',
    ]);
  });

  it('take an argument as any alternative of the schema has it', () => {
    const alternative = (kind, type, own) => ({
      properties: { kind: { const: kind }, value: { type }, [own]: {} },
      required: ['kind', own],
    });
    const inputSchema = {
      oneOf: [alternative('id', 'integer', 'depth'), alternative('name', 'string', 'lang')],
    };
    assert.deepEqual(argumentsOf(['value=bob'], inputSchema), { value: 'bob' });
    assert.match(
      describeResult('tools/get', { name: 't', inputSchema }, {}),
      /t kind=<string> \[value=<integer\|string>\] \[depth=<value>\] \[lang[^]*One of: "id", "name"/,
    );
  });

  it("show an older server's own refusal to start", async () => {
    const refuse = `require('readline').createInterface(process.stdin).on('line', (line) => line.includes('"initialize"') && console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, error: { code: -32000, message: 'No key' } })))`;
    await shell.fails(3, /No key\ncode: -32000/, 'connect --', [process.execPath, '-e', refuse]);
  });

  it('say that a session has ended when its restart was interrupted', async () => {
    await shell.ok('connect --name fx --era modern --', fixtureServer, 'late');
    const restart = shell.start('sessions/restart');
    await waitFor('the new server', () => shell.recorded().length === 2);
    restart.kill('SIGINT');
    await restart.ended;
    await shell.fails(3, /did not connect: Cancelled[^]*sessions\/restart/, 'ping');
  });

  it('take a JSON object, and warn of an argument that the schema does not have', async () => {
    await connect();
    const { stdout, stderr } = await shell.run('tools/call echo', ['{"id": "a b", "n": 1}'], 'n=2 idd=3');
    assert.deepEqual(JSON.parse(stdout).args, { id: 'a b', n: 2, idd: 3 });
    assert.equal(
      stderr,
      'termspan: echo has no argument idd, which is sent all the same. It takes id, n, list.\n',
    );
    assert.equal((await shell.run('tools/call echo n=1')).stderr, '');
    await shell.fails(2, /\{id:1\} is not a JSON object/, 'tools/call echo {id:1}');
  });

  it('refuse a number that would be rounded, however it is given', async () => {
    await connect();
    for (const given of [
      'id:=9007199254740993',
      'list=[9007199254740993]',
      '{"n":1e999}',
      '--meta {"a":9007199254740993}',
    ])
      await shell.fails(2, /too large to be sent exactly/, `tools/call echo n=1 ${given}`);
    assert.equal(
      (await runCli(['tools/call', 'echo', '-'], shell.env, { input: '{"id":9007199254740993}' })).status,
      2,
    );
    fc.assert(
      fc.property(fc.bigInt({ min: -(2n ** 80n), max: 2n ** 80n }), fc.string(), (number, text) => {
        assert.ok(objectIn(JSON.stringify({ [text]: `${text}${number}` }), 'it'));
        let sent;
        try {
          sent = JSON.stringify(argumentsOf([`n:=[${JSON.stringify(text)},${number}]`]).n[1]);
        } catch {
          return assert.ok(!Number.isSafeInteger(Number(number)));
        }
        assert.equal(sent, String(number));
      }),
    );
  });

  for (const era of ['legacy', 'modern']) {
    it(`ping, and keep an error's code and data, in the ${era} era`, async () => {
      await shell.ok(`connect --name fx --era ${era} --`, fixtureServer);
      assert.match(await shell.ok('ping'), /^fx answered in [\d.]+ ms\.$/);
      await shell.fails(1, /no such row\ncode: 404\ndata: \{\n {2}"status": 404/, 'tools/call missing');
      for (const where of [[], ['--', ...fixtureServer]]) {
        const { error } = JSON.parse((await shell.run('tools/call missing --format json', where)).stdout);
        assert.deepEqual([error.code, error.data], [404, { status: 404 }]);
      }
      if (era === 'legacy')
        await shell.fails(1, /code: -32042[^]*https:\/\/example.com\/in/, 'tools/call login');
    });
  }

  it('save binary content, replace only the named file, and make no call whose result could not be saved', async () => {
    await connect();
    const read = (name) => readFileSync(join(shell.home, name), 'latin1');
    for (const name of ['a.png', 'a-2.png']) writeFileSync(join(shell.home, name), 'old');
    assert.equal(await shell.ok('tools/call pictures --output a.png'), 'before one\nbefore two');
    assert.deepEqual(['a.png', 'a-2.png', 'a-3.png'].map(read), ['\0\xffone', 'old', '\0\xfftwo']);
    for (const file of ['none/a', '.'])
      await shell.fails(2, /--output cannot write/, `tools/call count --output ${file}`);
    assert.equal(await shell.ok('tools/call count --output a.png'), '');
    await shell.fails(1, /it failed/, 'tools/call fail --output a.png');
    assert.equal(read('a.png'), '1');
    if (process.platform === 'linux')
      await shell.fails(1, /was not saved[^]*\n2\n/, 'tools/call count --output /dev/full');
  });

  it('restart a session, alive or ended, once its old server has saved its work', async () => {
    const { pid } = await connect('saving');
    await shell.ok('tools/call count');
    const restarted = await shell.json('sessions/restart');
    assert.deepEqual(
      [isRunning(pid), shell.recorded().slice(1)],
      [false, ['saved', `started ${restarted.pid}`]],
    );
    await shell.fails(3, /sessions\/restart/, 'tools/call die');
    assert.equal(await shell.ok('sessions/restart fx'), 'Restarted fx.');
    assert.equal(await shell.ok('tools/call count'), '1');
  });

  it('print a one-shot result before its server has exited, and end only once it has', async () => {
    const command = shell.start('tools/call count --', [...fixtureServer, 'stubborn']);
    command.stdin.end();
    await once(command.stdout, 'data');
    const pid = Number(/^started (\d+)/.exec(shell.recorded()[0])[1]);
    assert.equal(isRunning(pid), true);
    const { status, stdout } = await command.ended;
    assert.deepEqual([status, stdout, isRunning(pid)], [0, '1\n', false]);
  });

  it('connect to a server of 2026-07-28 alone that takes 4 seconds to start', async () => {
    assert.equal((await connect('late')).protocolVersion, '2026-07-28');
    assert.equal(await shell.ok('tools/call count'), '1');
  });

  for (const status of [404, 400]) {
    it(`go on in a new HTTP session when the server answers ${status} for the old one, and run once`, async () => {
      const state = { session: 0, calls: 0, levels: 0, isOpen: true };
      const server = createServer(async (request, response) => {
        if (request.method !== 'POST') return response.writeHead(405).end();
        const { id, method } = JSON.parse(String(Buffer.concat(await request.toArray())));
        if (method === 'initialize' && !state.isOpen) return response.writeHead(500).end();
        if (method === 'initialize') state.session++;
        else if (request.headers['mcp-session-id'] !== String(state.session))
          return response.writeHead(status).end('No valid session ID');
        if (id === undefined) return response.writeHead(202).end();
        const results = {
          initialize: () => ({
            protocolVersion: '2025-11-25',
            capabilities: { tools: {}, logging: {}, resources: { subscribe: true } },
            serverInfo: { name: 'x', version: '1' },
          }),
          'logging/setLevel': () => {
            state.levels++;
            return {};
          },
          'resources/subscribe': () => {
            state.isSubscribed = true;
            return {};
          },
          'tools/list': () => ({ tools: [{ name: 'count', inputSchema: { type: 'object' } }] }),
          'tools/call': () => {
            state.calls++;
            return { content: [{ type: 'text', text: String(state.calls) }] };
          },
        };
        response.writeHead(200, { 'content-type': 'application/json', 'mcp-session-id': state.session });
        response.end(JSON.stringify({ jsonrpc: '2.0', id, result: results[method]?.() ?? {} }));
      }).listen(0, '127.0.0.1');
      await once(server, 'listening');
      afterTest(() => server.close());
      await shell.ok(`connect --era legacy http://127.0.0.1:${server.address().port}/mcp`);
      await shell.ok('logging/setLevel info');
      const updates = shell.start('resources/subscribe note://a');
      await waitFor('the subscription', () => state.isSubscribed);
      await shell.ok('tools/call count');
      state.session++;
      const results = await Promise.all([1, 2, 3].map(() => shell.run('tools/call count')));
      assert.deepEqual(results.map(({ stdout }) => stdout).sort(), ['2\n', '3\n', '4\n']);
      assert.match(results.map(({ stderr }) => stderr).join(), /had forgotten this session/);
      assert.deepEqual([state.session, state.levels], [3, 2]);
      assert.match((await updates.ended).stderr, /Subscribe again/);
      Object.assign(state, { session: 9, isOpen: false });
      await shell.fails(3, /gave no new one/, 'tools/call count');
    });
  }
});
