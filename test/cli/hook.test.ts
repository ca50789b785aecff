import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { contextOutput } from '../../src/agents/hooks';
import { trimmed } from '../../src/cli/hook-input';
import { MissedHooks, missedHooksFile } from '../../src/roster/missed-hooks';
import { limits } from '../../src/wire/limits';
import { runCli, startCli } from '../support/clients';
import { fakeWindow } from '../support/fake-window';
import { cleansUp, scratchFolder, waitFor } from '../support/scratch';

describe('a hook', () => {
  cleansUp();

  it("waits past its usual time for a prompt's checkpoint, and prints what the model is to be told", async () => {
    const folder = scratchFolder();
    const output = { hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: 'Undone' } };
    const hook = async ({ at, event }) => {
      await waitFor('the usual time', () => Date.now() > at + limits.hookMs);
      return { output: contextOutput(event, 'Undone') };
    };
    await fakeWindow(folder, { host: { controls: { hook } } });
    const run = (hook_event_name) =>
      runCli(
        ['hook', 'claude'],
        { TERMSPAN_RUNTIME_DIR: folder },
        { input: JSON.stringify({ hook_event_name }) },
      );
    assert.deepEqual(
      [JSON.parse((await run('UserPromptSubmit')).stdout), (await run('Stop')).stdout],
      [output, ''],
    );
  });
  const silent = { status: 0, stdout: '', stderr: '' };

  it('passes on its input, cut to size, with the time of its start', async () => {
    const folder = scratchFolder();
    const heard = [];
    const hook = async (request) => {
      heard.push(request);
      return {};
    };
    await fakeWindow(folder, { host: { controls: { hook } } });
    const input = JSON.stringify({
      prompt: `a${'x'.repeat(2_000_000)}z`,
      tool_input: { content: 'y'.repeat(9_000) },
    });
    const before = Date.now();
    assert.deepEqual(await runCli(['hook', 'claude'], { TERMSPAN_RUNTIME_DIR: folder }, { input }), silent);
    const [{ agent, at, event }] = heard;
    assert.deepEqual([agent, event.tool_input], ['claude', { content: 'y'.repeat(2_000) }]);
    assert.match(event.prompt, /^ax{16000,}\n\n\[The middle is left out.\]\n\nx{16000,}z$/);
    assert.ok(event.prompt.length <= 32 * 1024 && at >= before - 50 && at <= Date.now());
  });

  it('fits any input in one message, and keeps the name of the event', () => {
    const large = fc.constantFrom('\0'.repeat(40_000), Array(60).fill(Array(60).fill('\0'.repeat(99))));
    fc.assert(
      fc.property(fc.dictionary(fc.string(), fc.oneof(fc.jsonValue(), large), { maxKeys: 30 }), (fields) => {
        const kept = trimmed({ hook_event_name: 'Stop', ...fields });
        assert.ok(
          kept.hook_event_name === 'Stop' && Buffer.byteLength(JSON.stringify(kept)) < limits.messageBytes,
        );
      }),
      { numRuns: 40 },
    );
  });

  it('keeps an event that no window takes, but only for a conversation that a window has followed', async () => {
    const folder = scratchFolder();
    const missed = new MissedHooks(folder);
    await missed.open('/a/followed.jsonl');
    for (const name of ['followed', 'other']) {
      const input = JSON.stringify({ transcript_path: `/linked/${name}.jsonl` });
      assert.deepEqual(await runCli(['hook', 'claude'], { TERMSPAN_RUNTIME_DIR: folder }, { input }), silent);
    }
    const { events } = await missedHooksFile(missed.pathOf('/a/followed.jsonl')).read();
    assert.deepEqual(
      events.map(({ input }) => input),
      [{ transcript_path: '/linked/followed.jsonl' }],
    );
    assert.equal(readdirSync(join(folder, 'missed')).length, 1);
  });

  describe('that waits for an answer', () => {
    const event = { hook_event_name: 'PermissionRequest', transcript_path: '/t.jsonl', tool_name: 'Bash' };
    const waiting = (folder, more = {}, env = {}) =>
      runCli(
        ['hook', 'claude', '--wait'],
        { TERMSPAN_RUNTIME_DIR: folder, ...env },
        { input: JSON.stringify({ ...event, ...more }) },
      );
    const windowThat = (folder, request) =>
      fakeWindow(folder, { host: { controls: { hook: async () => ({}), request } } });

    it('shows its whole request again after a reload, and prints the answer', async () => {
      const folder = scratchFolder();
      const heard = [];
      const first = await windowThat(folder, (request) => new Promise(() => heard.push(request)));
      const command = 'x'.repeat(9_000);
      const ended = waiting(folder, { tool_input: { command } });
      await waitFor('the request', () => heard[0]);
      first.service.stop();
      await windowThat(folder, async (request) => {
        heard.push(request);
        return heard.length === 2 ? { again: true } : { output: { allow: 1 } };
      });
      assert.deepEqual(await ended, { ...silent, stdout: '{"allow":1}\n' });
      assert.deepEqual([heard[0].event.tool_input.command, heard[2]], [command, heard[0]]);
    });

    for (const [what, more, env] of [
      ["a subagent's request", { agent_id: 'a' }],
      ['a run with no prompt', {}, { CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }],
      ['a request too large to show', { tool_input: { command: 'x'.repeat(limits.messageBytes) } }],
    ]) {
      it(`does not wait for ${what}`, async () => {
        const folder = scratchFolder();
        await windowThat(folder, async () => ({ output: {} }));
        assert.deepEqual(await waiting(folder, more, env), silent);
      });
    }

    it('ends with nothing printed where no window follows its agent, or the window is of 0.1.0', async () => {
      const folder = scratchFolder();
      assert.deepEqual(await waiting(folder), silent);
      await windowThat(folder, async () => ({}));
      assert.deepEqual(await waiting(folder), silent);
    });
  });

  it('is silent and succeeds with no window, a stuck window, garbage, or input that never ends', async () => {
    const env = { TERMSPAN_RUNTIME_DIR: scratchFolder() };
    assert.deepEqual(await runCli(['hook'], { TERMSPAN_RUNTIME_DIR: '/' }, { input: 'garbage' }), silent);
    await fakeWindow(env.TERMSPAN_RUNTIME_DIR, {
      host: { controls: { hook: () => new Promise(() => undefined) } },
    });
    assert.deepEqual(
      await Promise.all([
        runCli(['hook', 'claude'], env, { input: '{}' }),
        startCli(['hook', 'claude'], env).ended,
      ]),
      [silent, silent],
    );
  });
});
