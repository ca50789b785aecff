import assert from 'node:assert/strict';
import { Registry } from '../../src/agents/registry';
import { Emitter } from '../../src/base/events';
import { AgentFinder } from '../../src/bridge/agent-finder';
import { PaneScanner } from '../../src/bridge/pane-scanner';
import { Recorder } from '../../src/terminals/recording/recorder';
import { fakeTerminals } from '../support/fake-terminals';
import { rosterIn } from '../support/roster';
import { afterTest, cleansUp, waitFor } from '../support/scratch';

describe('finding agents that never call', () => {
  cleansUp();
  let editor, roster, tmux, tabTitles, terminal;
  beforeEach(async () => {
    editor = fakeTerminals();
    const { terminals, processes, clock } = editor;
    ({ roster } = rosterIn({ processes, clock, shellOf: (id) => terminals.get(id) }));
    tmux = { 'list-sessions': [{ socket_path: '/s' }], 'list-clients': [], 'list-panes': [], asked: 0 };
    const driver = {
      at: () => driver,
      list: async ([command]) => {
        tmux.asked++;
        return tmux[command];
      },
    };
    const parts = { terminals, roster, registry: () => new Registry() };
    const panes = new PaneScanner({ ...parts, tmux: () => driver });
    tabTitles = new Emitter();
    const titles = { onDidSeeTitle: tabTitles.event, wrote: (_tracked, title) => title === '✦ Ours' };
    const finder = new AgentFinder({ ...parts, panes, titles, recorder: new Recorder(terminals, true) });
    afterTest(() => {
      finder.dispose();
      panes.dispose();
    });
    terminal = await editor.open();
  });
  const foreground = (shell, pid, line) => {
    editor.processes.all.get(shell).foreground = pid;
    return editor.processes.add(pid, line, { parent: shell });
  };
  const rows = () =>
    String(
      roster
        .all()
        .map(({ kind, phase, terminal: id, pane }) => [kind, phase, id, pane?.id].filter(Boolean).join(' ')),
    );
  const become = (expected) =>
    waitFor(
      `the rows "${expected}"`,
      async () => {
        await editor.pass(100);
        assert.equal(rows(), expected);
        return true;
      },
      5_000,
    );

  it('takes one that a wrapper starts late, and follows it to its suspension and its end', async () => {
    foreground(terminal.pid, 200, 'bash wrapper');
    const command = terminal.run('wrapper');
    await editor.pass(3_000);
    const agent = editor.processes.add(201, 'gemini', { parent: 200, group: 200 });
    await editor.pass(5_000);
    await command.print('\x1b]0;✋ Action Required\x07\x1b]2;✦ Ours\x07');
    await become('gemini needs_you t100');
    agent.stopped = true;
    await command.end(148);
    await become('gemini suspended t100');
    editor.processes.all.delete(201);
    await terminal.run('kill %1').end(0);
    await become('gemini exited t100');
    terminal.dispose();
    assert.equal(rows(), '');
  });

  it('loses none of the output that comes before its agent is found', async () => {
    foreground(terminal.pid, 200, 'codex');
    const command = terminal.run('codex');
    void command.print('\x1b]7501;state=working\x07');
    await command.print('\x1b]7501;state=blocked\x07');
    await become('codex needs_you t100');
  });

  it("reads a tab's own name where there is no output to read", async () => {
    foreground(terminal.pid, 200, 'gemini');
    tabTitles.fire({ tracked: terminal.tracked, title: '✦ Working' });
    await become('gemini working t100');
  });

  it('marks a launch as exited if its command ends before any agent was seen', async () => {
    roster.add({
      key: 't100',
      terminal: 't100',
      name: 'Codex',
      kind: 'codex',
      shell: { pid: 100, start: '100' },
    });
    await terminal.run('codex').end(127);
    assert.equal(rows(), 'codex exited t100');
  });

  describe('in tmux', () => {
    const client = (pid, session_id = '$0') => ({
      client_pid: String(pid),
      client_activity: String(pid),
      session_id,
    });
    const pane = (n, line, session_id = '$0') => {
      editor.processes.add(300 + n, line);
      return {
        session_id,
        pane_id: `%${n}`,
        pane_pid: String(300 + n),
        pane_current_command: line,
        pane_title: '',
      };
    };
    beforeEach(async () => {
      foreground(terminal.pid, 200, 'tmux -S relative attach');
      tmux['list-clients'] = [client(200)];
      tmux['list-panes'] = [pane(1, 'codex'), pane(2, 'vim'), pane(3, 'gemini', '$1')];
      terminal.run('tmux');
      await become('codex unknown t100 %1');
    });

    it("reads a pane's title, and drops the row of a pane that has closed", async () => {
      tmux['list-panes'][0].pane_title = '[ ! ] Action Required | project';
      await become('codex needs_you t100 %1');
      tmux['list-panes'].shift();
      await become('');
    });

    it('follows a session to another tab and out of all tabs, and asks no more once its rows have gone', async () => {
      const other = await editor.open();
      foreground(other.pid, 210, 'tmux');
      tmux['list-clients'] = [client(200, '$1'), client(210)];
      await become('codex unknown t101 %1,gemini unknown t100 %3');
      tmux['list-clients'] = [client(999)];
      await become('codex unknown %1,gemini unknown %3');
      tmux['list-panes'][0].pane_title = '[ ! ] Action Required | project';
      await become('codex needs_you %1,gemini unknown %3');
      tmux['list-panes'] = [];
      await become('');
      await editor.pass(3_000);
      const { asked } = tmux;
      await editor.pass(10_000);
      assert.equal(tmux.asked, asked);
    });
  });
});
