import assert from 'node:assert/strict';
import { fill } from '../../src/agents/adapter';
import { accountOf, agentIn, agentUnder, isAloneIn, startOfCommand } from '../../src/agents/processes';
import { recognise } from '../../src/agents/recognise';
import { builtInAgent, Registry } from '../../src/agents/registry';
import { uncheckedOption } from '../../src/agents/unchecked';
import { fakeProcesses } from '../support/fake-terminals';

const mine = new Registry([
  { id: 'aider', command: 'aider', args: ['--no-git'] },
  { id: 'module', command: 'python3', args: ['-m', 'helper'] },
  { id: 'package', command: 'npx', args: ['some-agent'] },
  { id: 'work', command: '/opt/work-claude.sh' },
  { id: 'shell', command: 'sh' },
]);

describe('recognising an agent', () => {
  for (const [line, id] of [
    ['node /usr/bin/copilot', 'copilot'],
    ['C:\\npm\\@github\\copilot-win32-x64\\copilot.EXE', 'copilot'],
    ['/lib/opencode-ai/bin/.opencode', 'opencode'],
    ['node --expose-gc /lib/@qwen-code/qwen-code/cli.js', 'qwen'],
    ['pi', 'pi'],
    ['node.exe C:\\npm\\pi-coding-agent\\dist\\bundle\\cli.js', 'pi'],
    ['/venv/bin/python3.12 /venv/bin/aider --model x', 'aider'],
    ['python -u -m aider', 'aider'],
    ['aider.exe', 'aider'],
    ['/Frameworks/Python -m helper', 'module'],
    ['node /usr/bin/npx some-agent', 'package'],
    ['bash /opt/work-claude.sh', 'work'],
    ['python3 -m other', undefined],
    ['node /usr/bin/npx prettier', undefined],
    ['copilot svc deploy', undefined],
    ['vim aider', undefined],
    ['sh', undefined],
    ['python3 pi', undefined],
  ]) {
    it(`takes ${line} for ${id ?? 'no agent'}`, () =>
      assert.equal(recognise(line.split(' '), mine.agents)?.id, id));
  }

  /** Each line is the parent of the next, and all are in the first one's foreground group. */
  const family = (...lines) => {
    const processes = fakeProcesses();
    const all = lines.map((line, at) => processes.add(10 + at, line, { parent: 9 + at, group: 10 }));
    return { processes, all };
  };

  for (const [lines, expected] of [
    [['bash wrap.sh', 'env A=1 x', 'codex'], { kind: 'codex', pid: 12 }],
    [['node /bin/copilot', '/lib/copilot'], { kind: 'copilot', pid: 10 }],
    [['bash /opt/work-claude.sh', 'claude'], { kind: 'claude', pid: 11, wrapper: 'work' }],
    [['bash /opt/work-claude.sh', 'sleep 1'], { kind: 'work', pid: 10 }],
    [['python /bin/aider', 'claude -p x'], { kind: 'aider', pid: 10 }],
    [['make', 'codex app-server'], undefined],
    [['a', 'b', 'c', 'd', 'e', 'f', 'claude'], undefined],
  ]) {
    it(`finds ${expected?.kind ?? 'nothing'} under ${lines.join(' > ')}`, async () => {
      const { processes, all } = family(...lines);
      const { agent } = await agentUnder(all[0], processes, mine.agents);
      const found = agent && {
        kind: agent.kind,
        pid: agent.process.pid,
        ...(agent.wrapper && { wrapper: agent.wrapper.kind }),
      };
      assert.deepEqual(found, expected);
    });
  }

  it("takes an agent that one of the user's own has started for a guest", () => {
    const { all } = family('python /bin/aider', 'claude -p x', 'termspan mcp');
    assert.equal(agentIn(all.toReversed(), true, mine.agents).nested, true);
  });

  it('knows whether another Codex runs in the same folder', async () => {
    const processes = fakeProcesses();
    const own = processes.add(10, 'node /bin/codex', { cwd: '/a' });
    processes.add(11, 'codex', { parent: 10, cwd: '/a' });
    processes.add(12, 'codex app-server', { cwd: '/a' });
    processes.add(13, 'codex', { cwd: '/b' });
    const isAlone = () => isAloneIn('/a', own, builtInAgent('codex'), processes);
    assert.equal(await isAlone(), true);
    processes.add(13, 'codex -C /a', { cwd: '/b' });
    assert.equal(await isAlone(), false);
  });

  it("finds a command among the children of the agent and of its daemon, and not another agent's", async () => {
    const processes = fakeProcesses();
    const own = processes.add(10, 'codex');
    processes.add(11, 'codex app-server');
    processes.add(12, 'codex');
    for (const parent of [10, 11, 12]) processes.add(parent + 10, `bash -lc make ${parent}`, { parent });
    const isFound = async (command, since = -Infinity) =>
      (await startOfCommand({ command, since }, own, builtInAgent('codex'), processes)) !== undefined;
    const found = await Promise.all([
      isFound('make 10'),
      isFound('make 11'),
      isFound('CI=1 make "10"'),
      isFound('make 12'),
      isFound('make 10', Infinity),
    ]);
    assert.deepEqual(found, [true, true, true, false, false]);
  });

  it("reads the agent's own variables, and the window's only where those cannot be read", async () => {
    const processes = fakeProcesses();
    processes.add(10, 'claude', { env: { PATH: '', HOME: '/h', USERPROFILE: '/h', A: 'own' } });
    const window = { home: '/w', env: { A: 'window', B: 'window' } };
    assert.deepEqual(await accountOf(10, ['A', 'B'], processes, window), {
      home: '/h',
      env: { A: 'own', B: undefined },
    });
    assert.equal(await accountOf(11, ['A'], processes, window), window);
  });
});

