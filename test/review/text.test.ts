import assert from 'node:assert/strict';
import { diffArrays } from 'diff';
import fc from 'fast-check';
import { anchorAt, findAnchor } from '../../src/review/anchors';
import { factsOfChange, remarksOn, standInFor } from '../../src/review/change-text';
import { within } from '../../src/review/checkpoint';
import { isOrdinaryPath } from '../../src/review/disk';
import { countLines, isBinary, linesIn } from '../../src/review/lines';
import { summaryOf } from '../../src/review/summary';
import { undoQuestion } from '../../src/review/undo-text';
import { branchNameFor } from '../../src/review/worktrees/branch-name';
import { awkwardText } from '../support/scratch';

const lines = fc.array(fc.constantFrom(...'abcdefg'), { maxLength: 30 });

describe('counting lines', () => {
  it('agrees with a whole diff', () =>
    fc.assert(
      fc.property(lines, lines, (a, b) => {
        const sum = (side) =>
          diffArrays(a, b).reduce((total, part) => total + (part[side] ? part.count : 0), 0);
        assert.deepEqual(countLines(a, b), { added: sum('added'), removed: sum('removed') });
      }),
    ));

  it('does not count lines that have only moved, where very many have', () => {
    const many = Array.from({ length: 2_000 }, (_, n) => String(n));
    assert.deepEqual(countLines(many, [...many.toReversed(), 'new']), { added: 1, removed: 0 });
  });

  it('reads the same lines whatever ends them, and takes UTF-16 for text', () => {
    for (const bytes of [
      Buffer.from('a\nb'),
      Buffer.from('a\r\nb\r\n'),
      Buffer.from('\ufeffa\r\nb\r\n', 'utf16le'),
    ])
      assert.deepEqual([linesIn(bytes), isBinary(bytes)], [['a', 'b'], false]);
    assert.ok(isBinary(Buffer.from([1, 0])));
  });
});

describe("a comment's anchor", () => {
  it('follows its lines past any insertion above and below', () =>
    fc.assert(
      fc.property(lines, lines, fc.nat(9), fc.nat(2), (above, below, at, more) => {
        const file = Array.from({ length: 12 }, (_, n) => `line ${n}`);
        const moved = [...above, ...file.map((line) => `  ${line}`), ...below];
        assert.equal(findAnchor(anchorAt(file, at + 1, at + 1 + more), moved), at + 1 + above.length);
      }),
    ));

  it('does not go to a look-alike when its own line has been fixed', () => {
    const block = (name, body) => [`function ${name}() {`, '} catch (e) {', body, '}', '}'];
    const anchor = anchorAt([...block('a', 'return nothing;'), ...block('b', 'return nothing;')], 3, 3);
    assert.equal(findAnchor(anchor, [...block('a', 'return nothing;'), ...block('b', 'throw e;')]), 3);
    assert.equal(
      findAnchor(anchor, [...block('a', 'throw e;'), ...block('b', 'return nothing;')]),
      undefined,
    );
  });

  for (const [what, line, after, expected] of [
    ['one of two equal lines by its neighbours', 4, 'x|y|a|}|b|}', 6],
    ['nothing for a line that has changed', 3, 'a|}|B|}', undefined],
    ['nothing for a brace with none of its neighbours', 2, 'x|}|y', undefined],
    ['a telling line that has moved alone', 5, 'x|a long enough line|y', 2],
    ['the empty line at the end', 6, 'z|a|}|b|}|a long enough line', 7],
  ]) {
    it(`finds ${what}`, () =>
      assert.equal(
        findAnchor(anchorAt('a|}|b|}|a long enough line'.split('|'), line, line), after.split('|')),
        expected,
      ));
  }
});

describe('a path from git', () => {
  it('is used only inside the work tree', () => {
    const paths = [
      'a',
      '.gitignore',
      'a..b/c',
      '../a',
      'a/../b',
      '.git/config',
      'x/.GIT/hooks',
      '/a',
      'a\ufffd',
    ];
    assert.deepEqual(paths.filter(isOrdinaryPath), paths.slice(0, 3));
  });

  it('lies within a listed folder, but not within a file of the same name', () =>
    assert.deepEqual(['a/b/c', 'a/bc', 'x', 'x/y'].filter(within(['a/b/', 'x'])), ['a/b/c', 'x']));
});

