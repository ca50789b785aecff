import assert from 'node:assert/strict';
import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { messageFor } from '../../src/review/comment-message';
import { Comments, commentsFile, maxComments } from '../../src/review/comments';
import { Store } from '../../src/review/store/store';
import { write } from '../support/review';
import { awkwardText, cleansUp, itOnPosix, scratchFolder } from '../support/scratch';

describe('comments', () => {
  cleansUp();
  const code = 'first\nconst token = issue(user);\nlast\n';

  async function made(files = { 'src/a.js': code }) {
    const top = scratchFolder();
    write(top, files);
    const store = new Store(scratchFolder(), async () => true);
    const id = await store.open({ top });
    const comments = new Comments(store);
    const spot = { path: 'src/a.js', line: 2, endLine: 2, quote: 'const token = issue(user);' };
    return {
      top,
      store,
      id,
      comments,
      add: (text, more) => comments.add(id, { ...spot, ...more }, text),
      annotate: (batch) => comments.annotate(id, { notes: [], resolve: [], clear: false, ...batch }),
      places: async () =>
        (await new Comments(store).current(id)).map(
          ({ path, line, isOutdated }) => `${path}:${line}${isOutdated ? ' outdated' : ''}`,
        ),
      texts: async () =>
        (await comments.stored(id)).map((thread) => thread.comments.map(({ text }) => text).join('+')),
    };
  }

  for (const [saved, encode] of Object.entries({
    plainly: (text) => text,
    'with CRLF and a byte order mark': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'as UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    'as Latin-1': (text) => Buffer.from(text.replace('user', 'usér'), 'latin1'),
  })) {
    it(`follow their lines in a file saved ${saved}, are outdated when those change, and come back with them`, async () => {
      const { top, add, places } = await made({ 'src/a.js': encode(code) });
      await add('Why?');
      const seen = [];
      for (const text of [`new\n${code}`, code.replace('issue', 'make'), code]) {
        write(top, { 'src/a.js': encode(text) });
        seen.push(...(await places()));
      }
      assert.deepEqual(seen, ['src/a.js:3', 'src/a.js:3 outdated', 'src/a.js:2']);
    });
  }

  it("follow a turn's rename, wait for an unsaved line, and stay on a stored version", async () => {
    const { top, store, id, add, places } = await made();
    await add('Moves');
    await add('Unsaved', { line: 1, endLine: 1, unsaved: `typed just now\n${code}` });
    await add('Was', { stored: { side: 'before', version: { is: 'absent' } } });
    const objects = store.objectsOf(id);
    await objects.prepare();
    const changes = await objects.putJson([{ path: 'b.js', from: 'src/a.js' }]);
    await store.update(id, (journal) => ({
      ...journal,
      turns: [{ changes }, { changes: { hash: 'gone' } }],
    }));
    renameSync(join(top, 'src/a.js'), join(top, 'b.js'));
    assert.deepEqual(await places(), ['b.js:2', 'b.js:1 outdated', 'src/a.js:2']);
    write(top, { 'b.js': `typed just now\n${code}` });
    assert.deepEqual(await places(), ['b.js:3', 'b.js:1', 'src/a.js:2']);
  });

  it('go out once, as one message, and again when they are edited or answered', async () => {
    const { top, id, comments, add, annotate } = await made();
    await add('Why?');
    await add('Gone?', { endLine: 3, stored: { side: 'before', version: { is: 'absent' } } });
    await add('Never mind');
    await comments.setResolved(id, 'c3', true);
    const send = async (maxChars = 9_999) => {
      const { text, sent } = messageFor(await comments.current(id), { top, cwd: join(top, 'src'), maxChars });
      await comments.mark(id, sent, 'isSent');
      return text.split('\n\n').slice(1, -1);
    };
    const quote = '```\nconst token = issue(user);\n```';
    assert.deepEqual(await send(260), [`Comment c1 on a.js:2\n${quote}\nWhy?`]);
    assert.deepEqual(await send(), [`Comment c2 on a.js:2-3, as it was before your change\n${quote}\nGone?`]);
    assert.deepEqual(await send(), []);
    assert.equal(messageFor(await comments.stored(id), { top, maxChars: 9_999, again: true }).sent.length, 2);
    await annotate({ notes: [{ replyTo: 'c1', text: 'Because.' }], resolve: ['c1'] });
    await comments.reply(id, 'c4', 'Not enough.');
    await comments.edit(id, 'c2', 'Really gone?');
    assert.deepEqual(
      (await send()).map((part) => part.replace(quote, '')),
      [
        'Comment c1 on a.js:2, in answer to your note\n\nNot enough.',
        'Comment c2 on a.js:2-3, as it was before your change\n\nReally gone?',
      ],
    );
  });

  it('keep any code inside its quote', () =>
    fc.assert(
      fc.property(awkwardText(['\n', '```']), (quote) => {
        const thread = {
          id: 'c1',
          path: 'a',
          line: 1,
          endLine: 1,
          quote,
          on: {},
          comments: [{ author: 'user', text: 'END' }],
        };
        const [, fence, inside] = /\n(`{3,})\n([^]*)\n\1\nEND/.exec(
          messageFor([thread], { top: '/', maxChars: 9_999 }).text,
        );
        return inside === quote.replace(/\n+$/, '') && !inside.includes(fence);
      }),
    ));

  it("take an agent's batch whole or not at all, and let it clear only its own", async () => {
    const { id, comments, add, annotate, texts } = await made({ 'src/a.js': code, bin: '\0' });
    await add('Mine');
    const note = { path: 'src/a.js', line: 1, text: 'Note' };
    for (const [bad, why] of [
      [{ ...note, line: 4 }, /Note 2: src\/a.js ends before line 4/],
      [{ ...note, path: 'bin' }, /no text file/],
      [{ ...note, path: '../x' }, /no text file/],
      [{ replyTo: 'c9', text: 'x' }, /no comment "c9"/],
      [{ ...note, text: 'x'.repeat(10_001) }, /at most 10000/],
    ])
      await assert.rejects(annotate({ notes: [note, bad], resolve: ['c1'] }), why);
    assert.deepEqual([await texts(), (await comments.stored(id))[0].isResolved], [['Mine'], undefined]);
    assert.deepEqual(
      await annotate({
        notes: [note, { ...note, text: undefined }, { replyTo: 'c1', text: 'Yes' }],
        resolve: ['c1'],
      }),
      { ids: ['c2', 'c3', 'c4'], leftOpen: ['c1'] },
    );
    await comments.reply(id, 'c2', 'Answer');
    await annotate({ clear: true });
    assert.deepEqual(await texts(), ['Mine', 'Answer']);
    await comments.edit(id, 'c1');
    assert.deepEqual(await texts(), ['Answer']);
  });

  itOnPosix('take no note on a file behind a link', async () => {
    const { top, annotate } = await made();
    mkdirSync(join(top, 'x'));
    symlinkSync('../src', join(top, 'x/link'));
    await assert.rejects(annotate({ notes: [{ path: 'x/link/a.js', line: 1 }] }), /no text file/);
    assert.deepEqual((await annotate({ notes: [{ path: 'src/a.js', line: 1 }] })).ids, ['c1']);
  });

  it('make room by dropping a resolved thread, and never an open one', async () => {
    const { store, id, comments, add } = await made();
    const threads = Array.from({ length: maxComments }, (_, n) => ({
      id: `c${n}`,
      on: {},
      comments: [{ id: `c${n}` }],
    }));
    await commentsFile(store.folderOf(id)).update(() => ({ count: maxComments, threads }));
    await assert.rejects(add('More'), /1000 comments are open/);
    await comments.setResolved(id, 'c5', true);
    await add('More');
    const idsOf = (list) => list.map((thread) => thread.id);
    assert.deepEqual(idsOf(await comments.stored(id)), [
      ...idsOf(threads).filter((one) => one !== 'c5'),
      `c${maxComments + 1}`,
    ]);
  });
});
