import assert from 'node:assert/strict';
import { Sequences } from '../../src/terminals/titles/sequences';
import { Titles } from '../../src/terminals/titles/titles';
import { fakeTerminals } from '../support/fake-terminals';

describe("a window's titles", () => {
  let editor, titles, sequences, settings, wanted, failures, writes;
  beforeEach(async () => {
    editor = fakeTerminals();
    settings = { template: '${process}', allows: true, shows: true, failedWith: undefined };
    wanted = new Map();
    failures = 0;
    writes = [];
    const writer = {
      isAvailable: async () => true,
      async write({ terminal, program }, written) {
        writes.push(written);
        if (settings.shows) terminal.name = written.at(-1).trim() || program;
        return true;
      },
    };
    sequences = new Sequences(writer, {
      editorVersion: '1',
      template: () => settings.template,
      allowsAgentTitles: () => settings.allows,
      failedWith: () => settings.failedWith,
      setFailedWith: (setup) => {
        settings.failedWith = setup;
      },
    });
    await sequences.load();
    const occupants = (id) =>
      wanted.has(id) ? [{ name: 'A', isChosen: true, titledAt: 1, mark: '◐', title: wanted.get(id) }] : [];
    titles = new Titles({
      terminals: editor.terminals,
      sequences,
      log: { info() {} },
      occupants,
      commandTitle: ({ terminal }) => terminal.commandTitle,
      isLeftToUser: ({ terminal }) => terminal.isLeftToUser === true,
    });
    titles.onDidFail(() => failures++);
  });
  afterEach(() => titles.dispose());
  const title = ({ tracked: { id } }, text) => {
    wanted.set(id, text);
    return titles.show(id, text);
  };
  const withoutSequences = () => Object.assign(settings, { allows: false, shows: false });

  it("are put on a background tab, written again over a program's own, and taken off", async () => {
    const terminal = await editor.open();
    const seen = [];
    titles.onDidSeeTitle(({ title }) => seen.push(title));
    assert.deepEqual([await title(terminal, 'Task'), terminal.name], ['shown', '◐ Task']);
    terminal.name = 'Its own';
    await editor.pass(200);
    assert.deepEqual(
      [terminal.name, seen, titles.wrote(terminal.tracked, '◐ Task')],
      ['◐ Task', ['Its own'], true],
    );
    wanted.clear();
    await titles.refresh(terminal.tracked.id);
    assert.equal(terminal.name, 'bash');
  });

  it("give way again to the title of an agent's running command", async () => {
    const terminal = Object.assign(await editor.open(), { commandTitle: 'Run: make' });
    await title(terminal, 'Task');
    wanted.clear();
    await titles.refresh(terminal.tracked.id);
    assert.equal(terminal.name, 'Run: make');
  });

  describe("of agents' commands", () => {
    const running = async (name) => {
      const terminal = Object.assign(await editor.open(), { commandTitle: 'Run: make', name });
      titles.commandChanged(terminal.tracked);
      return terminal;
    };

    it('come back each time that the editor drops them, and go when the command has ended', async () => {
      const terminal = await running('Run: make');
      await editor.pass(2_000);
      assert.deepEqual(writes, []);
      for (let drops = 0; drops < 5; drops++) {
        terminal.name = 'bash';
        await editor.pass(1_100);
        assert.equal(terminal.name, 'Run: make');
      }
      assert.deepEqual(writes, Array(5).fill(['Claude Code', 'Run: make']));
      terminal.commandTitle = undefined;
      await editor.pass(1_100);
      assert.deepEqual([terminal.name, writes.length], ['bash', 6]);
    });

    it("replace neither the command's own title nor an agent's", async () => {
      const own = await running('Its own');
      const agents = await running('Run: make');
      await title(agents, 'Task');
      agents.name = 'bash';
      await editor.pass(2_000);
      own.commandTitle = undefined;
      agents.commandTitle = undefined;
      await editor.pass(2_000);
      assert.deepEqual([own.name, agents.name], ['Its own', '◐ Task']);
      assert.deepEqual(new Set(writes.map((written) => written.at(-1))), new Set(['◐ Task']));
    });

    it("give way to the next command's, and to a title that the user's program sets", async () => {
      const terminal = await running('Its own');
      await editor.pass(5_000);
      terminal.name = 'bash';
      await editor.pass(1_100);
      assert.equal(terminal.name, 'Run: make');
      terminal.commandTitle = 'Run: next';
      await editor.pass(1_100);
      assert.equal(terminal.name, 'Run: next');
      Object.assign(terminal, { commandTitle: undefined, name: 'notes - VIM' });
      await editor.pass(1_100);
      assert.deepEqual([terminal.name, writes.length], ['notes - VIM', 2]);
    });

    it('stay away once the terminal is left to the user', async () => {
      const terminal = await running('Run: make');
      const other = await running('bash');
      Object.assign(terminal, { isLeftToUser: true, name: 'bash' });
      await editor.pass(5_000);
      assert.deepEqual([terminal.name, other.name, writes.length], ['bash', 'Run: make', 1]);
    });

    it('are tried three times on a tab that ignores them, and never where the settings rule them out', async () => {
      settings.shows = false;
      await running('bash');
      await editor.pass(10_000);
      assert.equal(writes.length, 3);
      withoutSequences();
      await running('bash');
      await editor.pass(10_000);
      assert.equal(writes.length, 3);
    });
  });

  it('wait for a visit where sequences do not show, and appear once the setting lets them', async () => {
    withoutSequences();
    const visited = await editor.open();
    const other = await editor.open();
    assert.deepEqual(
      [await title(visited, 'One'), await title(other, 'Two'), failures > 0],
      ['noEcho', 'noEcho', true],
    );
    visited.show();
    await editor.pass(400);
    assert.deepEqual([visited.name, other.name], ['One', 'bash']);
    Object.assign(settings, { template: '${sequence}', shows: true });
    sequences.settingsChanged();
    await editor.pass(100);
    assert.deepEqual([other.name, sequences.areWrapped()], ['◐ Two', false]);
  });

  it('give a tab its name back after a rename that was meant for another', async () => {
    withoutSequences();
    const meant = await editor.open();
    const hit = await editor.open();
    meant.show();
    editor.state.renames = hit;
    assert.deepEqual([await title(meant, 'Task'), hit.name], ['noEcho', 'Task']);
    editor.state.renames = undefined;
    hit.show();
    await editor.pass(400);
    assert.equal(hit.name, 'bash');
  });

  for (const [what, end] of [
    ['switches terminals', (terminal) => terminal.show()],
    ['runs a command in the new one', (terminal) => terminal.run('agent')],
  ]) {
    it(`pin nothing after a terminal has opened in the editor area, until the user ${what}`, async () => {
      withoutSequences();
      await editor.open();
      const terminal = await editor.open();
      editor.state.inEditorArea.push(terminal);
      editor.events.ChangeEditorArea.fire({ hasClosed: false });
      terminal.show();
      await editor.pass(1_000);
      assert.deepEqual([await title(terminal, 'Task'), terminal.name], ['noEcho', 'bash']);
      end(terminal);
      assert.deepEqual([await title(terminal, 'Task'), terminal.name], ['shown', 'Task']);
    });
  }

  for (const shows of [true, false]) {
    it(`are tried on a hidden terminal, where they ${shows ? 'appear' : 'do not appear'}`, async () => {
      settings.shows = shows;
      await titles.verify();
      assert.deepEqual([sequences.reachTabs(), sequences.hasEchoed, editor.state.all], [shows, shows, []]);
    });
  }

  it('are not given up for a tab that has a fixed name', async () => {
    settings.shows = false;
    assert.equal(await titles.probe((await editor.open({ name: 'Mine' })).tracked), 'named');
    assert.equal(sequences.reachTabs(), true);
  });
});
