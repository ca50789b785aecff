import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { artifacts } from '../../scripts/places';
import { readingMs } from '../../src/tools/confirm/queue';
import { shared, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';

describe('a dialog', () => {
  usesEditor();
  let window, agent, victim;
  beforeEach(async () => {
    ({ window } = shared);
    await window.set('termspan.includeTools', ['close_terminal']);
    agent = await window.agent({ title: 'Tester' }, { name: 'Mine' });
    victim = await window.terminal();
  });
  const terminals = () => window.run((api) => api.window.terminals.length);

  for (const keys of [
    ['Tab', 'Enter'],
    ['Shift+Tab', 'Enter'],
    ['ArrowRight', 'Space'],
    ['ArrowLeft', 'Enter'],
  ]) {
    it(`is not confirmed by ${keys.join(', ')}, however late`, async () => {
      await window.set('termspan.confirmExecute', true);
      for (const [tool, args] of [
        ['close_terminal', {}],
        ['send_to_terminal', { text: 'exit' }],
      ]) {
        const refused = agent.fails(tool, { terminal: victim.id, ...args }, /said no/);
        await window.dialog().waitFor();
        await delay(readingMs);
        for (const key of keys) await window.page.keyboard.press(key);
        await refused;
      }
      assert.equal(await terminals(), 2);
    });
  }

  it('is not confirmed by the second half of a double click, and tells terminals of one name apart', async () => {
    const second = await window.terminal();
    const closed = agent.call('close_terminal', { terminal: second.id });
    assert.match(
      await window.dialog().innerText(),
      new RegExp(
        `Tester, in the tab "Mine", wants to close the terminal "bash" \\(number 2 of 2 .*${second.pid}\\)`,
      ),
    );
    await window.page.screenshot({ path: join(artifacts, 'close-dialog.png') });
    const kept = agent.fails('close_terminal', { terminal: victim.id }, /said no/);
    // The page itself clicks the next dialog as it appears, which a busy machine cannot delay.
    await window.dialog().evaluate((first) => {
      const watch = new MutationObserver(() => {
        const next = document.querySelector('.monaco-dialog-box');
        const button = [...(next?.querySelectorAll('.monaco-button') ?? [])].find(
          (one) => one.textContent === 'Close Terminal',
        );
        if (next === first || !button) return;
        watch.disconnect();
        button.click();
      });
      watch.observe(document.body, { childList: true, subtree: true });
    });
    await Promise.all([closed, window.press('Close Terminal')]);
    await window.dialog().getByText('came too soon').waitFor();
    await Promise.all([kept, window.button('Keep').click()]);
    assert.equal(await terminals(), 2);
  });

  it('types nothing if the name that it asked about has passed to another terminal', async () => {
    await window.set('termspan.confirmExecute', true);
    const named = await window.terminal({ name: 'Build' });
    const moved = agent.fails('send_to_terminal', { terminal: 'Build', text: 'exit' }, /target changed/);
    await window.dialog().getByText('send_to_terminal in the terminal "Build"').waitFor();
    await window.run((api) => api.window.terminals.find(({ name }) => name === 'Build').dispose());
    await waitFor('it to close', async () => (await terminals()) === 2);
    assert.notEqual((await window.terminal({ name: 'Build' })).id, named.id);
    await Promise.all([moved, window.press('Allow Once')]);
  });

  it('shows a command that follows 300 line breaks, and says first when it cuts one', async () => {
    await window.set('termspan.confirmExecute', true);
    for (const [name, command, shown] of [
      ['breaks', `ls${'\n'.repeat(300)}touch second`, /command: ls\s+⟦300 line breaks⟧\s+touch second/],
      ['cut', 'echo some words\n'.repeat(300), /wants to use run_in_terminal.\s+CUT: \d+ more characters/],
    ]) {
      const denied = agent.fails('run_in_terminal', { command }, /said no/);
      assert.match(await window.dialog().innerText(), shown);
      await window.page.screenshot({ path: join(artifacts, `${name}-dialog.png`) });
      await Promise.all([denied, window.button('Deny').click()]);
    }
  });

  it('does nothing, and says so, on a yes after its tool was turned off or its call has ended', async () => {
    const controller = new AbortController();
    const cancelled = agent.raw('close_terminal', { terminal: victim.id }, { signal: controller.signal });
    await window.dialog().waitFor();
    controller.abort();
    await assert.rejects(cancelled);
    await agent.tools();
    await window.press('Close Terminal');
    await window.toast(/Nothing was done: Tester wanted to close .* but its call had ended/).waitFor();

    const off = agent.fails('close_terminal', { terminal: victim.id }, /is off/);
    await window.dialog().waitFor();
    await window.set('termspan.includeTools', []);
    await waitFor('the tool to go', async () => !(await agent.tools()).includes('close_terminal'));
    await Promise.all([off, window.press('Close Terminal')]);
    await window.toast('but that tool had been turned off').waitFor();
    assert.equal(await terminals(), 2);
  });
});
