import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shared, showSequences, usesEditor } from '../support/editor';
import { afterTest, waitFor } from '../support/scratch';

describe('the real agents', () => {
  usesEditor();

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
  async function ask(command, title) {
    const word = `task${shared.model.scripts.size}x`;
    shared.model.scripts.set(word, [['set_session_title', { title }]]);
    const terminal = await shared.window.terminal();
    await terminal.show();
    if (command === 'claude') await typeToClaude(terminal, `do ${word}`);
    else await terminal.send(`${command} "do ${word}"`);
    const requests = () =>
      shared.model.requests.filter((request) => request.word === word && request.tools.length > 0);
    return { terminal, answered: () => waitFor("the tool's result", () => requests()[1], 60_000) };
  }

  /** Claude Code connects its servers in the background, so a prompt on its command line may beat them. */
  async function typeToClaude(terminal, prompt) {
    const { window } = shared;
    await terminal.send('claude');
    await window.shows(/for shortcuts/);
    await waitFor('its server', () => window.log().includes(`from terminal ${terminal.id}`));
    await window.page.keyboard.type(prompt, { delay: 20 });
    await window.shows(new RegExp(prompt));
    await window.page.keyboard.press('Enter');
  }

  const titleTools = ({ tools }) => tools.filter((name) => name.endsWith('set_session_title'));

  it('gives plain claude the tools with no set-up', async () => {
    const { terminal, answered } = await ask('claude', 'Claude at work');
    assert.equal(titleTools(await answered()).length, 1);
    await terminal.named('Claude at work');
  });

  it('leaves claude alone when that is turned off', async () => {
    await shared.window.set('termspan.claude.autoConnect', false);
    assert.deepEqual(titleTools(await (await ask('claude -p', 'None')).answered()), []);
  });

  it('gives claude one server, not two, when it is connected as well', async () => {
    await connect('Claude Code');
    assert.equal(titleTools(await (await ask('claude', 'Once')).answered()).length, 1);
  });

  it('connects Gemini', async () => {
    await connect('Gemini CLI');
    const { terminal, answered } = await ask(
      'gemini --allowed-mcp-server-names=termspan --approval-mode=yolo -i',
      'Gemini at work',
    );
    assert.equal(titleTools(await answered()).length, 1);
    await terminal.named('Gemini at work');
  });

  it("connects Codex, and plain codex never retitles another's tab", async () => {
    await showSequences();
    await connect('Codex');
    const config = join(shared.editor.profile.home, '.codex', 'config.toml');
    const approve = '[mcp_servers.termspan]\ndefault_tools_approval_mode = "approve"';
    writeFileSync(config, readFileSync(config, 'utf8').replace('[mcp_servers.termspan]', approve));
    const own = await ask('codex --no-daemon', 'Codex at work');
    await own.terminal.named(/Codex at work$/);
    const first = await ask('codex', 'First');
    await first.answered();
    const second = await ask('codex', 'Second');
    assert.match((await second.answered()).conversation, /cannot tell which terminal/);
    for (const { terminal } of [own, first, second]) assert.doesNotMatch(await terminal.name(), /Second/);
  });

  it('copies a configuration for any other client', async () => {
    await shared.window.command('termspan.connectAgents');
    await shared.window.pick('Copy MCP Configuration');
    await shared.window.toast('Copied').waitFor();
    const { termspan } = JSON.parse(
      await shared.window.run((api) => api.env.clipboard.readText()),
    ).mcpServers;
    assert.deepEqual(termspan, {
      command: join(shared.editor.profile.home, '.termspan/bin/termspan'),
      args: ['mcp'],
    });
  });
});
