import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { Registry } from '../../src/agents/registry';
import { Recorder } from '../../src/terminals/recording/recorder';
import { TerminalActivity } from '../../src/terminals/running/activity';
import { applied, isWholeInToast, pageFor } from '../../src/tools/confirm/request-text';
import { compose } from '../../src/tools/window/attachments';
import { Replies } from '../../src/tools/window/replies';
import { fakeClock } from '../support/clock';
import { fakeTerminals } from '../support/fake-terminals';
import { rosterIn } from '../support/roster';
import { afterTest, cleansUp, scratchFolder, waitFor } from '../support/scratch';

describe("the user's own message", () => {
  cleansUp();
  let editor, roster, replies, terminal, user;
  beforeEach(async () => {
    editor = fakeTerminals({ clock: fakeClock(Date.now()) });
    const { terminals, processes, clock } = editor;
    ({ roster } = rosterIn({ processes, clock, shellOf: (id) => terminals.get(id) }));
    const recorder = new Recorder(terminals, true);
    user = { hadKeyboard: false, asked: 0, told: [] };
    replies = new Replies({
      terminals,
      roster,
      recorder,
      activity: new TerminalActivity(terminals, recorder),
      registry: () => new Registry(),
      messages: { serialize: (_tracked, action) => action() },
      hadKeyboardSince: () => user.hadKeyboard,
      holdsBack: () => user.asked++,
      undelivered: (_record, { text }, why) => user.told.push(`${text}: ${why}`),
    });
    afterTest(() => replies.dispose());
    terminal = await editor.open();
  });
  async function start(kind, turn?) {
    editor.processes.all.get(terminal.pid).foreground = 200;
    editor.processes.add(200, kind, { parent: terminal.pid });
    await roster.enter({
      name: kind,
      terminal: 't100',
      agent: { kind, process: { pid: 200, start: '200' }, nested: false },
    });
    if (turn) await reports(turn);
  }
  const reports = async (turn) => {
    await editor.pass(50);
    roster.dispatch('t100', {
      type: 'reported',
      reports: [{ source: 'hook', at: editor.clock.now(), turn }],
    });
  };
  const pasted = (text) => [`\x1b[200~${text}\x1b[201~`, '\r'];
  const typed = (expected) =>
    waitFor(
      'the keys',
      () => {
        assert.deepEqual(terminal.typed, expected);
        return true;
      },
      5_000,
    );

  it('goes as one paste, unsigned and with nothing that could end the paste', async () => {
    await start('claude', 'finished');
    assert.equal((await replies.send('t100', 'one\r\n\x1b[201~two\x03')).is, 'done');
    assert.deepEqual(terminal.typed, pasted('one\ntwo'));
  });

  it('waits through a turn and a request, and each message gets a turn of its own', async () => {
    await start('claude', 'running');
    for (const text of ['one', 'two']) assert.equal((await replies.send('t100', text)).is, 'queued');
    await reports('asking');
    await editor.pass(500);
    assert.deepEqual(terminal.typed, []);
    await reports('finished');
    await typed(pasted('one'));
    await reports('running');
    await reports('finished');
    await typed([...pasted('one'), ...pasted('two')]);
    assert.equal(user.asked, 0);
  });

  it('is held if the user may have typed a draft since, until they agree or send another', async () => {
    await start('claude', 'running');
    terminal.show();
    await replies.send('t100', 'one');
    await reports('finished');
    await typed(pasted('one'));
    user.hadKeyboard = true;
    for (const agree of [() => replies.release('t100'), () => replies.send('t100', 'more')]) {
      terminal.typed.length = 0;
      user.asked = 0;
      await reports('running');
      await replies.send('t100', 'two');
      await reports('finished');
      await waitFor('the call', () => user.asked === 1);
      assert.deepEqual(terminal.typed, []);
      await agree();
      await typed(pasted('two'));
    }
  });

  it('does not go into a menu of the agent', async () => {
    await start('claude', 'finished');
    const is = (activity) =>
      roster.dispatch('t100', {
        type: 'reported',
        reports: [{ source: 'status', at: editor.clock.now(), activity }],
      });
    is('inMenu');
    assert.deepEqual([(await replies.send('t100', 'one')).is, terminal.typed], ['queued', []]);
    await editor.pass(100);
    is('idle');
    await typed(pasted('one'));
  });

  for (const [what, end] of Object.entries({
    'its agent exits': () => roster.dispatch('t100', { type: 'exited' }),
    'its tab closes': () => roster.release('t100', false),
  }))
    it(`is given back when ${what}, and never reaches the shell`, async () => {
      await start('claude', 'running');
      await replies.send('t100', 'one');
      end();
      editor.processes.all.get(terminal.pid).foreground = terminal.pid;
      await assert.rejects(replies.send('t100', 'rm -rf x'), /has exited|has closed/);
      assert.deepEqual([user.told, terminal.typed], [['one: it has ended.'], []]);
    });

  it('needs their word for an agent whose state is unknown, which gets it as one line', async () => {
    await start('mine');
    assert.deepEqual([(await replies.send('t100', 'a\nb')).is, terminal.typed], ['doubt', []]);
    await replies.send('t100', 'a\nb', true);
    assert.deepEqual(terminal.typed, ['a b', '\r']);
  });

  it('is not typed, and no more is Esc, unless the agent is where that belongs', async () => {
    await start('opencode', 'asking');
    await assert.rejects(replies.interrupt('t100'), /no longer working/);
    await reports('running');
    await replies.interrupt('t100');
    assert.deepEqual(terminal.typed, ['\x1b', '\x1b']);
  });
});

