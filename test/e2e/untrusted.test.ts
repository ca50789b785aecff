import assert from 'node:assert/strict';
import { afterTest, cleansUp } from '../support/scratch';
import { connectCli } from '../support/clients';
import { startEditor } from '../support/start-editor';

describe('an untrusted workspace', () => {
  cleansUp();

  it('has no execute or teardown tools, whatever the settings say', async () => {
    const settings = {
      'termspan.toolsets': ['manage', 'execute', 'teardown'],
      'security.workspace.trust.startupPrompt': 'never',
    };
    const { editor, close } = await startEditor({ askForTrust: true, settings });
    afterTest(close);
    const agent = await connectCli(['mcp', '--window'], { TERMSPAN_RUNTIME_DIR: editor.profile.runtime });
    assert.deepEqual(
      (await agent.tools()).filter((name) => /notify_user|_terminal$|^kill/.test(name)),
      ['notify_user'],
    );
    await agent.fails('run_in_terminal', { command: 'true' }, /untrusted workspace/);
  });
});