describe('the setting termspan.agents', () => {
  for (const [entry, problem] of [
    ['text', /Entry 2 .* needs an "id" and a "command"/],
    [{ id: 'a', command: 'a', resumeArgs: '--resume' }, /list of strings for "resumeArgs"/],
    [{ id: 'a', command: 'a', env: { A: 1 } }, /object of strings for "env"/],
    [{ id: 'a', command: 'a', env: ['A=1'] }, /object of strings for "env"/],
  ]) {
    it(`names the fault in ${JSON.stringify(entry)}, and keeps the sound entry`, () => {
      const registry = new Registry([{ id: 'sound', command: 'x' }, entry]);
      assert.match(registry.problem, problem);
      assert.deepEqual([registry.get('sound').title, registry.get('a')], ['sound', undefined]);
    });
  }

  it('changes how a built-in agent starts, and not how it is recognised', () => {
    const { agents } = new Registry([
      { id: 'codex', command: 'wrap', args: ['-x'], env: { CODEX_HOME: '/c' } },
    ]);
    const { program, launch } = recognise(['codex'], agents);
    assert.deepEqual(
      [program, launch.args.always, launch.env],
      ['wrap', ['--no-daemon', '-x'], { CODEX_HOME: '/c' }],
    );
  });

  it("resumes by id, or with no {id} opens the agent's own list", () => {
    const argsOf = (resumeArgs) => new Registry([{ id: 'a', command: 'a', resumeArgs }]).get('a').launch.args;
    assert.deepEqual(fill(argsOf(['-r', '{id}', '{model}']).resume, { id: '{prompt}' }), [
      '-r',
      '{prompt}',
      '{model}',
    ]);
    assert.deepEqual([argsOf(['--pick']).resume, argsOf(['--pick']).browse], [undefined, ['--pick']]);
  });

  for (const [fields, option] of [
    [{ args: ['--auto'] }, '--auto'],
    [{ env: { COPILOT_ALLOW_ALL: 'true' } }, 'COPILOT_ALLOW_ALL'],
    [{ args: ['--quiet'], env: { A: '1' } }, undefined],
  ]) {
    it(`finds ${option ?? 'nothing'} that turns checks off in ${JSON.stringify(fields)}`, () =>
      assert.equal(uncheckedOption(new Registry([{ id: 'a', command: 'a', ...fields }]).get('a')), option));
  }
});
