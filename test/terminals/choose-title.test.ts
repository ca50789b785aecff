import assert from 'node:assert/strict';
import { chooseTitle } from '../../src/terminals/titles/choose-title';
import { templateWithSequence } from '../../src/terminals/titles/template';
import { occupantsOf } from '../../src/tools/window/tabs';

describe('the title that a tab should have', () => {
  const script = { name: 'A script', phase: 'unknown', since: 0, titledAt: 0 };
  const client = { ...script, name: 'Client', agent: {} };
  const codex = { ...client, name: 'Codex', kind: 'codex' };
  const titled = (title, titledAt = 1) => ({ title, titledBy: 'agent', titledAt });

  for (const [what, occupants, expected] of [
    ['a client that has said nothing', [client], undefined],
    ['an agent that has exited', [{ ...codex, ...titled('Task'), phase: 'exited' }], undefined],
    ['a known agent in an unknown state', [codex], 'Codex, pinned never'],
    [
      "a prompt's first words",
      [{ ...codex, title: 'Fix', titledBy: 'prompt', phase: 'finished' }],
      '✓ Fix, pinned never',
    ],
    ["a known agent's title", [{ ...codex, ...titled('Task'), phase: 'working' }], '◐ Task, pinned noEcho'],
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
        { ...codex, ...titled('Old'), phase: 'working' },
        { ...codex, ...titled('New', 2), phase: 'finished' },
      ],
      '✓ New, pinned noEcho',
    ],
    [
      'two agents, of which the older has failed unseen',
      [
        { ...codex, ...titled('Old'), phase: 'failed', unread: true, since: 1 },
        { ...codex, ...titled('New', 2), phase: 'working' },
      ],
      '✗ Old, pinned noEcho',
    ],
    ['an agent that is suspended', [{ ...codex, ...titled('Task'), phase: 'suspended' }], undefined],
    [
      'two agents, of which the older needs the user',
      [
        { ...codex, ...titled('Old'), phase: 'needs_you', since: 1 },
        { ...codex, ...titled('New', 2) },
      ],
      '🔔 Old, pinned noEcho',
    ],
  ]) {
    it(`is ${expected ?? 'none'} for ${what}`, () => {
      const chosen = chooseTitle(occupantsOf(occupants), 'zsh');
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
