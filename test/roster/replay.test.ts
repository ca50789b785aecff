import assert from 'node:assert/strict';
import fc from 'fast-check';
import { builtInAgents } from '../../src/agents/registry';
import { answerOf, failureReasonOf, requestOf } from '../../src/roster/summary';
import { Follower, recordedFiles, recordingOf } from '../support/follower';
import { refusal } from '../support/model';
import '../support/scratch';

const alertsOf = { needs_you: ['needs_you'], finished: ['done'], failed: ['failed'] };

for (const adapter of builtInAgents) {
  describe(`what the real ${adapter.title} told of its state`, () => {
    const [start, ...steps] = recordingOf(adapter.id);

    /** Plays the recording as it happened, from the sources that `keeps` lets through. */
    async function replay(keeps = Boolean) {
      const files = recordedFiles();
      const follower = new Follower(adapter, start, files.reader);
      const scenes = {};
      for (const step of steps.filter(keeps)) {
        follower.advanceTo(step.at);
        if (step.read) files.take(step);
        if (step.hook) follower.report(follower.hookReports(step));
        if (step.output) follower.output(step.output);
        follower.report(await follower.current());
        if (step.scene) scenes[step.scene] = { ...follower.record, alerts: follower.alerts.splice(0) };
      }
      return scenes;
    }

    it('gives the right phase after each scene, and one alert for each stop', async () => {
      const scenes = await replay();
      const played = steps.filter(({ scene }) => scene);
      assert.ok(played.length >= 10);
      assert.deepEqual(
        played.map(({ scene }) => [scene, scenes[scene].phase, scenes[scene].alerts]),
        played.map(({ scene, phase }) => [scene, phase, alertsOf[phase] ?? []]),
      );
    });

    it('gives the request, the answer, the reason, the conversation and the context', async () => {
      const { ask, finish, 'HTTP error': failed } = await replay();
      assert.match(requestOf(ask), /touch made/);
      assert.equal(answerOf(finish), 'The answer.');
      assert.ok(failureReasonOf(failed).endsWith(refusal), failureReasonOf(failed));
      assert.deepEqual([answerOf(failed), failed.answer === undefined], [undefined, false]);
      assert.deepEqual([finish.contextTokens, finish.cwd], [20_001, start.cwd]);
      assert.ok(finish.title && finish.conversation.id === failed.conversation.id);
    });

    it('says nothing false with no hooks, or with no terminal output', async () => {
      for (const lacking of [['hook'], ['output'], ['hook', 'output']]) {
        const scenes = await replay((step) => !lacking.some((source) => step[source]));
        for (const { scene, phase } of steps.filter((step) => step.scene)) {
          const isOver = ['finished', 'failed', 'interrupted'].includes(phase);
          // With no output, nothing tells of an approval until the command has ended.
          const isUntold = scene === 'approve' && String(lacking) === 'output' && adapter.observe.title;
          const fair = [phase, 'unknown', isOver && 'stopped', isUntold && 'needs_you'];
          assert.ok(
            fair.includes(scenes[scene].phase),
            `${scenes[scene].phase} in "${scene}" with no ${lacking}`,
          );
        }
      }
    });

    it('ends right, with at most one alert for a stop, whatever is late, repeated, lost or reloaded', async () => {
      const fate = fc.record({
        delay: fc.oneof(fc.constant(0), fc.nat(12)),
        again: fc.option(fc.nat(40), { freq: 2 }),
        isLost: fc.nat(4).map((n) => n === 0),
        reloads: fc.nat(30).map((n) => n === 0),
      });
      const fates = fc.array(fate, { minLength: steps.length, maxLength: steps.length });
      await fc.assert(fc.asyncProperty(fates, playBadly), { numRuns: 40, endOnFailure: true });
    });

    async function playBadly(fates) {
      const files = recordedFiles();
      const follower = new Follower(adapter, start, files.reader);
      const missed = [];
      let onTheWay = [];
      let title;
      let hasReloaded = false;
      const deliver = async (isDue) => {
        for (const { reports } of onTheWay.filter(isDue)) {
          // As in takeHook, the files are read before a hook may end a turn.
          if (reports[0]?.source === 'hook' && reports[0].turn === 'finished')
            follower.report(await follower.current());
          follower.report(reports);
        }
        onTheWay = onTheWay.filter((one) => !isDue(one));
      };
      const ask = async () => [...missed.slice(-4).flat(), ...(await follower.current())];

      for (const [index, step] of steps.entries()) {
        const { delay, again, isLost, reloads } = fates[index];
        follower.advanceTo(step.at);
        if (step.read) files.take(step);
        if (step.hook || step.read) {
          const reports = step.hook ? follower.hookReports(step) : await follower.current();
          if (isLost && step.hook) missed.push(reports);
          if (!isLost) onTheWay.push({ reports, due: index + delay, isFirst: true });
          if (again !== null) onTheWay.push({ reports, due: index + again });
        }
        // Output keeps its order. After a reload its sequences are gone, and a title is read from the tab or the pane.
        if (step.output && ('title' in step.output || !hasReloaded)) follower.output(step.output);
        if (step.output?.title) title = step.output;
        await deliver(({ due }) => due <= index);
        if (reloads) {
          hasReloaded = true;
          follower.reload(await ask());
          if (title) follower.output(title);
        }
        if (!step.scene) continue;
        await deliver(({ isFirst }) => isFirst);
        // A first answer can name the transcript, which the second then reads.
        follower.report(await ask());
        follower.report(await ask());
        follower.advanceTo(follower.now + 300);
        // Only a sequence tells of Codex's dialog at its start.
        const expected = step.scene === 'trust hooks' && hasReloaded ? 'unknown' : step.phase;
        assert.equal(follower.record.phase, expected, step.scene);
        const alerts = follower.alerts.splice(0);
        assert.deepEqual(alerts, (alertsOf[step.phase] ?? []).slice(0, alerts.length), step.scene);
      }
    }
  });
}