describe('what Send to Agent sends', () => {
  const cwd = join('/', 'project');
  it("names a file from the agent's folder, and never begins with a path", () =>
    assert.equal(
      compose(
        ' ',
        [
          { is: 'file', path: join(cwd, 'a.ts'), lines: [2, 3], text: 'x\n', isUnsaved: true },
          { is: 'file', path: '/other' },
        ],
        cwd,
      ),
      'Look at this.\n\na.ts:2-3 (the editor has unsaved changes to it)\n```\nx\n```\n\n/other',
    ));

  it('claims no exit code and no output that it does not have', () =>
    assert.equal(
      compose('Why?', [{ is: 'command', command: 'make', exitCode: null, output: '' }], cwd),
      'Why?\n\nI ran this command:\n```\nmake\n```\nNo output of it was captured.',
    ));

  it('keeps any output inside its fence', () =>
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom('`', '```', '\n', 'a'), minLength: 1 }), (output) => {
        const [, quoted] = compose('x', [{ is: 'command', command: 'c', exitCode: 1, output }], cwd).split(
          'Its output:\n',
        );
        const [fence] = quoted.split('\n');
        assert.equal(quoted.split(fence).length, 3);
      }),
    ));
});

describe('a request, as the user reads it', () => {
  cleansUp();
  const call = (text) => ({ kind: 'call', tool: 'Bash', text });

  it('can be answered in a toast only if that shows all of it', () =>
    assert.deepEqual(['make && ls', 'a\nb', 'a   b', 'a\u202eb', 'x'.repeat(301)].map(isWholeInToast), [
      true,
      false,
      false,
      false,
      false,
    ]));

  it('gets a page if a dialog would cut it, with nothing invisible', async () => {
    assert.equal(await pageFor(call('make\nls'), 'It'), undefined);
    const { text } = await pageFor(call(`${'x\n'.repeat(2_000)}\trm\u202e`), 'It');
    assert.ok(text.startsWith('It\n') && text.endsWith(`${'x\n'.repeat(2_000)}\trm\\u202e\n⟦end⟧\n`));
    const long = (await pageFor(call(`${'echo x && '.repeat(50)}rm`), 'It')).text;
    assert.ok(
      long.split('\n').every(({ length }) => length <= 81) &&
        long.replaceAll('↩\n', '').includes(`${'echo x && '.repeat(50)}rm`),
    );
  });

  it('is a diff of the whole file, as people save it, or of the replaced text if the file does not hold that', async () => {
    const path = join(scratchFolder(), 'a.txt');
    writeFileSync(path, '\ufeffone\r\ntwo two\r\n');
    const edit = (from, more) =>
      pageFor({ kind: 'edit', path, replacements: [{ from, to: '$&', ...more }] }, '');
    const lead = '\n'.repeat(8);
    assert.deepEqual(await edit('one\ntwo'), {
      name: 'a.txt',
      leadLines: 8,
      before: `${lead}one\ntwo two\n`,
      text: `${lead}$& two\n`,
      caution: undefined,
    });
    assert.equal((await edit('two', { isEverywhere: true })).text, `${lead}one\n$& $&\n`);
    assert.match((await edit('one', { to: '  one' })).caution, /indentation/);
    assert.deepEqual(applied('other', [{ from: 'a', to: 'b' }]), ['a', 'b']);
    writeFileSync(path, Buffer.of(0xff));
    assert.match((await pageFor({ kind: 'write', path, text: '' }, '')).before, /file exists/);
  });
});
