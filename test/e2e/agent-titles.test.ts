import assert from 'node:assert/strict';
import { realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { ensureAgents } from '../../scripts/programs';
import { quote } from '../../src/system/shells';
import {
  acceptSetUp,
  connected,
  gate,
  script,
  shared,
  showSequences,
  tell,
  trustCodexHooks,
  usesEditor,
  usesOwnEditor,
} from '../support/editor';
import { afterTest, scratchFolder } from '../support/scratch';
import { Terminal } from '../support/window';

const ready = { claude: /for shortcuts/, codex: /OpenAI Codex[^]*scripted/, gemini: /Type your message/ };

/** Types a command into a new terminal, which stays in front until the agent has connected. */
async function byHand(command, agent) {
  const terminal = await shared.window.terminal();
  await terminal.show();
  await terminal.send(command);
  return connected(ready[agent]);
}

/** Gives the agent in front a task, on which it titles its tab from the background and works on until `finish`. */
async function workInBackground(terminal, title) {
  const titling = gate(['set_session_title', { title }]);
  const ending = gate();
  const { prompt, request } = script(titling.step, ending.step);
  await tell(prompt);
  await request(0);
  const mine = await shared.window.terminal();
  await mine.show();
  titling.open();
  const { conversation } = await request(1);
  afterTest(ending.open);
  return {
    mine,
    finish: ending.open,
    told: /\\"state\\": ?\\"(\w+)|"state":"(\w+)"/.exec(conversation)?.findLast(Boolean),
  };
}

/** The whole life of a tab. A pinned one could neither change its mark in the background nor lose its name. */
async function followsItsAgent(terminal, { name, leastSamples = 100, exit }) {
  const { mine, finish, told } = await workInBackground(terminal, 'Long task');
  await terminal.named('◐ Long task');
  const samples = await terminal.samples('◐ Long task');
  assert.ok(told === 'shown' && samples >= leastSamples, `it was ${told}, and seen in ${samples} samples`);
  await terminal.show();
  await mine.show();
  finish();
  await terminal.named('✓ Long task');
  await terminal.show();
  await tell('/clear');
  await terminal.named(`○ ${name}`);
  const { prompt } = script();
  await tell(prompt);
  await terminal.named(`✓ ${prompt}`);
  await tell(exit);
  await terminal.named('bash');
}

describe("real agents' titles, with no Set Up", () => {
  usesEditor();
  beforeEach(showSequences);
  const claude = { name: 'Claude Code', exit: '/exit' };

  it('follow Claude Code', async () => followsItsAgent(await byHand('claude', 'claude'), claude));

  it('follow Claude Code under the name of its version, as on macOS', async () => {
    const link = join(scratchFolder(), '2.1.358');
    symlinkSync(realpathSync(join(ensureAgents()[0], 'claude')), link);
    await followsItsAgent(await byHand(quote('bash', link), 'claude'), claude);
  });

  it('follow Claude Code in tmux, through a reload', async () => {
    const socket = join(shared.editor.profile.root, 'titles.sock');
    const terminal = await byHand(`tmux -S ${socket} -f /dev/null new-session claude`, 'claude');
    const { finish } = await workInBackground(terminal, 'In tmux');
    await shared.window.reload();
    await terminal.named('◐ In tmux');
    assert.equal(await terminal.samples('◐ In tmux'), 100);
    finish();
    await terminal.named('✓ In tmux');
    await terminal.show();
    await tell('/exit');
    await terminal.named('bash');
  });

  it('follow a Codex that Termspan starts', async () => {
    await shared.window.set('termspan.allowTitleAndNotify', true);
    await shared.window.command('termspan.newAgent', 'codex');
    await followsItsAgent(await connected(ready.codex), { name: 'Codex', exit: '/quit' });
  });

  it('are not called shown, and are not pinned, while Codex overwrites them with its own', async () => {
    const launcher = join(shared.editor.profile.home, '.termspan/bin/termspan');
    const server = `mcp_servers.termspan={command='${launcher}',args=['mcp'],default_tools_approval_mode='approve'}`;
    const terminal = await byHand(`codex --no-daemon -c "${server}"`, 'codex');
    const { told, finish } = await workInBackground(terminal, 'Contested');
    assert.equal(told, 'pending');
    await terminal.show();
    finish();
    await terminal.named('✓ Contested');
  });
});

describe("real agents' titles, after Set Up", () => {
  usesOwnEditor({
    prepare({ profile }) {
      // Other suites allow Termspan's tools in Claude Code's own settings. Here only Set Up may.
      const settings = join(profile.home, '.claude/settings.json');
      writeFileSync(settings, '{"permissions":{"defaultMode":"default","disableAutoMode":"disable"}}');
    },
  });
  before(async function () {
    this.timeout(180_000);
    await acceptSetUp();
    const terminal = await shared.window.terminal();
    await terminal.show();
    await terminal.send('codex --no-daemon');
    await trustCodexHooks();
    await connected(ready.codex);
    await shared.window.reset();
  });

  it('follow Codex', async () =>
    followsItsAgent(await byHand('codex', 'codex'), { name: 'Codex', exit: '/quit' }));

  it('follow Gemini, whose own titles stay on', async () =>
    followsItsAgent(await byHand('gemini', 'gemini'), {
      name: 'Gemini CLI',
      leastSamples: 95,
      exit: '/quit',
    }));

  it('name three tabs, one for each agent, with no further question', async function () {
    this.timeout(180_000);
    const { window } = shared;
    await window.showAgents();
    for (const [agent, command] of Object.entries({
      claude: 'claude',
      codex: 'codex --no-daemon',
      gemini: 'gemini',
    })) {
      const terminal = await byHand(command, agent);
      await tell(
        script(['set_session_title', { title: `Task of ${agent}` }], ['notify_user', { message: 'Ready' }])
          .prompt,
      );
      await terminal.named(`✓ Task of ${agent}`);
    }
    assert.equal(await window.row('Not connected').count(), 0);
    await window.page.screenshot({ path: join(artifacts, 'three-agents.png') });
  });

  it('show for a Gemini that another agent starts in the background', async () => {
    const parent = await shared.window.agent();
    await parent.terminal.show();
    const ending = gate();
    afterTest(ending.open);
    const { prompt, request } = script(ending.step);
    const { terminal: id } = await parent.call('start_agent', { agent: 'gemini', prompt, title: 'Sibling' });
    const terminal = new Terminal(shared.window, Number(id.slice(1)));
    await terminal.named(/Sibling$/);
    await request(0);
    await terminal.named('◐ Sibling');
    assert.ok((await terminal.samples('◐ Sibling')) >= 95);
  });
});
