import assert from 'node:assert/strict';
import { chooseTitle } from '../../src/terminals/titles/choose-title';
import { templateWithSequence } from '../../src/terminals/titles/template';

describe('the title that a tab should have', () => {
  const script = { name: 'A script', state: 'unknown', titledAt: 0 };
  const client = { ...script, name: 'Client', agent: {} };
  const codex = { ...client, name: 'Codex', kind: 'codex', isKnown: true };
  const titled = (title, titledAt = 1) => ({ title, titledBy: 'agent', titledAt });

  for (const [what, occupants, expected] of [
    ['a client that has said nothing', [client], undefined],
    ['an agent that has exited', [{ ...codex, ...titled('Task'), state: 'exited' }], undefined],
    ['a known agent in an unknown state', [codex], 'Codex, pinned never'],
    [
      "a prompt's first words",
      [{ ...codex, title: 'Fix', titledBy: 'prompt', state: 'done' }],
      '✓ Fix, pinned never',
    ],
    ["a known agent's title", [{ ...codex, ...titled('Task'), state: 'working' }], '◐ Task, pinned noEcho'],
    ["another client's title", [{ ...client, ...titled('Task') }], 'Task, pinned noEchoOrOverwritten'],
    [
      "the title of the user's own agent",
      [{ ...client, kind: 'mine', ...titled('Task') }],
      'Task, pinned noEchoOrOverwritten',
    ],
    ["a script's title", [{ ...script, ...titled('Build') }], 'Build, pinned noEcho'],
    ['a client that has called the user', [{ ...client, calledAt: 5 }], '🔔 Client, pinned never'],
    ['a script that has called the user', [{ ...script, calledAt: 5 }], '🔔 zsh, pinned never'],
    [
      'two agents',
      [
        { ...codex, ...titled('Old'), state: 'working' },
        { ...codex, ...titled('New', 2), state: 'done' },
      ],
      '◐ New, pinned noEcho',
    ],
    [
      'two agents, of which the older needs the user',
      [
        { ...codex, ...titled('Old'), state: 'needs_you' },
        { ...codex, ...titled('New', 2) },
      ],
      '🔔 Old, pinned noEcho',
    ],
  ]) {
    it(`is ${expected ?? 'none'} for ${what}`, () => {
      const chosen = chooseTitle(occupants, 'zsh');
      assert.equal(
        chosen && `${chosen.mark ?? ''} ${chosen.text}, pinned ${chosen.pinWhen}`.trim(),
        expected,
      );
    });
  }

  it("keeps the user's own template beside the sequence", () => {
    assert.deepEqual(['${process}', '${cwd}'].map(templateWithSequence), [
      '${sequence}',
      '${sequence}${separator}${cwd}',
    ]);
  });
});
