import assert from 'node:assert/strict';
import { shared, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';

describe('toolsets in the editor', () => {
  usesEditor();
  const toggle = async (command, label) => {
    const { window } = shared;
    await window.command(command);
    await window.page
      .locator('.quick-input-widget', { hasText: 'that agents get' })
      .locator('input[type=text]')
      .fill(label);
    await window.pick(label);
    await window.page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  };

  it('applies a choice of toolsets at once, and tells a caller how to undo it', async () => {
    await shared.window.set('termspan.toolsets', null);
    const agent = await shared.window.agent();
    assert.ok((await agent.tools()).includes('notify_user'));
    await toggle('termspan.chooseToolsets', 'manage');
    await waitFor('list_changed', agent.changes);
    assert.ok(!(await agent.tools()).includes('notify_user'));
    await agent.fails('notify_user', { message: 'x' }, /"Termspan: Choose Toolsets"/);
  });

  it('turns off a single tool', async () => {
    await shared.window.set('termspan.excludeTools', null);
    const agent = await shared.window.agent();
    const before = await agent.tools();
    await toggle('termspan.chooseTools', 'show_image');
    await waitFor('list_changed', agent.changes);
    assert.deepEqual(
      await agent.tools(),
      before.filter((name) => name !== 'show_image'),
    );
    await agent.fails('show_image', { path: 'x' }, /"Termspan: Choose Tools"/);
  });

  it('keeps an exclusion through Choose Tools while its toolset is off', async () => {
    const { window } = shared;
    await window.set('termspan.excludeTools', ['show_image']);
    await window.set('termspan.includeTools', null);
    await window.set('termspan.toolsets', ['inspect']);
    const agent = await window.agent();
    await toggle('termspan.chooseTools', 'notify_user');
    await waitFor('the choice', async () => (await agent.tools()).includes('notify_user'));
    await window.set('termspan.toolsets', ['inspect', 'manage']);
    await agent.fails('show_image', { path: 'x' }, /it is excluded/);
  });

  it('lets a workspace narrow the tools, never widen them', async () => {
    const { window } = shared;
    await window.set('termspan.toolsets', []);
    await window.set('termspan.includeTools', ['notify_user', 'show_image']);
    await window.set('termspan.toolsets', ['manage', 'teardown'], 2);
    await window.set('termspan.includeTools', ['open_in_editor'], 2);
    await window.set('termspan.excludeTools', ['show_image'], 2);
    assert.deepEqual(await (await window.agent()).tools(), ['notify_user']);
  });

  it('fails closed and loudly on an unknown name', async () => {
    await shared.window.set('termspan.excludeTools', ['notify_usr']);
    await shared.window.toast('no tool "notify_usr"').waitFor();
    assert.deepEqual(await (await shared.window.agent()).tools(), []);
  });
});
