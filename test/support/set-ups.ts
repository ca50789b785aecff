// What people have in their shells' start-up files, and a check that commands and launches are right with it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureFromConda } from '../../scripts/programs';
import { shared } from './editor';
import { scratchFolder } from './scratch';
import { checkCommands, commandsFor, repositoryOf } from './shells';
import { startTmux } from './tmux';

/** The line that loads what `program` prints for a shell. */
const loading =
  (program, verb, names = {}) =>
  (syntax) => {
    const line = `${ensureFromConda(program)} ${verb} ${names[syntax] ?? syntax}`;
    if (syntax === 'sh') return undefined;
    return (
      { fish: `${line} | source`, powershell: `${line} | Out-String | iex` }[syntax] ?? `eval "$(${line})"`
    );
  };

const checkAll = (run, shell) => checkCommands(run, commandsFor(shell));

/**
 * Each gives its start-up lines for a shell, or nothing where it does not apply. With `noPrompt`, commands
 * run with no start-up file. `check` is what has to hold besides.
 */
export const setUps = {
  'nothing added': () => ({
    lines: '',
    async check(run, shell) {
      const git = `git -C ${repositoryOf(60)}`;
      await checkAll(run, shell);
      await checkCommands(run, [
        [`${git} log --oneline`, 0, (output) => output.split('\n').length === 60],
        [`${git} commit -q --amend --allow-empty`, 0, ''],
      ]);
    },
  }),
  'shell integration off': () => ({
    lines: '',
    settings: { 'terminal.integrated.shellIntegration.enabled': false },
    check: checkAll,
  }),
  starship: ({ syntax }) => ({ lines: loading('starship', 'init')(syntax) }),
  direnv: ({ syntax }) => ({
    lines: loading('direnv', 'hook', { powershell: 'pwsh' })(syntax),
    async check(run, shell) {
      const cwd = scratchFolder();
      writeFileSync(join(cwd, '.envrc'), 'export PROJECT=here\n');
      execFileSync(ensureFromConda('direnv'), ['allow', cwd], {
        env: { HOME: shared.editor.profile.home, PATH: process.env.PATH },
      });
      const outputs = [];
      for (const more of [{ cwd }, {}, { cwd }, {}])
        outputs.push((await run(shell.prints('PROJECT'), more)).output);
      assert.deepEqual(outputs, ['[here]', '[]', '[here]', '[]']);
    },
  }),
  'a venv': ({ syntax }) => ({
    lines: '',
    async check(run) {
      const venv = scratchFolder();
      execFileSync('python3', ['-m', 'venv', '--without-pip', venv], {
        env: { PATH: '/usr/bin:/usr/local/bin' },
      });
      const script = { fish: 'activate.fish', powershell: 'Activate.ps1' }[syntax] ?? 'activate';
      const first = await run(`${syntax === 'fish' ? 'source' : '.'} ${venv}/bin/${script}`);
      const { window } = shared;
      await window.terminalOf(first.terminal).show();
      await window.page.keyboard.type('x');
      const second = await run("sh -c 'command -v python'");
      assert.deepEqual([second.output, second.terminal === first.terminal], [`${venv}/bin/python`, false]);
    },
  }),
  'prompt hooks': ({ syntax }) => ({
    lines: {
      bash: "PROMPT_COMMAND=('history -a' 'history -n' 'echo hook'); PS0='hook\\n'",
      zsh: 'precmd() { echo hook }; preexec() { echo hook }; RPROMPT=%T',
      sh: "PS1='$(echo hook) $ '",
      fish: 'function hook -e fish_preexec -e fish_postexec -e fish_prompt; echo hook; end',
      powershell: 'function prompt { Write-Host hook; sh -c "exit 9"; "> " }',
    }[syntax],
    async check(run, shell) {
      if (['bash', 'zsh'].includes(syntax)) await checkCommands(run, [[`source ~/${shell.startUp}`, 0, '']]);
      await checkAll(run, shell);
    },
  }),
  'a slow start': ({ syntax }) => ({ lines: syntax === 'powershell' ? 'Start-Sleep 5' : 'sleep 2' }),
  'a question at start': ({ question }) => {
    const answered = join(shared.editor.profile.home, 'answered');
    rmSync(answered, { force: true });
    const check = () => assert.equal(existsSync(answered) ? readFileSync(answered, 'utf8') : '', '');
    return { lines: question, noPrompt: true, check };
  },
  'tmux at start': () => {
    const server = startTmux(undefined, { shell: 'vim -u NONE -n +startinsert notes' });
    const check = () => assert.match(server.screen(), /^\n~\n/);
    return { lines: `tmux -S ${server.socket} attach`, noPrompt: true, check };
  },
};
