import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { manners } from '../support/agents';
import { connected, gate, script, shared, showSequences, tell, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';
import { privateTmux } from '../support/tmux';
import { keys } from '../support/window';

const { claude } = manners;

describe('alerts, the key and Send to Agent', () => {
  usesEditor();
  let window;
  beforeEach(async () => {
    ({ window } = shared);
    await showSequences();
    await window.showAgents();
  });
  const press = (key) => window.page.keyboard.press(key);
  const counts = (count) =>
    window
      .counter()
      .filter({ hasText: `${count} agent` })
      .waitFor();
  const launch = async () => {
    await window.command('termspan.newAgent', 'claude');
    return connected(/^(?![^]*task)[^]*for shortcuts/);
  };
  const editing = async (name, text) => {
    const path = join(window.folder, name);
    writeFileSync(path, text);
    await window.edit(path);
    await press('End');
    await waitFor('the cursor', () =>
      window.run((api) => api.window.activeTextEditor.selection.start.character),
    );
    return path;
  };

  it('count the last-used terminal while the panel is hidden, and clear when the user clicks into it', async () => {
    const agent = await window.agent();
    await agent.terminal.show();
    await agent.call('notify_user', { message: 'Seen' });
    await window.row('Seen').waitFor();
    assert.equal(await window.counter().count(), 0);
    await window.command('workbench.action.closePanel');
    await window.page.locator('.part.panel').waitFor({ state: 'hidden' });
    await agent.call('notify_user', { message: 'Hidden' });
    await counts(1);
    await press('Control+`');
    await window.counter().waitFor({ state: 'hidden' });

    await editing('beside.txt', 'text');
    await agent.call('notify_user', { message: 'Beside' });
    await counts(1);
    await window.command('workbench.view.explorer');
    await window.counter().click();
    await window.row('Beside').waitFor();
    await window.command('notifications.clearAll');
    await window.page.locator('.xterm:visible').click();
    await window.counter().waitFor({ state: 'hidden' });
    await window.command('workbench.action.tasks.runTask');
    await window
      .picker(/configure a task/i)
      .or(window.picker(/Show All Tasks/))
      .first()
      .waitFor();
    assert.doesNotMatch(await window.picker('').innerText(), /termspan/);
  });

  it('count a terminal in the editor area only while another tab covers it', async () => {
    const agent = await window.agent({}, { location: 2 });
    await agent.terminal.show();
    await agent.call('notify_user', { message: 'Seen' });
    await window.row('Seen').waitFor();
    assert.equal(await window.counter().count(), 0);
    await editing('cover.txt', 'text');
    await agent.call('notify_user', { message: 'Covered' });
    await counts(1);
    await window.page.locator('.tab').first().click();
    await window.counter().waitFor({ state: 'hidden' });
  });

  it('tell three untitled terminals apart, and go back to where a round of them began', async () => {
    const callers = [await window.agent(), await window.agent(), await window.agent()];
    const mine = await window.terminal();
    await mine.show();
    for (const [at, { call }] of callers.entries())
      await call('notify_user', { message: 'Built' }).then(() => counts(at + 1));
    for (const at of [1, 2, 3]) {
      await window.row(`(tab ${at})`).waitFor();
      await window.toast(`(tab ${at}): Built`).waitFor();
    }
    await window.run((api) => api.commands.executeCommand('notifications.clearAll'));
    await mine.show();
    for (const { terminal } of callers) {
      await press(keys.next);
      await waitFor('the next terminal', terminal.isActive);
    }
    await window.counter().waitFor({ state: 'hidden' });
    await press(keys.back);
    await waitFor('the way back', mine.isActive);
  });

  it('make one toast of two stops, and run the alert command for each', async () => {
    const events = join(window.editor.profile.root, 'alerts');
    await window.set('termspan.alertCommand', ['sh', '-c', 'cat >> "$0"', events]);
    const ending = gate('All $(done)');
    const prompts = [];
    for (const { prompt, request } of [script(ending.step), script(ending.step)]) {
      await launch();
      await tell(prompt);
      await request(0);
      prompts.push(prompt);
    }
    await (await window.terminal()).show();
    ending.open();
    await window.toast('2 agents: Done').waitFor();
    assert.equal(await window.toast('').count(), 1);
    const lines = () =>
      readFileSync(events, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    await waitFor('both events', () => lines().length === 2);
    assert.deepEqual(
      lines()
        .map(({ event, title, message, window }) => [event, title, message, window])
        .sort(),
      prompts.map((title) => ['done', title, 'Finished. All $(done)', 'project']).sort(),
    );
  });

  it("make a script's file wait on a row, where the user has chosen that", async () => {
    await window.set('termspan.backgroundOpens', 'wait');
    writeFileSync(join(window.folder, 'report.txt'), '');
    const terminal = await window.terminal();
    await (await window.terminal()).show();
    await terminal.send('termspan open report.txt');
    await window.row(/report.txt.*waits/).waitFor();
    assert.equal(await window.run((api) => api.window.visibleTextEditors.length), 0);
  });

  it('keep an agent whose tmux session is detached, reply to it and answer it there, and attach it in a new tab', async () => {
    const { tmux, command } = privateTmux();
    const terminal = await window.terminal();
    await terminal.show();
    await terminal.send(`${command} new-session claude`);
    await connected(claude.ready);
    const asking = gate(claude.shell('touch while-detached'));
    const { prompt, request } = script(asking.step, claude.shell('touch attached-again'));
    await window.rowIn('ready', '.*').waitFor();
    tmux('detach-client', '-s', '0');
    await window.row(/ready.*detached/).waitFor();
    await window.command('termspan.replyToAgent');
    await window.answer('Reply to', prompt);
    await request(0);
    await window.row(/working.*detached/).waitFor();
    await terminal.with((it) => it.dispose());
    await window.reload();
    await window.row(/working.*detached/).waitFor();
    asking.open();
    await counts(1);
    await window.answerToast('touch while-detached', 'Allow');
    await window.row(/attached-again/).waitFor();
    await press(keys.next);
    await window.shows(/touch attached-again/);
    await (await window.activeTerminal()).named(`🔔 ${prompt}`);
    await window
      .row(/detached/)
      .filter({ hasText: prompt })
      .waitFor({ state: 'hidden' });
  });

  it('queue a message from the editor, and hold it only if the user has been in the tab since', async () => {
    await launch();
    for (const visits of [false, true]) {
      const working = gate();
      const [first, second] = [script(working.step), script()];
      await window.page.locator('.xterm:visible').click();
      await tell(first.prompt);
      await first.request(0);
      await editing('queued.txt', 'text');
      await press(keys.send);
      await window.answer('Send queued.txt', second.prompt);
      await window.row(`Queued: ${second.prompt}`).waitFor();
      if (visits) await window.page.locator('.xterm:visible').click({ delay: 1_200 });
      working.open();
      if (visits)
        await window
          .toast('waits for your word')
          .getByRole('button', { name: 'Send Queued Message' })
          .click();
      await second.request(0);
      await window.rowIn('finished', '.*').waitFor();
      await window.command('notifications.clearAll');
    }
  });

  it('send a selection, a file, a problem and a failed command, each with a line', async () => {
    await launch();
    const send = async (title) => {
      const { prompt, request } = script();
      await window.answer(title, prompt);
      const { body } = await request(0);
      await waitFor('its turn to end', () =>
        window
          .log()
          .trim()
          .split('\n')
          .findLast((line) => line.includes('→'))
          .includes('→ finished'),
      );
      const texts = body.messages
        .flatMap(({ content }) => [content].flat())
        .map((block) => block.text ?? block);
      return texts.findLast((text) => String(text).includes(prompt)).replaceAll(prompt, 'LINE');
    };
    await editing('settings.json', '{\n  "one": 1,\n  "two": oops\n}\n');
    await press('Control+Home');
    await press('ArrowDown');
    await press('Shift+ArrowDown');
    await press('Shift+ArrowDown');
    await waitFor('the selection', () =>
      window.run((api) => api.window.activeTextEditor.selection.end.line === 3),
    );
    await press(keys.send);
    await window.picker('Send settings.json:2-3').waitFor();
    await window.page.screenshot({ path: join(artifacts, 'send-to-agent.png') });
    assert.match(
      await send('Send settings.json:2-3'),
      /LINE\n\nsettings.json:2-3\n```\n {2}"one": 1,\n {2}"two": oops\n```/,
    );

    await window.command('workbench.actions.view.problems');
    const problem = window.page.locator('.markers-panel .monaco-list-row', { hasText: 'Value expected' });
    await waitFor('the quick fix', async () => {
      await press('Escape');
      await problem.click();
      await problem.click({ button: 'right' });
      await window.page.getByRole('menuitem', { name: 'Copy Message' }).waitFor();
      return window.page.getByRole('menuitem', { name: 'Send to Agent' }).isVisible();
    });
    await window.menu('Send to Agent');
    assert.match(await send('Send the problem'), /LINE\n\nsettings.json:3:10: error: Value expected/);

    const terminal = await window.terminal();
    await terminal.show();
    await window.run((api) => api.env.clipboard.writeText('Mine'));
    await terminal.send('ls no-such-file');
    await window.shows(/No such file/);
    await window.page.locator('.terminal-command-decoration.error').waitFor();
    await window.page.locator('.xterm:visible').click({ button: 'right' });
    await window.menu('Send Last Command to Agent');
    assert.match(
      await send('Send the command'),
      /ended with code [12]:\n```\nls no-such-file\n```\nIts output:\n```\nls: .*No such file/,
    );
    assert.equal(await window.run((api) => api.env.clipboard.readText()), 'Mine');

    await window.command('workbench.view.explorer');
    await window.row('settings.json').click({ button: 'right' });
    await window.menu('Send to Agent');
    assert.match(await send('Send settings.json to'), /LINE\n\nsettings.json$/m);
  });
});
