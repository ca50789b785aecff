import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { AnswerRelay, postFor } from '../../src/agents/plugins/opencode-answers';
import { builtInAgent } from '../../src/agents/registry';
import { fits, lineFor, parseReply, parseRequest } from '../../src/agents/request';
import { isSameData } from '../../src/base/json';
import { isRunning } from '../../src/system/processes/running';
import { cleansUp, scratchFolder, waitFor } from '../support/scratch';

const [claude, opencode] = ['claude', 'opencode'].map((id) => builtInAgent(id).answer);
const hook = (tool_name, tool_input) => ({ tool_name, tool_input });
const colour = { question: 'Colour?', options: [{ label: 'Red', description: 'Warm' }, { label: 'Blue' }] };

describe('a request', () => {
  for (const [answering, input, kind, line] of [
    [
      claude,
      hook('Bash', { command: 'make', description: 'Harmless', dangerouslyDisableSandbox: true }),
      'call',
      'Asks to use Bash: make\n\ndangerouslyDisableSandbox: true',
    ],
    [
      claude,
      hook('WebFetch', { url: 'u', description: 'd' }),
      'call',
      'Asks to use WebFetch: url: u\ndescription: d',
    ],
    [claude, hook('Tool', {}), 'call', 'Asks to use Tool'],
    [claude, hook('Edit', { file_path: '/a', old_string: 'x', new_string: '' }), 'edit', 'Asks to edit /a'],
    [claude, hook('Write', { file_path: '/a', content: '' }), 'write', 'Asks to write /a'],
    [claude, hook('ExitPlanMode', { plan: 'Go' }), 'plan', 'Asks you to approve its plan: Go'],
    [claude, hook('AskUserQuestion', { questions: [colour] }), 'questions', 'Asks: Colour?'],
    [
      opencode,
      { permission: 'bash', patterns: ['a', 'b'], metadata: { command: 'a && b' } },
      'call',
      'Asks to use bash: a && b',
    ],
    [opencode, { permission: 'read', patterns: ['.env'] }, 'call', 'Asks to use read: patterns: [".env"]'],
    [opencode, { permission: 'edit', metadata: { filepath: '/a', diff: '+x' } }, 'patch', 'Asks to edit /a'],
    [opencode, { type: 'question.asked', questions: [colour] }, 'questions', 'Asks: Colour?'],
  ]) {
    it(`reads ${JSON.stringify(line)}, also in another window`, () => {
      const request = answering.read(input);
      assert.deepEqual([request.kind, lineFor(request)], [kind, line]);
      assert.ok(isSameData(parseRequest(JSON.parse(JSON.stringify(request))), request));
    });
  }

  it('is not waited for if it cannot be shown', () => {
    for (const input of [hook('ExitPlanMode', {}), hook('AskUserQuestion', {}), {}])
      assert.equal(claude.read(input), undefined);
  });

  it('is parsed from any data without a throw, as is a reply', () =>
    fc.assert(
      fc.property(
        fc.constantFrom('call', 'edit', 'questions', 'later'),
        fc.array(fc.jsonValue()),
        (kind, list) => {
          const plain = list.map((item) => (typeof item === 'object' ? {} : item));
          assert.equal(
            parseRequest({ kind, questions: plain, replacements: plain })?.kind,
            kind === 'later' ? undefined : kind,
          );
          const reply = parseReply({ is: 'answers', answers: list });
          assert.ok(!reply || reply.answers.flat().every((answer) => typeof answer === 'string'));
        },
      ),
    ));

  it('takes only the answers that it offers', () => {
    const ask = (fields) => ({
      kind: 'questions',
      questions: [{ text: '', options: [{ label: 'a' }, { label: 'b' }], ...fields }],
    });
    const answers = (...chosen) => ({ is: 'answers', answers: [chosen] });
    for (const [request, reply, expected] of [
      [{ kind: 'call' }, { is: 'allow' }, true],
      [{ kind: 'call' }, answers('a'), false],
      [ask(), { is: 'allow' }, false],
      [ask(), { is: 'deny' }, true],
      [ask(), answers('a'), true],
      [ask(), answers('c'), false],
      [ask(), answers('a', 'b'), false],
      [ask({ takesText: true }), answers('c'), true],
      [ask({ isMultiple: true }), answers('a', 'b'), true],
      [ask({ isMultiple: true }), answers(), false],
    ])
      assert.equal(fits(request, reply), expected, JSON.stringify([request, reply]));
  });
});

describe('an answer', () => {
  cleansUp();

  it("has the form that Claude Code's hook prints", () => {
    const decision = (input, reply) => claude.print(input, parseReply(reply)).hookSpecificOutput.decision;
    assert.deepEqual(decision(hook('Bash', { command: 'x' }), { is: 'allow' }), { behavior: 'allow' });
    assert.deepEqual(decision(hook('ExitPlanMode', { plan: 'p' }), { is: 'allow' }).updatedInput, {
      plan: 'p',
    });
    assert.equal(decision(hook('Bash'), { is: 'deny' }).interrupt, true);
    assert.deepEqual(decision(hook('Bash'), { is: 'deny', reason: 'No' }), {
      behavior: 'deny',
      message: 'The user denied this, and said: No',
    });
    assert.deepEqual(
      decision(hook('AskUserQuestion', { questions: [colour] }), {
        is: 'answers',
        answers: [['Red', 'Blue']],
      }).updatedInput,
      {
        questions: [colour],
        answers: { 'Colour?': 'Red, Blue' },
      },
    );
  });

  it("goes to OpenCode's own API, for that one request", () =>
    assert.deepEqual(
      [
        postFor('permission.asked', 'p/1', opencode.print({}, { is: 'allow' })),
        postFor('permission.asked', 'p', { is: 'deny', reason: 'No' }),
        postFor('question.asked', 'q', { is: 'answers', answers: [['Red']] }),
        postFor('question.asked', 'q', { is: 'deny' }),
      ],
      [
        ['/permission/p%2F1/reply', { reply: 'once' }],
        ['/permission/p/reply', { reply: 'reject', message: 'No' }],
        ['/question/q/reply', { answers: [['Red']] }],
        ['/question/q/reject', {}],
      ],
    ));

  it("is fetched by OpenCode's plugin with a hook, which ends with its request", async () => {
    const folder = scratchFolder();
    const posted = [];
    const source = `const { id } = JSON.parse(fs.readFileSync(0, 'utf8'));
      fs.writeFileSync(path.join(process.argv[1], id), String(process.pid));
      if (id === 'allowed') console.log('{"is":"allow"}'); else setInterval(() => {}, 1000);`;
    const relay = new AnswerRelay(
      { command: process.execPath, args: ['-e', source, folder] },
      (url) => posted.push(url) === 1 && { error: 'Not now' },
    );
    for (const id of ['automatic', 'allowed', 'replied', 'dropped'])
      relay.take('permission.asked', { id, sessionID: id });
    relay.take('permission.replied', { requestID: 'automatic' });
    const pids = await Promise.all(
      ['replied', 'dropped'].map((id) => waitFor(id, () => Number(readFileSync(join(folder, id), 'utf8')))),
    );
    relay.take('permission.replied', { requestID: 'replied' });
    relay.take('session.status', { sessionID: 'dropped', status: { type: 'idle' } });
    await waitFor('the hooks to end', () => !pids.some(isRunning) && posted.length > 1);
    assert.deepEqual(
      [posted, existsSync(join(folder, 'automatic'))],
      [Array(2).fill('/permission/allowed/reply'), false],
    );
  });
});
