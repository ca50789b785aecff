import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { manners } from '../support/agents';
import { connected, script, shared, showSequences, tell, usesOwnEditor } from '../support/editor';
import { afterTest } from '../support/scratch';

describe('the real agents', () => {
  usesOwnEditor();
  beforeEach(showSequences);

  async function connect(label, verb = 'Connect') {
    const { window } = shared;
    await window.command('termspan.connectAgents');
    await window.pick(new RegExp(`^${verb} ${label}`));
    assert.match(await window.dialog().innerText(), /Termspan will run:\s+\w+ (mcp|extensions)/);
    await window.press('Run');
    await window.toast(`${label} is ${verb.toLowerCase()}ed`).waitFor();
    if (verb === 'Connect') afterTest(() => connect(label, 'Disconnect'));
  }

  /** Types a command into a new terminal, with a prompt on which the model sets this title. */
  async function ask(command, title, cwd?) {
    const { prompt, request } = script(['set_session_title', { title }]);
    const terminal = await shared.window.terminal({ cwd });
    await terminal.show();
    // Claude Code connects its servers in the background, so a prompt on its command line may beat them.
    await terminal.send(command === 'claude' ? command : `${command} "${prompt}"`);
    if (command === 'claude') await connected(/for shortcuts/).then(() => tell(prompt));
    return { terminal, answered: () => request(1) };
  }

  const titleTools = ({ tools }) => tools.filter((name) => name.endsWith('set_session_title'));

  it('gives plain claude the tools with no set-up', async () => {
    const { terminal, answered } = await ask('claude', 'Claude at work');
    assert.equal(titleTools(await answered()).length, 1);
    await terminal.named('✓ Claude at work');
  });

  it('leaves claude alone when that is turned off', async () => {
    await shared.window.set('termspan.claude.autoConnect', false);
    assert.deepEqual(titleTools(await (await ask('claude -p', 'None')).answered()), []);
  });

  it('gives claude one server, not two, when it is connected as well', async () => {
    await connect('Claude Code');
    const request = await (await ask('claude', 'Once')).answered();
    assert.equal(titleTools(request).length, 1);
    assert.doesNotMatch(JSON.stringify(request.body), /split_window/);
  });

  it('gives claude one server, not two, when release 0.1.0 has connected it', async () => {
    const { env, home } = shared.editor.profile;
    const claude = (...args) =>
      assert.equal(spawnSync('claude', ['mcp', ...args], { env, cwd: home }).status, 0);
    claude('add', '--scope', 'user', 'termspan', '--', join(home, '.termspan/bin/termspan'), 'mcp');
    afterTest(() => claude('remove', '--scope', 'user', 'termspan'));
    const request = await (await ask('claude', 'Still once')).answered();
    assert.deepEqual(titleTools(request), ['mcp__termspan__set_session_title']);
  });

  it('connects Gemini, and follows its state', async () => {
    await connect('Gemini CLI');
    await shared.window.showAgents();
    const { terminal, answered } = await ask('gemini -i', 'Gemini at work');
    await shared.window.row(/do task.*needs you · Gemini CLI/).waitFor({ timeout: 60_000 });
    await shared.window.shows(/Allow once/);
    await shared.window.page.keyboard.press('Enter');
    await shared.window.row(/Gemini at work.*finished/).waitFor();
    assert.equal(titleTools(await answered()).length, 1);
    await terminal.named('✓ Gemini at work');
  });

  it("connects Codex, and plain codex never retitles another's tab", async () => {
    await connect('Codex');
    const config = join(shared.editor.profile.home, '.codex', 'config.toml');
    const approve = '[mcp_servers.termspan]\ndefault_tools_approval_mode = "approve"';
    writeFileSync(config, readFileSync(config, 'utf8').replace('[mcp_servers.termspan]', approve));
    const own = await ask('codex --no-daemon', 'Codex at work');
    await own.terminal.named(/Codex at work$/);
    const first = await ask('codex', 'First');
    await first.terminal.named(/First$/);
    await (await ask('codex', 'Elsewhere', shared.editor.profile.root)).terminal.named(/Elsewhere$/);
    const second = await ask('codex', 'Second');
    assert.match((await second.answered()).conversation, /cannot tell which terminal/);
    for (const { terminal } of [own, first, second]) assert.doesNotMatch(await terminal.name(), /Second/);
  });

  const inPlugin = (name) => `mcp__plugin_termspan_termspan__${name}`;
  // Codex keeps the list that it began with, so it does what the result of create_session tells it.
  for (const [id, create, list, asksToCreate, asksToList] of [
    ['claude', inPlugin('create_session'), [inPlugin('list_sessions'), {}]],
    ['gemini', 'create_session', ['list_sessions', {}], /Allow once/, /Allow once/],
    [
      'codex',
      'create_session',
      manners.codex.shell('~/.termspan/bin/termspan tools/call list_sessions --server editor'),
      /Allow/,
      manners.codex.asks,
    ],
  ]) {
    it(`keeps the tmux tools from ${id} until it has made a session, and then lets it use them`, async () => {
      const { window, editor } = shared;
      afterTest(() => spawnSync('tmux', ['kill-server'], { env: editor.profile.env }));
      const turn = async (step, asks) => {
        const { prompt, request } = script(step);
        await tell(prompt);
        if (asks) await window.shows(asks).then(() => window.page.keyboard.press('Enter'));
        const requests = [await request(0), await request(1)];
        await window.shows(new RegExp(`${prompt}[^]*Finished`));
        return requests;
      };
      if (id === 'gemini') await connect('Gemini CLI');
      await window.command('termspan.newAgent', id);
      await window.maximisePanel();
      await connected(manners[id].ready);

      const [before] = await turn([create, { session_name: 'made' }], asksToCreate);
      assert.match(JSON.stringify(before.body), /create_session/);
      assert.doesNotMatch(JSON.stringify(before.body), /split_window/);
      const [, after] = await turn(list, asksToList);
      assert.equal(after.conversation.match(/session_created/g).length, 2, after.conversation.slice(-800));
    });
  }

  it('copies a configuration for any other client', async () => {
    await shared.window.command('termspan.connectAgents');
    await shared.window.pick('Copy MCP Configuration');
    await shared.window.toast('Copied').waitFor();
    const { termspan } = JSON.parse(
      await shared.window.run((api) => api.env.clipboard.readText()),
    ).mcpServers;
    assert.deepEqual(termspan, {
      command: join(shared.editor.profile.home, '.termspan/bin/termspan'),
      args: ['mcp', '--lean'],
    });
  });
});