describe("a new branch's name", () => {
  it('is plain and free', () => {
    assert.equal(
      branchNameFor('Fix the Login redirect, please. Now!', ['main']),
      'fix-the-login-redirect-please',
    );
    assert.equal(branchNameFor('!?', ['Agent', 'agent-2/x']), 'agent-3');
    fc.assert(
      fc.property(awkwardText(), (task) => /^[\p{L}\p{N}]+(-[\p{L}\p{N}]+)*$/u.test(branchNameFor(task, []))),
    );
  });
});

describe('the words for changes', () => {
  const file = (hash, mode = 0o644) => ({ is: 'file', hash, size: 1234, mode });
  const change = (more) => ({
    path: 'a',
    status: 'modified',
    kind: 'text',
    before: file('1'),
    after: file('2'),
    ...more,
  });
  const turn = {
    basis: 'held',
    endedAt: 0,
    skipped: 0,
    totals: { files: 2, added: 3, removed: 1, doubtful: 0 },
  };

  it('say what each file is', () => {
    const changes = [
      change({ added: 1, removed: 2, doubt: 'user' }),
      change({ status: 'renamed', from: 'b\nc', kind: 'binary' }),
      change({ added: 0, removed: 0, after: file('1', 0o755) }),
    ];
    assert.deepEqual(
      changes.map((one) => factsOfChange(one).join()),
      ['maybe not its own,+1 −2', 'renamed from b c,binary', 'permissions'],
    );
    assert.match(
      remarksOn({ changes: [...changes, change()], basis: 'standIn', skipped: 2 }, 3),
      /end of its last turn.\n2 files not kept.*\nOnly the first 3 of 4.*\na may be someone else's: you changed it too.\na has only had its permissions changed.\n$/,
    );
    assert.equal(remarksOn({ changes: [change()], basis: 'held', skipped: 0 }, 3), '');
    const unkept = (why) => ({ is: 'unkept', why, size: 1234 });
    const versions = [
      { is: 'absent' },
      { is: 'link', target: 'x' },
      file('f'),
      ...['large', 'missing', 'filtered'].map(unkept),
    ];
    assert.match(
      versions.map((one) => standInFor(one, 'binary')).join(''),
      /^Symbolic link to x\nBinary file of 1,234 bytes.*\nLarge file.*\nThe repository lacks.*\n.*LFS/,
    );
  });

  it("tell on the row what is not kept, and that a turn is not the agent's last", () => {
    assert.deepEqual(
      summaryOf({
        turns: [{ ...turn, basis: 'late', isUndone: true, undone: {} }],
        lastTurn: { problem: 'The disk is full.' },
      }),
      {
        turn: { text: '2 files +3 −1', facts: 'undone · earlier turn · maybe more', stamp: '0 undefined' },
        note: 'No checkpoint of the last turn. The disk is full.',
        canUndo: false,
        canRedo: true,
      },
    );
  });

  it('name in the dialog what is changed, and what is left and why', () => {
    const ready = [
      { path: 'a\nb', action: 'restore', state: 'ready' },
      { path: 'c', action: 'remove', state: 'optional', why: 'it has changed since' },
    ];
    const left = Array.from({ length: 10 }, (_, n) => ({
      path: `x${n}`,
      state: 'impossible',
      why: 'it is large',
    }));
    const plan = {
      direction: 'undo',
      isWhole: true,
      turn: { ...turn, prompt: 'Fix it' },
      items: [...ready, ...left],
    };
    const { message, detail } = undoQuestion(plan, ready, { agent: '"A"', isTold: true });
    assert.equal(message, 'Undo the last turn of "A" in 2 files?');
    assert.match(
      detail,
      /Fix it\n\nRestore: a b\nRemove: c \(it has changed since\)\n\nLeft as they are:\nx0: it is large\n[^]*and 2 more\n\nRedo Turn.*is told/,
    );
    assert.match(
      undoQuestion({ ...plan, direction: 'redo' }, [], { agent: '"A"' }).message,
      /^Redo would leave every file/,
    );
  });
});
