import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { artifacts } from '../../scripts/places';
import { manners } from '../support/agents';
import { runCli } from '../support/clients';
import { dismissSetUp, gate, script, shared, showSequences, usesOwnEditor } from '../support/editor';
import { greet } from '../support/fake-window';
import { afterTest, waitFor } from '../support/scratch';
import { keys, Window } from '../support/window';

const { claude, codex, opencode } = manners;

describe('the inbox, with agents in one window and the user in another', () => {
  usesOwnEditor();
  let a, b;
  before(async function () {
    this.timeout(300_000);
    a = shared.window;
    await dismissSetUp(a);
    b = await Window.open(shared.editor, 'repository');
    await b.setFocus(false);
  });
  beforeEach(async () => {
    await showSequences();
    await a.showAgents();
  });
  afterEach(async function () {
    if (this.currentTest.state === 'failed')
      await b.page.screenshot({ path: join(artifacts, 'failed-other-window.png') });
    await b.reset();
  });

  const inB = (name) => join(b.folder, name);
  const shot = (name) => a.page.screenshot({ path: join(artifacts, `${name}.png`), animations: 'disabled' });
  const agents = (...args) =>
    runCli(['agents', ...args], { TERMSPAN_RUNTIME_DIR: shared.editor.profile.runtime });
  const listed = async () =>
    JSON.parse((await agents('--format', 'json')).stdout).windows.flatMap((one) => one.agents);
  async function start(id) {
    await b.command('termspan.newAgent', id);
    await b.maximisePanel();
    const terminal = await b.connected(manners[id].ready);
    await a.rowIn('ready', '.*').waitFor();
    return terminal;
  }
  async function turn(...steps) {
    const played = script(...steps);
    await b.tell(played.prompt);
    return played;
  }
  const asks = (pattern) =>
    a
      .row(/needs you/)
      .and(a.page.getByLabel(pattern))
      .waitFor();
  const answerable = () =>
    a
      .toast('Needs you')
      .getByRole('button', { name: /Allow|Answer/ })
      .waitFor();
  async function openRequest(pattern) {
    await asks(pattern);
    await answerable();
    await a.command('notifications.clearAll');
    await a.page.keyboard.press(keys.answer);
  }
  const finished = (played) =>
    a
      .row(new RegExp(`${played.prompt}|finished`))
      .and(a.page.getByLabel(/, finished/))
      .waitFor();

  it("shows Claude's command, lets only the user allow it, and runs it once", async () => {
    await start('claude');
    const command = 'echo ran >> runs && touch "a file"';
    const played = await turn(claude.shell(command), '## Done\n\nIt has **run**.');
    await a.toast(`(in repository): Needs you. Asks to use Bash: ${command}`).waitFor();
    assert.match(await a.counter().innerText(), /1 agent needs you/);
    assert.equal(await b.toast('Needs you').count(), 0);
    await a.row(/repository.*1 waiting/).waitFor();
    assert.match(
      (await agents()).stdout,
      /^repository\n {2}do task\w+ · needs you · unread.*\n {4}Asks to use Bash: echo ran/,
    );
    await shot('inbox-request');

    const watcher = await greet(b.endpoint(), { purpose: 'control' });
    watcher.send({ type: 'watch' });
    const [{ key, request }] = (await waitFor('the cards', () => watcher.heard[1])).cards;
    const outsider = await greet(b.endpoint(), { purpose: 'control' });
    const action = { type: 'answer', key, id: request.id, reply: { is: 'allow' } };
    outsider.send({ type: 'act', action, expiresAt: Date.now() + 9_000 });
    assert.match((await waitFor('the refusal', () => outsider.heard[1])).error, /Only a VS Code window/);

    await a.page.keyboard.press(keys.answer);
    await a.dialog().getByText(command).waitFor();
    await shot('inbox-dialog');
    assert.equal(existsSync(inB('runs')), false);
    await a.press('Allow');
    await finished(played);
    await a.row('Done It has run.').waitFor();
    await a.counter().waitFor({ state: 'hidden' });
    assert.equal(readFileSync(inB('runs'), 'utf8'), 'ran\n');
  });

  it('passes on a denial, with a reason or with none, an answer to a question and an approved plan', async () => {
    await start('claude');
    let played = await turn(claude.shell('touch denied'));
    await openRequest(/touch denied/);
    await a.press('Deny with Reason…');
    await a.answer('Tell the agent why', 'Use make instead');
    assert.match((await played.request(1)).conversation, /Use make instead/);
    await finished(played);

    await a.command('notifications.clearAll');
    await turn(claude.shell('touch denied'));
    await a.answerToast('touch denied', 'Deny');
    await a.rowIn('interrupted', '.*').waitFor();
    assert.equal(existsSync(inB('denied')), false);

    const options = (...labels) => labels.map((label) => ({ label, description: `The ${label} one` }));
    const questions = [
      { question: 'Which colour?', header: 'Colour', multiSelect: false, options: options('Red', 'Blue') },
      { question: 'Which size?', header: 'Size', multiSelect: false, options: options('S', 'M') },
    ];
    played = await turn(['AskUserQuestion', { questions }]);
    await openRequest(/Which colour/);
    await a.picker('Which colour?').waitFor();
    await shot('inbox-question');
    await a.choose('Which colour?', 'Blue');
    await a.choose('Which size?', 'Other…');
    await a.answer('to confirm', 'Huge');
    assert.match((await played.request(1)).conversation, /Which colour\?\W+Blue\W+Which size\?\W+Huge/);
    await finished(played);

    const plan = '# Plan\n\n1. Read everything\n2. Change one line';
    const planFile = (conversation) =>
      join(shared.editor.profile.home, /\.claude\/plans\/[\w-]+\.md/.exec(conversation)[0]);
    played = await turn(
      ['EnterPlanMode', {}],
      (conversation) => ['Write', { file_path: planFile(conversation), content: plan }],
      ['ExitPlanMode', {}],
    );
    await openRequest(/approve its plan/);
    await a.page.locator('.monaco-editor', { hasText: /Change\sone\sline/ }).waitFor();
    await shot('inbox-plan');
    await a.choose('approve its plan', 'Allow');
    assert.match((await played.request(3)).conversation, /approved (your|the) plan/);
    await a.page.locator('.tab', { hasText: 'Plan.md' }).waitFor({ state: 'hidden' });
  });

  it('shows an edit as a diff, and takes the answer after both windows have reloaded', async () => {
    await start('claude');
    const path = inB('notes.txt');
    writeFileSync(path, `${'line\n'.repeat(12)}old words\n`);
    const played = await turn(
      ['Read', { file_path: path }],
      ['Edit', { file_path: path, old_string: 'old', new_string: 'new $&' }],
    );
    await asks(/Asks to edit notes.txt/);
    await a.toast('Needs you. Asks to edit notes.txt').waitFor();
    await b.reload();
    await b.setFocus(false);
    await waitFor('the request', async () => (await listed())[0].request.startsWith('Asks to edit'));
    await a.command('termspan.answerAgent');
    await a.choose('asks to edit', 'Read It First');
    await a.reload();
    await asks(/Asks to edit notes.txt/);
    await a.command('termspan.answerAgent');
    await a.page.locator('.monaco-diff-editor .editor.modified', { hasText: /new\s\$&\swords/ }).waitFor();
    await shot('inbox-diff');
    await a.choose('asks to edit', 'Allow');
    await finished(played);
    assert.match(readFileSync(path, 'utf8'), /^new \$& words$/m);
  });

  it('does nothing with an answer that the terminal has overtaken, and says so', async () => {
    await start('claude');
    await turn(claude.shell('echo once >> first'), claude.shell('touch second'));
    await openRequest(/echo once/);
    await a.dialog().getByText('echo once').waitFor();
    await b.shows(claude.asks);
    await b.page.keyboard.press('1');
    await b.shows(/touch second[^]*Do you want to proceed/);
    await a.press('Allow');
    await a.toast(/Nothing was done: that request .* has been answered or has ended/).waitFor();
    await asks(/touch second/);
    assert.deepEqual([readFileSync(inB('first'), 'utf8'), existsSync(inB('second'))], ['once\n', false]);
  });

  it("holds back neither a subagent's prompt nor a run with no prompt", async () => {
    const terminal = await start('claude');
    const inner = script(claude.shell('touch by-helper'));
    const task = {
      description: 'Helper',
      prompt: inner.prompt,
      run_in_background: true,
      subagent_type: 'general-purpose',
    };
    const outer = script(['Agent', task]);
    // The subagent's word is in the main conversation too, where it must not count.
    shared.model.scripts.set(inner.word, [
      (conversation) => (conversation.includes(outer.word) ? undefined : claude.shell('touch by-helper')),
    ]);
    await b.tell(outer.prompt);
    await b.shows(claude.asks);
    await asks(/touch by-helper/);
    await a.command('termspan.answerAgent');
    await a.dialog().getByText('needs you in its terminal').waitFor();
    assert.equal(await a.button('Allow').count(), 0);
    await a.page.keyboard.press('Escape');
    await terminal.with((it) => it.dispose());

    const headless = script(claude.shell('touch by-print'), 'Went on.');
    const other = await b.terminal();
    await other.show();
    await other.send(`claude -p '${headless.prompt}'`);
    await b.shows(/Went on/);
  });

  it("allows, denies and answers OpenCode's requests", async () => {
    await start('opencode');
    let played = await turn(opencode.shell('echo ran >> by-opencode'));
    await openRequest(/echo ran/);
    await a.press('Allow');
    await finished(played);
    assert.equal(readFileSync(inB('by-opencode'), 'utf8'), 'ran\n');

    played = await turn(opencode.shell('touch denied'));
    await openRequest(/touch denied/);
    await a.press('Deny with Reason…');
    await a.answer('Tell the agent why', 'Not that file');
    assert.match((await played.request(1)).conversation, /Not that file/);
    assert.equal(existsSync(inB('denied')), false);
    await a.rowIn('finished', '.*').waitFor();

    const options = ['Red', 'Blue'].map((label) => ({ label, description: label }));
    played = await turn([
      'question',
      { questions: [{ question: 'Which colour?', header: 'Colour', options }] },
    ]);
    await openRequest(/Which colour/);
    await a.choose('Which colour?', 'Blue');
    assert.match((await played.request(1)).conversation, /Which colour\?\W+Blue/);
  });

  it("shows Codex's request with Show alone, and names the window that it cannot raise", async () => {
    const terminal = await start('codex');
    await turn(codex.shell('touch by-codex'));
    await asks(/touch by-codex/);
    await (await b.terminal()).show();
    await a.page.keyboard.press(keys.answer);
    await a.dialog().getByText('touch by-codex').waitFor();
    assert.equal(await a.button('Allow').count(), 0);
    await a.button('Show').click();
    await waitFor('its terminal', terminal.isActive);
    if (shared.editor.program.kind !== 'desktop') await a.toast('is in the window "repository"').waitFor();
  });

  it('replies, queues, interrupts, renames, resumes and closes from the row', async () => {
    const terminal = await start('claude');
    const fromMenu = async (state, name) => {
      await a.rowIn(state, '.*').click({ button: 'right' });
      await a.menu(name);
    };
    await (await b.terminal()).show();
    const working = gate();
    afterTest(working.open);
    const first = script(working.step);
    await fromMenu('ready', 'Reply to Agent');
    await a.answer('Reply to', first.prompt);
    await first.request(0);
    const second = script('The second answer.');
    await fromMenu('working', 'Reply to Agent');
    await a.answer('Reply to', second.prompt);
    await a.row(`Queued: ${second.prompt}`).waitFor();
    working.open();
    await a.row('The second answer.').waitFor();

    const endless = script(gate().step);
    await fromMenu('finished', 'Reply to Agent');
    await a.answer('Reply to', endless.prompt);
    await endless.request(0);
    await fromMenu('working', 'Interrupt Agent');
    await fromMenu('interrupted', 'Rename Agent');
    await a.answer('the agent cannot change', 'From afar');
    await terminal.named('■ From afar');

    await terminal.send('\x03', false);
    await terminal.show();
    await b.tell('/exit');
    await fromMenu('exited', 'Resume Agent');
    await a.shows(/The second answer/);
    await fromMenu('ready', 'Close Agent');
    await a.press('Close');
    await a.page.getByText('No agent is running').waitFor();
  });

  it("puts an agent's question and a script's to the user", async () => {
    const agent = await b.agent({ title: 'Asker' });
    const first = await agent.call('ask_user', { question: 'Which\nbranch?', timeout: 0.1 });
    assert.deepEqual([first.answered, first.answer], [false, null]);
    await a.toast('Asks: Which branch?').waitFor();
    await b.reload();
    await b.setFocus(false);
    const waiting = agent.call('ask_user', { id: first.id });
    await asks(/Which branch/);
    await a.row('Asks: Which branch?').click();
    await a.page.locator('.monaco-editor', { hasText: 'branch?' }).waitFor();
    await a.choose('Which branch?', 'Type an Answer…');
    await a.answer('to confirm', 'main');
    assert.deepEqual(await waiting, { answered: true, answer: 'main', id: first.id });
    await a.counter().waitFor({ state: 'hidden' });

    const terminal = await b.terminal();
    await terminal.show();
    await terminal.send('termspan ask "Deploy?" --options yes,no; echo "status $?"');
    await a.answerToast('Deploy?', 'no');
    await b.shows(/^no\s+status 0/m);
    await terminal.send('termspan ask "Again?"');
    await a.counter().waitFor();
    await terminal.send('\x03', false);
    await a.counter().waitFor({ state: 'hidden' });
    await a.row('A script').waitFor({ state: 'hidden' });
  });

  it('goes on beside a window that freezes, and one that closes', async () => {
    const c = await Window.open(shared.editor, 'third');
    await c.setFocus(false);
    const [inC, mine] = [await c.agent({ title: 'Frozen' }), await a.agent({ title: 'Mine' })];
    await inC.call('notify_user', { message: 'Come' });
    await a.row('Come').waitFor();
    process.kill(c.driver.pid, 'SIGSTOP');
    try {
      await a.rowIn('state unknown', 'Frozen').click();
      await a.toast('The VS Code window "third" does not answer').waitFor();
      await a.row(/third.*does not answer/).waitFor();
      await mine.call('set_session_title', { title: 'Still here' });
      await b.command('termspan.agents.focus');
      await b.row('Still here').waitFor();
      assert.match((await agents()).stdout, /third does not answer/);
    } finally {
      process.kill(c.driver.pid, 'SIGCONT');
    }
    await c.reset();
    await c.page.close({ runBeforeUnload: true });
    await a.row('third').waitFor({ state: 'hidden' });
  });

  it('is legible in light, dark and high-contrast themes', async () => {
    const mine = await a.agent({ title: 'Claude Code' });
    await mine.call('set_session_title', { title: 'Migrate the billing tables to the new schema' });
    await start('claude');
    await turn(
      ['set_session_title', { title: 'Fix login redirect' }],
      claude.shell('rm -rf build && make && ./scripts/deploy.sh --target staging --verbose'),
    );
    await asks(/deploy.sh/);
    await answerable();
    await a.page.mouse.move(700, 400);
    for (const [theme, name, type] of [
      ['Default Light Modern', 'light', 'vs'],
      ['Default Dark Modern', 'dark', 'vs-dark'],
      ['Default High Contrast', 'contrast', 'hc-black'],
    ]) {
      await a.set('workbench.colorTheme', theme);
      await a.page.locator(`.monaco-workbench.${type}`).waitFor();
      for (const text of ['needs you', 'state unknown']) {
        const room = await a.row(text).evaluate((row, { length }) => {
          const [range, words] = [document.createRange(), row.querySelector('.label-description')];
          const node = document.createTreeWalker(words, 4).nextNode();
          range.setStart(node, 0);
          range.setEnd(node, length);
          return row.getBoundingClientRect().right - range.getBoundingClientRect().right;
        }, text);
        assert.ok(room > 15, `"${text}" is out of sight`);
      }
      await shot(`inbox-${name}`);
    }
  });
});
