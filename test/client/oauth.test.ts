import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createMcpHandler } from '@modelcontextprotocol/server';
import fixture from '../support/mcp-server.cjs';
import { afterTest, cleansUp, waitFor } from '../support/scratch';
import { scratchShell } from '../support/shell';

/** The fixture server over HTTP, behind a login whose tokens the test can revoke. */
async function guardedServer() {
  const state = {
    access: undefined,
    refresh: undefined,
    logins: 0,
    denies: false,
    issued: 0,
    refreshes: 0,
    refused: 0,
  };
  const mcp = createMcpHandler(fixture.createServer);
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, origin);
    const body = String(Buffer.concat(await request.toArray()));
    const reply = (status, value, headers = {}) =>
      response
        .writeHead(status, { 'content-type': 'application/json', ...headers })
        .end(JSON.stringify(value));
    if (url.pathname.includes('protected-resource'))
      return reply(200, { resource: `${origin}/mcp`, authorization_servers: [origin] });
    if (url.pathname.includes('authorization-server')) {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${origin}/${name}`,
      ]);
      return reply(200, {
        issuer: origin,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
        ...Object.fromEntries(endpoints),
      });
    }
    if (url.pathname === '/registration') return reply(201, { ...JSON.parse(body), client_id: 'client' });
    if (url.pathname === '/authorization') {
      state.logins++;
      const back = url.searchParams.get('redirect_uri');
      state.forged = (await fetch(`${back}?code=forged&state=wrong`)).status;
      return reply(
        302,
        {},
        {
          location: `${back}?${state.denies ? 'error=access_denied' : 'code=good'}&state=${url.searchParams.get('state')}`,
        },
      );
    }
    if (url.pathname === '/token') {
      const form = new URLSearchParams(body);
      if (form.has('refresh_token')) {
        state.refreshes++;
        if (await state.beforeRefresh?.(reply, response)) return;
      }
      if (form.get('code') !== 'good' && form.get('refresh_token') !== state.refresh)
        return reply(400, { error: 'invalid_grant' });
      state.issued++;
      state.access = `SECRET-a${state.issued}`;
      state.refresh = `SECRET-r${state.issued}`;
      return reply(200, {
        access_token: state.access,
        refresh_token: state.refresh,
        token_type: 'Bearer',
        expires_in: 60,
      });
    }
    if (request.headers.authorization !== `Bearer ${state.access}`) {
      state.refused++;
      await state.beforeRefusal?.(state.refused);
      return reply(401, {}, { 'www-authenticate': 'Bearer' });
    }
    const answer = await mcp.fetch(
      new Request(url, { method: request.method, headers: request.headers, body: body || undefined }),
    );
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  afterTest(() => {
    server.close();
    server.closeAllConnections();
  });
  return Object.assign(state, { url: `${origin}/mcp` });
}

describe('OAuth', () => {
  cleansUp();
  let shell, server;
  beforeEach(async () => {
    server = await guardedServer();
    shell = scratchShell({ BROWSER: join(__dirname, '../support/browser.cjs') });
  });

  it('logs in at connect, refreshes mid-session, and logs in again when it must', async () => {
    assert.equal((await shell.json('connect', server.url)).protocolVersion, '2026-07-28');
    const first = Number(await shell.ok('tools/call count'));
    server.access = 'expired';
    await shell.ok('tools/call count');
    assert.deepEqual([server.logins, server.forged], [1, 400]);
    server.access = 'revoked';
    server.refresh = 'revoked';
    await shell.fails(4, /--stored-auth-only/, 'tools/call count --stored-auth-only');
    assert.equal(Number(await shell.ok('tools/call count')), first + 2);
    await shell.ok('connect --relogin', server.url);
    assert.equal(server.logins, 3);
  });

  it('keeps a private, versioned store that can be listed and cleared', async () => {
    await shell.fails(4, /no login is stored/, 'tools/list --stored-auth-only --server', server.url);
    await shell.ok('tools/list --server', server.url);
    await shell.ok('tools/list --stored-auth-only --server', server.url);
    const folder = join(shell.home, '.termspan', 'logins');
    const [file, ...others] = readdirSync(folder).map((name) => join(folder, name));
    assert.deepEqual(
      [statSync(file).mode & 0o777, JSON.parse(readFileSync(file, 'utf8')).version, others, server.logins],
      [0o600, 1, [], 1],
    );
    assert.match(await shell.ok('auth/list'), /^http:\S+\/mcp +\d{4}-\S+ +refreshable$/);
    await shell.fails(2, /Add --yes/, 'auth/clear --all');
    await shell.ok('auth/clear', server.url);
    await shell.fails(2, /No login is stored/, 'auth/clear', server.url);
    await shell.ok('tools/list --server', server.url);
    assert.deepEqual([await shell.json('auth/clear --all --yes'), readdirSync(folder)], [{ cleared: 1 }, []]);
  });

  const storedOnly = () => shell.run('tools/list --stored-auth-only --server', server.url);
  const expire = async () => {
    await shell.ok('tools/list --server', server.url);
    Object.assign(server, { access: 'expired', refused: 0 });
  };

  for (const [when, waitsFor] of [
    ['at once', () => server.refused >= 3],
    ['one just after another', (nth) => server.refused >= 3 && (nth === 1 || server.issued > 1)],
  ]) {
    it(`refreshes a rotating token once for commands that find it expired ${when}, and all work`, async () => {
      await expire();
      server.beforeRefusal = (nth) => waitFor('the other commands', () => waitsFor(nth));
      for (const { status, stderr } of await Promise.all([storedOnly(), storedOnly(), storedOnly()]))
        assert.equal(status, 0, stderr);
      assert.deepEqual([server.refreshes, server.logins], [1, 1]);
      server.access = 'expired';
      assert.equal((await storedOnly()).status, 0);
    });
  }

  it('keeps the login when a refresh fails for a passing reason', async () => {
    await expire();
    for (const failure of [
      (reply) => reply(503, { error: 'invalid_grant' }),
      (_reply, response) => response.destroy(),
      (reply) => reply(200, { padding: 'x'.repeat(300_000) }),
    ]) {
      server.beforeRefresh = failure;
      await shell.fails(3, /could not be refreshed.*It is kept/, 'tools/list --server', server.url);
    }
    server.beforeRefresh = undefined;
    assert.deepEqual([(await storedOnly()).status, server.logins], [0, 1]);
  });

  it('stores the new tokens of a refresh whose session is disconnected meanwhile', async () => {
    await shell.ok('connect', server.url);
    server.access = 'expired';
    let disconnect;
    server.beforeRefresh = async () => {
      disconnect = shell.start('disconnect');
      await waitFor('the session to go', async () => (await shell.ok('sessions/list')) === 'No sessions.');
    };
    await shell.run('tools/call count');
    await disconnect.ended;
    server.beforeRefresh = undefined;
    assert.deepEqual([(await storedOnly()).status, server.refreshes], [0, 1]);
  });

  it('registers again when the server has forgotten the client', async () => {
    await expire();
    server.beforeRefresh = (reply) => reply(401, { error: 'invalid_client' });
    await shell.ok('tools/list --server', server.url);
    assert.equal(server.logins, 2);
  });

  it('moves a damaged login aside, and never overwrites that of a later release', async () => {
    await expire();
    const folder = join(shell.home, '.termspan', 'logins');
    const [name] = readdirSync(folder);
    writeFileSync(join(folder, name), '{"version":2}');
    await shell.fails(3, /later release/, 'tools/list --server', server.url);
    writeFileSync(join(folder, name), '{"vers');
    await shell.ok('tools/list --server', server.url);
    assert.deepEqual(readdirSync(folder), [name, `${name}.damaged`]);
    await shell.ok('auth/clear', server.url);
    assert.deepEqual(readdirSync(folder), []);
  });

  it('exits with 4 when the user refuses, or a header is wrong', async () => {
    server.denies = true;
    await shell.fails(4, /login failed/, 'connect', server.url);
    await shell.fails(4, /refuses these credentials/, 'connect', server.url, '--header', [
      'Authorization: Bearer ${HOME}',
    ]);
    server.access = shell.home;
    await shell.ok('connect', server.url, '--header', ['Authorization: Bearer ${HOME}']);
  });
});
