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
    assert.equal(titleTools(await (await ask('claude', 'Once')).answered()).length, 1);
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

  for (const id of ['claude', 'codex', 'gemini']) {
    it(`lists the tmux tools for ${id} once it has made a session`, async () => {
      const { window, editor } = shared;
      afterTest(() => spawnSync('tmux', ['kill-server'], { env: editor.profile.env }));
      if (id === 'gemini') await connect('Gemini CLI');
      const first = script(['create_session', { session_name: 'made' }]);
      await window.command('termspan.newAgent', id);
      await window.maximisePanel();
      await connected(manners[id].ready);
      await tell(first.prompt);
      const has = ({ body, conversation }) => [JSON.stringify(body.tools).includes('split_window'), conversation.includes('split_window'), JSON.stringify(body.tools).length];
      console.log(has(await first.request(0)));
      if (id !== 'claude') { await window.shows(/Allow/); await window.page.keyboard.press('Enter'); }
      console.log(has(await first.request(1)), (await first.request(1)).conversation.slice(-1500));
      await window.shows(/Finished/);
      const second = script(['list_sessions', {}]);
      await tell(second.prompt);
      console.log(has(await second.request(0)));
      if (id === 'gemini') { await window.shows(/Allow once/); await window.page.keyboard.press('Enter'); }
      console.log((await second.request(1)).conversation.slice(-600));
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
