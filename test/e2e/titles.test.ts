import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ensurePowerShell } from '../../scripts/programs';
import { hideSequences, shared, showSequences, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';

const title = (agent, text) => agent.call('set_session_title', { title: text });
const names = (terminals) => Promise.all(terminals.map((terminal) => terminal.name()));

const routes = { 'a sequence': showSequences, 'a pin': hideSequences };

describe('titles', () => {
  usesEditor();
  const agents = async (count) => {
    const all = [];
    while (all.length < count) all.push(await shared.window.agent());
    return all;
  };

  /** Three agents set titles while the user types in a fourth terminal, and each is told this state. */
  const titleWhileTyping = async (state) => {
    const [three, mine] = [await agents(3), await shared.window.terminal()];
    const allArrived = await mine.typeHere();
    const results = await Promise.all(three.map((agent, at) => title(agent, `Task ${at}`)));
    await allArrived();
    assert.deepEqual(
      results.map((result) => result.state),
      [state, state, state],
    );
    return [three, mine];
  };

  it('changes three background tabs at once while the user types in a fourth', async () => {
    await showSequences();
    const [three, mine] = await titleWhileTyping('shown');
    assert.deepEqual(await names(three.map(({ terminal }) => terminal)), ['Task 0', 'Task 1', 'Task 2']);
    assert.doesNotMatch(await mine.name(), /Task/);
    assert.ok(await mine.isActive());
    await three[0].close();
    await three[0].terminal.named('bash');
  });

  it('reports pending where the editor shows no sequences, and changes each tab when it is visited', async () => {
    await hideSequences();
    const [three, mine] = await titleWhileTyping('pending');
    assert.doesNotMatch(String(await names([mine, ...three.map(({ terminal }) => terminal)])), /Task/);
    for (const [at, { terminal }] of three.entries()) {
      await terminal.show();
      await terminal.named(`Task ${at}`);
    }
    assert.equal((await title(three[2], 'Task')).state, 'shown');
    assert.doesNotMatch(await mine.name(), /Task/);
  });

  it("shows beside the user's own template, with ${sequence}", async () => {
    await shared.window.set('terminal.integrated.tabs.title', '${sequence} in ${workspaceFolderName}');
    const [agent] = await agents(2);
    assert.equal((await title(agent, 'Task')).state, 'shown');
    assert.equal(await agent.terminal.name(), 'Task in project');
  });

  it("stays on a plain client's background tab, is marked by a call until the visit, and is not pinned", async () => {
    await showSequences();
    const agent = await shared.window.agent();
    await (await shared.window.terminal()).show();
    await title(agent, 'Plain');
    assert.equal(await agent.terminal.samples('Plain'), 100);
    await agent.call('notify_user', { message: 'Come here' });
    await agent.terminal.named('🔔 Plain');
    await agent.terminal.show();
    await agent.terminal.named('Plain');
    await agent.close();
    await agent.terminal.named('bash');
  });

  it('marks the tab of a script that calls, and keeps its title through prompts that set their own', async () => {
    await showSequences();
    const [terminal, mine] = [await shared.window.terminal(), await shared.window.terminal()];
    await mine.show();
    await terminal.send('termspan notify built');
    await terminal.named('🔔 bash');
    await terminal.send(`PS1='\\[\\e]0;me@host\\a\\]\\$ '; termspan title Build`);
    await terminal.named('🔔 Build');
    await terminal.show();
    await terminal.send('sleep 1; echo "over $((1 + 1))"');
    await shared.window.shows(/over 2/);
    await terminal.named('Build');
    await mine.show();
    await terminal.send('termspan title Next');
    await terminal.named('Next');
  });

  it('shows for a client that PowerShell has started, and goes when it exits', async () => {
    await showSequences();
    const terminal = await shared.window.terminal({ shellPath: ensurePowerShell() });
    await (await shared.window.terminal()).show();
    const { command, client } = await shared.window.puppet();
    await terminal.send(command);
    const agent = await client;
    assert.equal((await title(agent, 'From PowerShell')).state, 'shown');
    assert.equal(await terminal.samples('From PowerShell'), 100);
    await agent.close();
    await terminal.named('pwsh');
  });

  it('goes to no tab once a screen session has been attached in another', async () => {
    const { window, editor } = shared;
    await showSequences();
    const env = { SCREENDIR: join(editor.profile.root, 'screens') };
    const [first, second] = [await window.terminal({ env }), await window.terminal({ env })];
    const { command, client } = await window.puppet();
    await first.send(`screen -S one ${command}`);
    const agent = await client;
    await title(agent, 'In screen');
    assert.equal(await first.name(), 'In screen');
    await second.send('screen -d -r one');
    await first.named('bash');
    await agent.fails('set_session_title', { title: 'Moved' }, /cannot tell which terminal/);
    assert.doesNotMatch(String(await names([first, second])), /Moved/);
    await agent.close();
  });

  it('is pending, not shown, in the background under a spinner of titles', async () => {
    await showSequences();
    const agent = await shared.window.agent({ noisy: 50 });
    await (await shared.window.terminal()).show();
    const { state, note } = await title(agent, 'Mine');
    assert.deepEqual([state, /own terminal titles overwrite it/.test(note)], ['pending', true]);
  });

  it('holds against a program that keeps writing its own', async () => {
    await showSequences();
    const agent = await shared.window.agent({ noisy: 400 });
    await agent.terminal.show();
    await title(agent, 'Mine');
    let since = Date.now();
    await waitFor('the title to outlast five of the others', async () => {
      if ((await agent.terminal.name()) !== 'Mine') since = Date.now();
      return Date.now() - since > 2_000;
    });
  });

  it("lands on neither other's tab when two arrive while the user switches", async () => {
    await hideSequences();
    const two = await agents(2);
    for (let round = 0; round < 12; round++) {
      await Promise.all([
        two[round % 2].terminal.show(),
        title(two[0], `A${round}`),
        title(two[1], `B${round}`),
      ]);
      const [a, b] = await names(two.map(({ terminal }) => terminal));
      assert.ok(!a.startsWith('B') && !b.startsWith('A'), `${a}, ${b}`);
    }
    await two[0].terminal.show();
    await two[0].terminal.named('A11');
  });

  for (const [route, choose] of Object.entries(routes)) {
    it(`leaves a name that the user gives the tab by hand, after ${route}`, async () => {
      await choose();
      const [agent, other] = await agents(2);
      await agent.terminal.show();
      await title(agent, 'Its own');
      await shared.window.command('workbench.action.terminal.renameWithArg', { name: 'By hand' });
      await agent.terminal.named('By hand');
      await other.terminal.show();
      await agent.terminal.show();
      await title(agent, 'Its own');
      assert.equal(await agent.terminal.name(), 'By hand');
      await title(agent, 'A new task');
      await agent.terminal.named('A new task');
    });
  }

  it('renames only its own half of a split', async () => {
    await hideSequences();
    const left = await shared.window.agent();
    await left.terminal.show();
    const right = await shared.window.agent({}, { splitFrom: left.terminal });
    await right.terminal.show();
    assert.deepEqual(
      [(await title(left, 'Left')).state, (await title(right, 'Right')).state],
      ['pending', 'shown'],
    );
    assert.notEqual(await left.terminal.name(), 'Right');
    await left.terminal.show();
    await left.terminal.named('Left');
    assert.equal(await right.terminal.name(), 'Right');
  });

  it('renames no other tab while terminals open and close in the editor area', async () => {
    const { window } = shared;
    await hideSequences();
    const panel = await window.agent();
    const first = await window.agent({}, { location: { viewColumn: 1 } });
    await panel.terminal.show();
    for (let round = 0; round < 3; round++) {
      const second = await window.terminal({ location: { viewColumn: 1, preserveFocus: true } });
      await Promise.all([title(first, `Editor ${round}`), title(panel, `Panel ${round}`)]);
      const inSecond = await second.agent();
      await title(inSecond, `Second ${round}`);
      assert.match(await second.name(), /^(bash|node|Second)/);
      assert.doesNotMatch(String(await names([panel.terminal, first.terminal])), /Second/);
      await second.with((terminal) => terminal.dispose());
      await waitFor('it to close', () => window.run((api) => api.window.terminals.length === 2));
      await Promise.all([title(first, `Editor ${round}b`), title(panel, `Panel ${round}b`)]);
      assert.doesNotMatch(await panel.terminal.name(), /Editor/);
      assert.doesNotMatch(await first.terminal.name(), /Panel/);
    }
    await waitFor('both titles, as the user goes to and fro', async () => {
      for (const [agent, text, part] of [
        [panel, 'Panel 2b', '.part.panel'],
        [first, 'Editor 2b', '.part.editor'],
      ]) {
        await window.page.locator(`${part} .xterm:visible`).click();
        await title(agent, text);
      }
      return String(await names([panel.terminal, first.terminal])) === 'Panel 2b,Editor 2b';
    });
  });

  it('titles a terminal that the user has just opened in the editor area', async () => {
    await hideSequences();
    const other = await shared.window.agent();
    await other.terminal.show();
    const agent = await shared.window.agent({}, { location: 2 });
    assert.equal((await title(agent, 'In front')).state, 'shown');
    assert.notEqual(await other.terminal.name(), 'In front');
  });

  for (const [route, choose] of Object.entries(routes)) {
    it(`keeps an agent's text inert in ${route}`, async () => {
      await choose();
      const [agent] = await agents(2);
      await agent.terminal.show();
      const result = await title(agent, '$(bug) ${cwd}\n<b>日本\x1b]0;x\x07\u202e');
      assert.deepEqual(result, { title: '$(bug) ${cwd} <b>日本]0;x', state: 'shown' });
      await shared.window.page.locator('.terminal-tabs-entry', { hasText: result.title }).waitFor();
      assert.equal(await shared.window.page.locator('.terminal-tabs-entry .codicon-bug').count(), 0);
    });
  }
});
