import assert from 'node:assert/strict';
import { systemClock } from '../../src/base/clock';
import { askUser } from '../../src/roster/questions';
import { Requests } from '../../src/roster/requests';
import { requestOf, shownPhase, waitingSince } from '../../src/roster/summary';
import { claudeIn } from '../support/inbox';
import { afterTest, cleansUp, waitFor } from '../support/scratch';

describe('what the user answers from the inbox', () => {
  cleansUp();
  let window, roster, requests;
  const open = (options = {}) => {
    window = claudeIn(options);
    roster = window.roster;
    requests = new Requests(roster, systemClock);
    afterTest(() => requests.dispose());
  };
  beforeEach(() => open());
  const pending = (key = 't1') => (roster.get(key) ? requests.pendingOf(roster.get(key)) : []);
  const allow = { is: 'allow' };

  describe("Claude Code's request", () => {
    const bash = (command) => ({ tool_name: 'Bash', tool_input: { command } });
    async function ask(id, { at = Date.now(), signal = new AbortController().signal } = {}) {
      window.status('waiting', at);
      const event = await window.hook('PermissionRequest', bash(id), { at });
      const released = requests.hold(window.sighting(), 'claude', id, event, signal);
      await waitFor('the request', () => pending().some((one) => one.id === id));
      return { released, event };
    }

    it('takes one answer, and only one that fits', async () => {
      const { released } = await ask('make');
      await assert.rejects(
        requests.answer('t1', 'make', { is: 'answers', answers: [['x']] }),
        /not an answer/,
      );
      assert.deepEqual(await Promise.all([1, 2].map(() => requests.answer('t1', 'make', allow))), [
        'done',
        'late',
      ]);
      assert.equal((await released).output.hookSpecificOutput.decision.behavior, 'allow');
    });

    for (const [what, happen] of Object.entries({
      'the user has answered in the terminal': () => window.status('busy'),
      'its status is of a later prompt': () => window.status('waiting', Date.now() + 2_000),
      'it has asked for something else': () => ask('next', { at: Date.now() + 1 }),
      'it has exited': () => roster.dispatch('t1', { type: 'exited' }),
    })) {
      it(`is let go unanswered once ${what}`, async () => {
        const { released } = await ask('make');
        await happen();
        assert.equal(await requests.answer('t1', 'make', allow), 'late');
        assert.deepEqual(await released, {});
      });
    }

    it("of a subagent stays on the row when the main agent's turn ends", async () => {
      window.status('waiting');
      await window.hook('PermissionRequest', { ...bash('by a helper'), agent_id: 'a' });
      await window.hook('Stop', { background_tasks: [{ type: 'subagent', status: 'running' }] });
      assert.equal(requestOf(await roster.refresh('t1')), 'Asks to use Bash: by a helper');
    });

    it('is gone with its hook, and is sent to look again when its row leaves', async () => {
      const gone = new AbortController();
      await ask('one', { signal: gone.signal });
      gone.abort();
      assert.deepEqual(pending(), []);
      const { released } = await ask('two', { at: Date.now() + 1 });
      roster.release('t1', true);
      assert.deepEqual(await released, { again: true });
    });

    it("is not held for an agent that shows no prompt, for a guest, or for another agent's hook", async () => {
      window.status('busy');
      const event = await window.hook('PermissionRequest', bash('x'), { at: Date.now() - 1_400 });
      const hold = (from) => requests.hold(from, 'claude', 'x', event, new AbortController().signal);
      assert.deepEqual(await hold(window.sighting()), {});
      window.status('waiting', event.at);
      const guest = window.sighting({ agent: { ...window.sighting().agent, nested: true } });
      assert.deepEqual([await hold(guest), await hold(window.sighting({}, 'copilot'))], [{}, {}]);
      assert.deepEqual(await hold(window.sighting({ terminal: undefined })), { again: true });
      // The same hook is held when it is the agent's own.
      void hold(window.sighting());
      await waitFor('the request', () => pending().length === 1);
    });
  });

  describe('a question of ask_user', () => {
    let announced;
    beforeEach(() => {
      announced = [];
    });
    const ask = (
      asking,
      { ms = 5_000, signal = new AbortController().signal, from = window.sighting() } = {},
    ) =>
      askUser(
        { roster, clock: systemClock, announce: (_record, { text }) => announced.push(text) },
        from,
        asking,
        { ms, signal },
      );
    const answer = async (reply, key = 't1') =>
      requests.answer(key, (await waitFor('the question', () => pending(key)[0])).id, reply);
    const says = (text) => ({ is: 'answers', answers: [[text]] });

    it('makes its agent need the user until it is answered with one of its options', async () => {
      const asked = ask({ question: 'Deploy?', options: ['yes', 'no'] });
      await assert.rejects(answer(says('maybe')), /not an answer/);
      assert.deepEqual(
        [shownPhase(roster.get('t1')), requestOf(roster.get('t1'))],
        ['needs_you', 'Asks: Deploy?'],
      );
      assert.equal(await answer(says('no')), 'done');
      assert.deepEqual({ ...(await asked), id: '' }, { answered: true, answer: 'no', id: '' });
      assert.equal(waitingSince(roster.get('t1')), undefined);
    });

    it('stays after a timeout and a reload, and gives its answer once, to a call with its id', async () => {
      const { id, answered } = await ask({ question: 'Which?' }, { ms: 1 });
      assert.equal((await ask({ question: 'Which?' }, { ms: 1 })).id, id);
      await roster.stored();
      open({ home: window.home });
      await roster.restore('t1');
      assert.ok(!answered && waitingSince(roster.get('t1')) && shownPhase(roster.get('t1')) !== 'needs_you');
      assert.equal(await answer(says('This one')), 'kept');
      assert.equal((await ask({ question: 'Which?' }, { ms: 1 })).answered, false);
      assert.equal((await ask({ id })).answer, 'This one');
      await assert.rejects(ask({ id }), /no question with that id/);
      assert.deepEqual(announced, ['Which?', 'Which?']);
    });

    it("can be declined, is taken back with its call, and takes a script's row along", async () => {
      const outsider = { id: 'outside', name: 'A script' };
      const declined = ask({ question: 'Why?' }, { from: outsider });
      await answer({ is: 'deny', reason: 'Later' }, `${process.pid} outside`);
      assert.match((await declined).note, /chose not to answer, and said: Later/);
      const cancelled = new AbortController();
      const asked = ask(
        { question: 'Now?' },
        { signal: cancelled.signal, from: { ...outsider, terminal: 't2' } },
      );
      await waitFor('the question', () => pending('t2')[0]);
      cancelled.abort();
      await asked;
      await assert.rejects(ask({}, { from: outsider }), /Give a question/);
      assert.deepEqual(roster.all(), []);
    });

    it('hides neither a later one that is awaited, nor a prompt in the terminal, and ends when its row leaves', async () => {
      const { id: old } = await ask({ question: 'Old?' }, { ms: 1 });
      const asked = ask({ question: 'New?' });
      await waitFor('the new one', () => requests.firstOf(roster.get('t1')).id !== old);
      await window.hook('PermissionRequest', { tool_name: 'Bash' });
      assert.equal(requests.firstOf(roster.get('t1')), undefined);
      roster.handOver('t1');
      assert.match((await Promise.race([asked, systemClock.sleep(1_000)])).note, /call again/);
    });

    it('is refused past the tenth', async () => {
      for (let n = 0; n < 10; n++) await ask({ question: `${n}?` }, { ms: 1 });
      await assert.rejects(ask({ question: 'More?' }), /10 of your questions/);
    });
  });
});
