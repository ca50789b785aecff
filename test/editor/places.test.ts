import assert from 'node:assert/strict';
import fc from 'fast-check';
import { Places, readingMs } from '../../src/editor/showing/places';
import '../support/scratch';

/** An editor's groups, each a list of tabs with the last in front, and what a user and agents do to them. */
function editorWith(...groups) {
  const editor = { groups, active: 0, now: 1e6, gone: [] };
  const view = () =>
    editor.groups.map((tabs, at) => ({
      column: at + 1,
      isActive: at === editor.active,
      isTerminal: tabs.at(-1) === 'terminal',
      tabs: [...tabs],
      front: tabs.at(-1),
    }));
  const bring = (at, key) => {
    editor.groups[at] = [...(editor.groups[at] ?? []).filter((tab) => tab !== key), key];
  };
  const close = (at, key) => {
    editor.groups[at] = editor.groups[at].filter((tab) => tab !== key);
    if (editor.groups[at].length === 0 && editor.groups.length > 1) {
      editor.groups.splice(at, 1);
      editor.active = Math.max(0, editor.active - (at <= editor.active ? 1 : 0));
    }
    editor.places.update(view());
  };
  return Object.assign(editor, {
    places: new Places(view(), [], { now: () => editor.now }),
    restart() {
      editor.places = new Places(view(), structuredClone(editor.places.shown), { now: () => editor.now });
    },
    click(at) {
      editor.active = at;
      editor.places.update(view());
    },
    userOpens(key) {
      bring(editor.active, key);
      editor.places.update(view());
    },
    close,
    show(owner, key, kind = 'file') {
      const column = editor.places.columnFor(owner, (one) => !editor.gone.includes(one));
      if (!column) return undefined;
      const earlier = editor.places.at(column)?.tabs ?? [];
      bring(column - 1, key);
      editor.places.update(view());
      const replaced = editor.places.opened(owner, kind, column, earlier).map((tab) => ({ ...tab }));
      for (const tab of replaced.sort((a, b) => b.column - a.column)) close(tab.column - 1, tab.key);
      return column;
    },
  });
}

describe("the place for an agent's file", () => {
  it('is its own column, where its last file gives way and its image stays', () => {
    const editor = editorWith(['mine']);
    for (const args of [
      ['a', '1'],
      ['b', '2'],
      ['a', 'picture', 'image'],
      ['a', '3'],
      ['b', '4'],
    ])
      editor.show(...args);
    assert.deepEqual(editor.groups, [['mine'], ['picture', '3'], ['4']]);
  });

  it('is the active group only while that is empty', () => {
    const editor = editorWith([]);
    assert.deepEqual(
      ['1', '2', '3'].map((key) => editor.show('a', key)),
      [1, 2, 2],
    );
  });

  it("is beside the user's own groups, however many of them show terminals", () => {
    assert.equal(editorWith(['mine'], ['reference']).show('a', '1'), 3);
    assert.equal(editorWith(...Array(5).fill(['terminal'])).show('a', '1'), 6);
    const grid = editorWith(['w'], ['x'], ['y'], ['z']);
    assert.deepEqual([grid.show('a', '1'), grid.show('b', '2')], [5, undefined]);
  });

  it('is not one that the user has touched, until two minutes have passed, and then their tab stays', () => {
    const editor = editorWith(['mine']);
    editor.show('a', 'read');
    editor.click(1);
    editor.click(0);
    assert.equal(editor.show('a', 'next'), 3);
    editor.close(2, 'next');
    editor.now += readingMs;
    editor.show('a', 'later');
    assert.deepEqual(editor.groups, [['mine'], ['read', 'later']]);
  });

  it("is another agent's only when that is old, and at once if that agent has gone", () => {
    const editor = editorWith(['mine']);
    assert.deepEqual(
      ['a', 'b', 'c', 'd'].map((owner) => editor.show(owner, owner)),
      [2, 3, 4, undefined],
    );
    editor.now += readingMs;
    editor.gone = ['c'];
    editor.restart();
    assert.deepEqual(
      ['d', 'e'].map((owner) => editor.show(owner, owner)),
      [4, 2],
    );
  });

  it('follows its tab when a group before it closes', () => {
    const editor = editorWith(['mine'], ['reference']);
    editor.show('a', '1');
    editor.close(1, 'reference');
    assert.equal(editor.show('a', '2'), 2);
  });

  it('covers a file but no terminal for what the user asked to see', () => {
    assert.equal(editorWith(['terminal'], ['mine']).places.columnForUser(), 2);
    assert.equal(editorWith(['terminal']).places.columnForUser(), 2);
  });

  it("never covers the active editor or covers or closes a tab of the user's, whatever everyone does", () => {
    const step = fc.tuple(
      fc.constantFrom('show', 'show', 'click', 'open', 'close', 'wait'),
      fc.nat(3),
      fc.nat(4),
    );
    let opened = 0;
    fc.assert(
      fc.property(fc.array(step, { minLength: 20, maxLength: 60 }), (steps) => {
        const editor = editorWith(['user 0']);
        const users = () =>
          editor.groups.flatMap((tabs) =>
            tabs.flatMap((tab, at) => (tab.startsWith('user') ? `${tab} ${at === tabs.length - 1}` : [])),
          );
        for (const [what, who, n] of steps) {
          const at = who % editor.groups.length;
          if (what === 'click') editor.click(at);
          if (what === 'open') editor.userOpens(`user ${n}`);
          if (what === 'close') editor.close(at, editor.groups[at].at(-1));
          if (what === 'wait') editor.now += n * 60_000;
          if (what !== 'show') continue;
          const active = editor.groups[editor.active].at(-1);
          const theirs = users();
          const column = editor.show(`agent ${who}`, `shown ${n}`, n === 0 ? 'image' : 'file');
          if (column) opened++;
          if (active) assert.equal(editor.groups[editor.active].at(-1), active);
          assert.deepEqual(users(), theirs);
          assert.ok(editor.groups.length <= 6);
        }
      }),
    );
    assert.ok(opened > 100, `Only ${opened} tabs were opened, which proves too little.`);
  });
});
