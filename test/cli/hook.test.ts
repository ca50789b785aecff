import assert from 'node:assert/strict';
import { runCli, startCli } from '../support/clients';
import { fakeWindow } from '../support/fake-window';
import { cleansUp, scratchFolder } from '../support/scratch';

describe('a hook', () => {
  cleansUp();
  const silent = { status: 0, stdout: '', stderr: '' };

  it("passes on an event's short texts only", async () => {
    const [folder, heard] = [scratchFolder(), []];
    await fakeWindow(folder, { host: { control: async (request) => (heard.push(request), {}) } });
    const input = JSON.stringify({ prompt: 'x'.repeat(2_000_000), tool_input: { secret: 1 } });
    assert.deepEqual(await runCli(['hook', 'claude'], { TERMSPAN_RUNTIME_DIR: folder }, { input }), silent);
    assert.deepEqual(heard, [{ type: 'hook', agent: 'claude', event: { prompt: 'x'.repeat(500) } }]);
  });

  it('is silent and succeeds with no window, a stuck window, garbage, or input that never ends', async () => {
    const env = { TERMSPAN_RUNTIME_DIR: scratchFolder() };
    assert.deepEqual(await runCli(['hook'], { TERMSPAN_RUNTIME_DIR: '/' }, { input: 'garbage' }), silent);
    await fakeWindow(env.TERMSPAN_RUNTIME_DIR, { host: { control: () => new Promise(() => undefined) } });
    assert.deepEqual(
      await Promise.all([
        runCli(['hook', 'claude'], env, { input: '{}' }),
        startCli(['hook', 'claude'], env).ended,
      ]),
      [silent, silent],
    );
  });
});
