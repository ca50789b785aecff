import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemProcesses } from '../../src/system/processes/system';
import { cleansUp, waitFor } from '../support/scratch';
import {
  checkCommands,
  checkRandomCommands,
  commandsFor,
  repositoryOf,
  shells,
  writeStartUp,
} from '../support/shells';
import { startTmux } from '../support/tmux';

for (const [name, shell] of Object.entries(shells)) {
  describe(`run_command in ${name}`, () => {
    cleansUp();
    let server, agent;
    const begin = async (startUp = shell.defines) => {
      const prepare = (home) => writeStartUp(home, shell, startUp);
      server = startTmux(undefined, { shell: `env ENV=.shrc ${shell.path()}`, prepare });
      agent = await server.serve();
    };
    const call = (command, more = {}) => agent.call('run_command', { pane_id: '%0', command, ...more });
    const run = async (command) => {
      const result = await call(command);
      return { ...result, code: result.exit_status, output: result.output.join('\n') };
    };

    it('gives output as it was printed and a true status, carries nothing over, and leaves nothing', async () => {
      await begin();
      const repository = repositoryOf(60);
      await checkCommands(run, [
        ...commandsFor(shell),
        [`${shell.exports('CARRIED', 'yes')}; cd /`, 0, ''],
        [`${shell.prints('CARRIED')}; sh -c pwd`, 0, `[]\n${server.folder}`],
        [`git -C ${repository} log --oneline`, 0, (output) => output.split('\n').length === 60],
        [`git -C ${repository} commit -q --amend --allow-empty`, 0, ''],
      ]);
      await checkRandomCommands(run, shell, 25);
      assert.equal(server.value('%0', 'pane_pipe'), '0');
      await waitFor('no files', () => readdirSync(join(server.folder, 'run', 'runs')).length === 0);
    });

    it('says that a command waits for input, but not that a slow one does', async () => {
      await begin();
      const slow = await call('sh -c \'printf "Continue? "; sleep 2.5\'');
      assert.deepEqual([slow.waiting_for_input, slow.exit_status], [false, 0]);
      const asking = await call(shell.asks);
      assert.deepEqual([asking.waiting_for_input, asking.exit_status, asking.timed_out], [true, null, false]);
      await agent.call('send_keys', { keys: 'Kim' });
      await server.shows(/got Kim\n+end \w+ 0\n[^]*\S/);
      assert.match((await call('ssh-keygen -q -t ed25519 -f key')).note, /asks for a password/);
    });

    it('types nothing while a start-up file asks a question', async () => {
      await begin(shell.question);
      await server.shows(/Update\?/);
      await agent.fails('run_command', { pane_id: '%0', command: 'true', timeout: 2 }, /not at a prompt/);
      assert.ok(
        !existsSync(join(server.folder, 'answered')) ||
          readFileSync(join(server.folder, 'answered')).length === 0,
      );
      assert.match(server.screen().trim(), /Update\? \[Y\/n\]:?$/);
    });

    it('drops a half-typed line, also with the cursor at its start', async () => {
      await begin();
      await run('echo ready');
      for (const keys of [['echo half >'], ['touch half', name === 'sh' ? 'Space' : 'Home']]) {
        await server.shows(/end \w+ 0\n+[^\n]*[$#%>]\n*$/);
        server.tmux('send-keys', '-t', '%0', ...keys);
        await server.shows(new RegExp(keys[0]));
        await checkCommands(run, [['echo whole', 0, 'whole']]);
      }
      assert.deepEqual(
        readdirSync(server.folder).filter((file) => ['half', 'iex', 'source'].includes(file)),
        [],
      );
    });

    if (shell.syntax === 'fish') {
      it('keeps its shell from exec, umask and a new function', async () => {
        await begin();
        await checkCommands(run, [
          ['false || exec sh -c "exit 5"', 5, ''],
          ['umask 777; function greet; end', 0, ''],
          ['greet; sh -c umask', 0, /^hello\n00/],
        ]);
      });
    }

    if (name !== 'bash') return;

    it('ends its pipe when its server is killed', async () => {
      await begin();
      const lost = call('sh -c "echo up; sleep 60"').catch(() => undefined);
      await server.shows(/^up/m);
      const pid = parseInt(readdirSync(join(server.folder, 'run', 'runs'))[0]);
      await waitFor('its guard', async () =>
        (await systemProcesses().named(/sh$/)).some(({ argv }) => argv.join().includes(`kill -0 ${pid} `)),
      );
      process.kill(pid, 'SIGKILL');
      await lost;
      await waitFor('the pipe to end', () => server.value('%0', 'pane_pipe') === '0');
    });

    it("does not take the last command's pipe for the user's, if that is slow to end", async () => {
      await begin();
      const slowCat = `#!/bin/sh\nexec 3<&0\n/bin/cat "$@" <&3 &\ntrap 'sleep 0.3; kill $!' TERM\nwait\n`;
      mkdirSync(join(server.folder, 'bin'));
      writeFileSync(join(server.folder, 'bin', 'cat'), slowCat, { mode: 0o755 });
      const tabbed = ["printf 'a\\tb  \\n'", 0, 'a\tb  '];
      await checkCommands(run, [tabbed, tabbed, tabbed]);
    });

    it("reads the screen of a pane that has the user's own pipe, and leaves that pipe", async () => {
      await begin();
      const log = join(server.folder, 'log');
      server.tmux('pipe-pane', '-t', '%0', `cat > ${log}`);
      await checkCommands(run, [
        ['echo one; printf two; exit 4', 4, 'one\ntwo'],
        ['seq 100 | tail -n 60 | wc -l', 0, /60/],
      ]);
      assert.equal((await call('seq 100')).output.length, 100);
      assert.match((await call('seq 5000')).note, /no longer kept/);
      server.tmux('send-keys', '-t', '%0', 'echo still piped', 'Enter');
      await waitFor('the log', () => readFileSync(log, 'utf8').includes('still piped'));
    });

    it('keeps the tail of a flood', async () => {
      await begin();
      const { output, exit_status, output_truncated } = await call('seq 1 5000000', { max_lines: 2 });
      assert.deepEqual([output, exit_status, output_truncated], [['4999999', '5000000'], 0, true]);
    });
  });
}
