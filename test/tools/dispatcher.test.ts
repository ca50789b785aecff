import assert from 'node:assert/strict';
import fc from 'fast-check';
import * as z from 'zod';
import { plainLine } from '../../src/base/text';
import { Dispatcher } from '../../src/tools/dispatcher';
import { limitResult, resultBytes, sizeOf } from '../../src/tools/limit-result';
import { defineTool } from '../../src/tools/tool';
import { selection } from '../support/fake-window';
import { awkwardText } from '../support/scratch';

const input = { text: z.string().optional(), map: z.record(z.string(), z.string()).optional() };
const tools = [
  ['look', 'inspect'],
  ['run', 'execute'],
  ['kill', 'teardown'],
  ['stray', undefined],
].map(([name, toolset]) => {
  const question = toolset === 'teardown' ? async () => ({ subject: '', target: '' }) : undefined;
  return defineTool({ name, toolset, description: '', input, question, run: async (args) => args });
});
const dispatcher = new Dispatcher(tools, {});
const policyOf = (...selections) => ({ selections: selections.map(selection), confirmExecute: false });
const call = (name, args, { policy = policyOf({}), ...request } = {}) =>
  dispatcher.call(name, args, {
    policy: () => policy,
    confirm: async () => 'yes',
    identify: async () => ({}),
    signal: new AbortController().signal,
    ...request,
  });

describe('the dispatcher', () => {
  for (const [what, selections, expected] of [
    ['the default', [{}], ['look', 'run']],
    ['an inclusion', [{ toolsets: [], include: ['kill', 'stray'] }], ['kill']],
    ['an exclusion over an inclusion', [{ include: ['run'], exclude: ['run'] }], ['look']],
    [
      'a second selection that tries to widen',
      [{}, { toolsets: ['inspect', 'teardown'], include: ['kill'] }],
      ['look'],
    ],
    ['an unknown toolset', [{ toolsets: ['inspect', 'inspekt'] }], []],
    ['an unknown tool', [{ exclude: ['kil'] }], []],
  ]) {
    it(`lists and runs the same tools under ${what}`, async () => {
      const policy = policyOf(...selections);
      assert.deepEqual(
        dispatcher.enabled(policy).map(({ name }) => name),
        expected,
      );
      for (const { name } of tools)
        assert.equal(!(await call(name, {}, { policy })).isError, expected.includes(name));
    });
  }

  it('checks the policy, then the arguments, then the caller', async () => {
    const error = async (name, args) =>
      (await call(name, args, { identify: () => assert.fail('who?') })).content[0].text;
    assert.match(await error('kill', { bad: 1 }), /kill is off: its toolset, teardown.*Enable the toolset/);
    assert.match(await error('look', { bad: 1 }), /unknown argument "bad" \(it takes text, map\)/);
    assert.equal(await error('look', {}), 'who?');
  });

  it('takes what agents send by habit', async () => {
    const { structuredContent } = await call('look', {
      wait_for_previous: true,
      text: null,
      map: '{"a":"b"}',
    });
    assert.deepEqual(structuredContent, { map: { a: 'b' } });
  });

  it('trims any result to fit, and says so', () => {
    const big = fc.tuple(awkwardText(['\n', '\u0001'], { minLength: 1 }), fc.integer({ min: 1, max: 9_000 }));
    const field = big.chain(([text, n]) =>
      fc.constantFrom(text.repeat(n), Array(n).fill({ text }), { inner: [text.repeat(n)] }),
    );
    fc.assert(
      fc.property(fc.record({ a: field, lines: field }), (result) => {
        const limited = limitResult(result);
        assert.ok(sizeOf(limited) <= resultBytes);
        assert.equal(limited.note !== undefined, sizeOf(result) > resultBytes);
      }),
      { numRuns: 60 },
    );
  });

  it('keeps the tail of output and the head of a list', () => {
    const numbers = Array.from({ length: 50_000 }, (_, at) => at);
    const { output } = limitResult({ output: numbers });
    const { panes } = limitResult({ panes: numbers });
    for (const kept of [output, panes]) assert.ok(kept.length > 0 && kept.length < numbers.length);
    assert.deepEqual(output, numbers.slice(-output.length));
    assert.deepEqual(panes, numbers.slice(0, panes.length));
  });

  it("cuts other fields before an agent's answer, even if they are smaller", () => {
    const answer = 'x'.repeat(32_768);
    const limited = limitResult({ answer, output: 'y'.repeat(20_000) });
    assert.equal(limited.answer, answer);
    assert.ok(limited.output.length < 20_000);
  });

  it('makes any text one inert line', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), awkwardText(['\x1b', '\r\n', '\u202e', '\x9b']), (a, b) => {
        assert.doesNotMatch(plainLine(a + b), /[\p{Cc}\u2028\u2029\u202a-\u202e]/u);
      }),
    );
  });
});
