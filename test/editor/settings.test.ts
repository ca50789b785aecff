import assert from 'node:assert/strict';
import fc from 'fast-check';
import { contributes } from '../../package.json';
import { declarations } from '../../src/editor/settings/declarations';
import { exceptionsFor, selects, toolsets } from '../../src/tools/ports/policy';
import '../support/scratch';

describe("the settings' declarations", () => {
  const manifest = Object.entries(contributes.configuration.properties);

  it('are those of the manifest, where what only the user may set has the machine scope', () => {
    assert.deepEqual(
      Object.entries(declarations)
        .flatMap(([key, { setBy }]) => (key.startsWith('termspan.') ? `${key} ${setBy === 'user'}` : []))
        .sort(),
      manifest.map(([key, { scope }]) => `${key} ${scope === 'machine'}`).sort(),
    );
  });

  it("take any value at any level without failing, and ignore a workspace's where only the user may set it", () => {
    assert.ok(manifest.some(([key]) => declarations[key].setBy === 'user'));
    fc.assert(
      fc.property(fc.jsonValue(), fc.jsonValue(), (user, workspace) => {
        for (const [key, { default: preset }] of manifest) {
          const { setBy, resolve } = declarations[key];
          const value = resolve({ preset, user, workspace });
          if (setBy === 'user') assert.deepEqual(value, resolve({ preset, user }));
        }
      }),
    );
  });

  for (const [key, safe] of [
    ['termspan.confirmExecute', true],
    ['termspan.tmux.enabled', false],
    ['termspan.recordTerminals', false],
    ['termspan.checkpoints', false],
  ]) {
    it(`let a workspace turn ${key} to ${safe} alone, which a mistyped value means too`, () => {
      const levels = [
        [!safe, undefined],
        [!safe, safe],
        [safe, !safe],
        ['no', undefined],
      ];
      const values = levels.map(([user, workspace]) =>
        declarations[key].resolve({ preset: !safe, user, workspace }),
      );
      assert.deepEqual(values, [!safe, safe, safe, safe]);
    });
  }
});

describe('Choose Tools', () => {
  const tools = toolsets.flatMap((toolset) => [1, 2].map((n) => ({ name: toolset + n, toolset })));
  const names = fc.subarray(tools.map(({ name }) => name));
  const selection = fc.record({ toolsets: fc.subarray([...toolsets]), include: names, exclude: names });
  const on = (one) => tools.filter((tool) => selects(one, tool)).map(({ name }) => name);

  it('gives exactly the chosen tools', () => {
    fc.assert(
      fc.property(selection, names, (before, chosen) =>
        assert.deepEqual(on({ ...before, ...exceptionsFor(chosen, before, tools) }), chosen),
      ),
    );
  });

  it('changes nothing when it is confirmed unchanged, whichever toolsets are on later', () => {
    fc.assert(
      fc.property(selection, selection, (before, { toolsets: later }) =>
        assert.deepEqual(
          on({ toolsets: later, ...exceptionsFor(on(before), before, tools) }),
          on({ ...before, toolsets: later }),
        ),
      ),
    );
  });
});
