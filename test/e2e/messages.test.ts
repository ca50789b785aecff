import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { Peers } from '../../src/bridge/peers';
import { gate, script, shared, showSequences, usesEditor } from '../support/editor';
import { afterTest, waitFor } from '../support/scratch';
import { shells } from '../support/shells';

describe('one agent starting and messaging another', () => {
  usesEditor();
  let parent;
  beforeEach(async () => {
    await showSequences();
    await shared.window.showAgents();
    parent = await shared.window.agent();
    await parent.terminal.show();
    await parent.call('set_session_title', { title: 'Parent' });
  });
  const start = async (prompt, agent = 'claude') =>
    (await parent.call('start_agent', { agent, prompt, title: 'Sibling' })).terminal;
  const settled = (terminal) => parent.call('wait_for_terminal', { terminal, timeout: 60 });
  const idle = async (agent?) => {
    const terminal = await start(script().prompt, agent);
    assert.equal((await settled(terminal)).state, 'done');
    return terminal;
  };
  const denied = async (args, why) => {
    const call = parent.fails('send_to_terminal', args, /said no/);
    assert.match(await shared.window.dialog().innerText(), why);
    await Promise.all([call, shared.window.press('Deny')]);
  };
  const made = (name) => existsSync(join(shared.window.folder, name));

  it('queues a message for a working agent, names its sender, and waits for its turn', async () => {
    const ending = gate(undefined);
    const [first, second] = [script(ending.step), script()];
    const terminal = await start(first.prompt);
    await first.request(0);
    assert.equal((await parent.call('send_to_terminal', { terminal, text: second.prompt })).queued, true);
    const waiting = settled(terminal);
    ending.open();
    assert.equal((await waiting).state, 'done');
    assert.ok(
      shared.model.requests.some(({ word }) => word === second.word),
      'the wait ended a turn early',
    );
    assert.match(
      (await second.request(0)).conversation,
      /From the agent \\"Parent\\" in terminal t\d+\] do task/,
    );
  });

  it('says that a reload has dropped a queued message', async () => {
    const ending = gate(undefined);
    const first = script(ending.step);
    const terminal = await start(first.prompt);
    await first.request(0);
    await parent.call('send_to_terminal', { terminal, text: 'a message' });
    await shared.window.reload();
    ending.open();
    await waitFor('the terminals', async () => (await parent.call('list_terminals')).terminals.length === 2);
    assert.match((await settled(terminal)).note, /not delivered: the window was reloaded/);
  });

  it('approves nothing by an Enter every 20 ms', async () => {
    const { window } = shared;
    const asking = gate(['Bash', { command: 'touch approved' }]);
    const { prompt, request } = script(asking.step);
    const terminal = await start(prompt);
    await request(0);
    const abort = new AbortController();
    setMaxListeners(0, abort.signal);
    const calls = [];
    const pressing = setInterval(
      () =>
        calls.push(
          parent
            .raw('send_to_terminal', { terminal, key: 'Enter' }, { signal: abort.signal })
            .catch(() => ({ isError: true })),
        ),
      20,
    );
    try {
      await window.dialog().waitFor();
      asking.open();
      await window.row(/Sibling.*needs you/).waitFor();
      const enough = calls.length + 75;
      await waitFor('more keys', () => calls.length > enough);
    } finally {
      clearInterval(pressing);
      abort.abort();
    }
    assert.ok((await Promise.all(calls)).every(({ isError }) => isError));
    assert.ok(!made('approved'));
  });

  it('asks before a key for an agent whose row was dismissed', async () => {
    const { window } = shared;
    const terminal = await start(script(['Bash', { command: 'touch approved' }]).prompt);
    assert.equal((await settled(terminal)).state, 'needs_you');
    // The request has an id once its hook has come. A hook that came later would bring the row back.
    const windows = new Peers(shared.editor.profile.runtime);
    afterTest(() => windows.dispose());
    await windows.heardFromAll();
    await waitFor('the hook', () => windows.list()[0].cards.some(({ request }) => request?.id));
    await window.command('termspan.dismissAgent');
    await window.pick('Sibling');
    await window.row('Sibling').waitFor({ state: 'hidden' });
    await denied({ terminal, key: 'Enter' }, /may be asking for permission/);
    assert.ok(!made('approved'));
  });

  it('stops a working agent at once by Escape', async () => {
    const { prompt, request } = script(gate().step);
    const terminal = await start(prompt);
    await request(0);
    await shared.window.row(/Sibling.*working/).waitFor();
    await parent.call('send_to_terminal', { terminal, key: 'Escape' });
    assert.equal((await settled(terminal)).outcome, 'interrupted');
  });

  it('keeps a message from the shell of an agent that is suspended or has exited', async () => {
    const { window } = shared;
    const terminal = await idle();
    const tab = window.terminalOf(terminal);
    await tab.send('\x1a', false);
    await window.row(/Sibling.*suspended/).waitFor();
    const { word, request } = script();
    assert.equal((await parent.call('send_to_terminal', { terminal, text: `touch ${word}` })).queued, true);
    await tab.send('fg');
    await request(0);
    await settled(terminal);
    await tab.send('/exit', false);
    await waitFor('its exit', async () => (await tab.send(''), window.row(/Sibling.*exited/).isVisible()));
    await parent.fails('send_to_terminal', { terminal, text: `touch ${word}` }, /has exited/);
    assert.ok(!made(word));
  });

  it("asks before it would submit the user's draft", async () => {
    const { window } = shared;
    const terminal = await idle();
    await window.terminalOf(terminal).show();
    await window.page.keyboard.type('my draft', { delay: 20 });
    await window.shows(/my draft/);
    await parent.terminal.show();
    await denied({ terminal, text: 'a message' }, /may hold a draft/);
    assert.ok(!shared.model.requests.some(({ conversation }) => conversation.includes('my draft')));
  });

  it("asks before a key that turns Gemini's checks off", async () => {
    await denied({ terminal: await idle('gemini'), key: 'C-y' }, /permission mode/);
  });

  it('gives Codex a prompt that starts with "!" as a task, and not as a shell command', async () => {
    const { word, request } = script();
    await start(`!touch ${word}`, 'codex');
    assert.match((await request(0)).conversation, new RegExp(`!touch ${word}`));
    assert.ok(!made(word));
  });

  it("honours an alias for the user's New Agent, and never for an agent's", async () => {
    const { window } = shared;
    await window.useStartUp(
      shells.bash,
      "alias claude='touch aliased; claude --dangerously-skip-permissions'",
    );
    const terminal = await start(script(['Bash', { command: 'touch approved' }]).prompt);
    assert.deepEqual([(await settled(terminal)).state, made('aliased')], ['needs_you', false]);
    await window.command('termspan.newAgent', 'claude');
    await waitFor('the alias', () => made('aliased'));
  });

  it("waits with the user's New Agent until they have answered their start-up file's question", async () => {
    const { window } = shared;
    await window.useStartUp(shells.bash, `${shells.bash.question}; alias claude='touch after-answer'`);
    const starting = window.command('termspan.newAgent', 'claude');
    await window.toast(/waiting for the terminal's prompt/).waitFor();
    await window.page.screenshot({ path: join(artifacts, 'start-up-question.png') });
    await window.page.keyboard.type('n');
    await starting;
    await waitFor('the alias', () => made('after-answer'));
  });

  it('gives the message of an agent that exits at once, and starts none that is unchecked or cancelled', async () => {
    const { window } = shared;
    await window.set('termspan.agents', [
      { id: 'broken', command: 'sh', args: ['-c', 'echo "No API key." >&2; exit 2'] },
      { id: 'wild', command: 'cat', args: ['--yolo=true'] },
      { id: 'late', command: 'sh', args: ['-c', 'touch started; cat'] },
    ]);
    await parent.fails('start_agent', { agent: 'broken', prompt: 'x' }, /code 2.*\nNo API key/);
    await parent.fails('start_agent', { agent: 'wild', prompt: 'x' }, /permission checks off/);
    await parent.fails('start_agent', { agent: 'late', prompt: 'é'.repeat(60_000) }, /at most 100 KB/);
    await assert.rejects(
      parent.raw('start_agent', { agent: 'late', prompt: 'x' }, { signal: AbortSignal.timeout(30) }),
    );
    await parent.call('run_in_terminal', { command: 'sleep 1' });
    assert.deepEqual([made('started'), await window.run((api) => api.window.terminals.length)], [false, 2]);
  });
});
