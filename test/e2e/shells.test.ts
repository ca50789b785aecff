import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { ensureFromConda } from '../../scripts/programs';
import { script, shared, usesEditor, useShell } from '../support/editor';
import { scratchFolder } from '../support/scratch';
import { setUps } from '../support/set-ups';
import { anyText, checkCommands, checkRandomCommands, shells } from '../support/shells';

/** sh has no hooks for these. */
const notForSh = ['starship', 'direnv', 'shell integration off'];

describe('shells, as people have set them up', () => {
  usesEditor();
  let agent;
  beforeEach(async () => {
    agent = await shared.window.agent();
    await agent.terminal.show();
  });
  const run = async (command, more = {}) => {
    const result = await agent.call('run_in_terminal', { command, ...more });
    return { ...result, code: result.exit_code };
  };
  const checkLaunch = async (rounds = 10) => {
    const file = join(scratchFolder(), 'prompt');
    const prompt = ["Fix it'; print X; '", ...fc.sample(anyText, rounds)].join(' ');
    await shared.window.set('termspan.agents', [
      { id: 'mine', command: 'sh', args: ['-c', 'printf %s "$2" >> "$0"', file] },
    ]);
    await agent.call('start_agent', { agent: 'mine', prompt });
    assert.equal(readFileSync(file, 'utf8'), prompt);
  };

  for (const [name, shell] of Object.entries(shells)) {
    for (const [setUp, describeFor] of Object.entries(setUps)) {
      if (name === 'sh' && notForSh.includes(setUp)) continue;
      it(`${name} with ${setUp}`, async () => {
        const { lines, settings = {}, noPrompt = false, check } = describeFor(shell);
        for (const setting of Object.entries(settings)) await shared.window.set(...setting);
        await shared.window.useStartUp(shell, `${shell.defines}\n${lines}`);
        const first = await run('sh -c "printf 200; exit 42"');
        assert.deepEqual(
          [first.output, first.code, first.note?.includes('no start-up file')],
          ['200', 42, noPrompt || undefined],
        );
        if (!noPrompt) await checkCommands(run, [['greet', 0, 'hello']]);
        await checkRandomCommands(run, shell, 5);
        await checkLaunch(setUp === 'nothing added' ? 200 : 10);
        assert.ok(await agent.terminal.isActive());
        await check?.(run, shell);
      });
    }
  }

  for (const line of ['fish', 'exec fish']) {
    it(`bash whose start-up file ends in "${line}"`, async () => {
      await shared.window.useStartUp(shells.bash, line);
      await checkCommands(run, [['math 1 + 2', 0, '3']]);
      await checkLaunch();
    });
  }

  it("gives a command and an agent the variables of the terminal profile, the workspace's too", async () => {
    await shared.window.useShell(
      shells.sh.path(),
      { env: { USERS: 'yes', BOTH: 'user' } },
      { env: { BOTH: 'workspace' } },
    );
    await shared.window.set('termspan.agents', [
      { id: 'mine', command: 'sh', args: ['-c', 'echo $USERS $BOTH $OWN'], env: { OWN: 'too' } },
    ]);
    assert.equal((await run('echo $USERS $BOTH')).output, 'yes workspace');
    assert.match((await agent.call('start_agent', { agent: 'mine', prompt: 'x' })).note, /yes workspace too/);
  });

  it('runs a command after a change of folder that takes six seconds', async () => {
    await shared.window.useStartUp(shells.zsh, 'chpwd() { [[ $PWD != /usr ]] || sleep 6 }');
    assert.equal((await run('pwd', { cwd: '/' })).output, '/');
    assert.equal((await run('pwd', { cwd: '/usr' })).output, '/usr');
  });

  it('starts Claude Code in PowerShell, and gives it a message', async () => {
    await shared.window.useStartUp(shells.PowerShell, '');
    const [first, second] = [script(), script()];
    const { terminal } = await agent.call('start_agent', { agent: 'claude', prompt: first.prompt });
    assert.equal((await agent.call('wait_for_terminal', { terminal })).state, 'done');
    assert.equal((await agent.call('send_to_terminal', { terminal, text: second.prompt })).queued, false);
    await second.request(0);
  });

  it('Nushell', async () => {
    await useShell(ensureFromConda('nu'));
    await checkCommands(run, [
      ['[1 2 3] | math sum', 0, '6'],
      ['^printf "a\\tb"', 0, 'a\tb'],
      ['^sh -c "exit 42"', 42, ''],
    ]);
    await checkLaunch(200);
  });
});
