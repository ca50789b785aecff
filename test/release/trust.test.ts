import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/places';

/** How each sentence under "What holds" begins, and for each suite that proves it, words from its tests' titles. */
const proofs = {
  'A window opens no port': { 'bridge/service': ['opens no port, and no connection to one'] },
  'Sockets are in a folder': {
    'bridge/service': ['publishes a private folder'],
    'wire/endpoints': ['is refused when it is a link or open to others'],
  },
  "On Linux and macOS a caller's pid": {
    'bridge/service': ['drops a hello that'],
    'e2e/windows': ["drops a hello with a terminal's pid"],
  },
  'The log holds no arguments': { 'bridge/service': ['logs no argument'] },

  'No harmless editor tool runs': {
    'e2e/harmless': ["run nothing of a folder's own, and give nothing of a file's content"],
    'release/declarations': ['if it is harmless and types'],
  },
  'No harmless tmux tool gives': { 'tmux/harmless': ['run no program and give no file', 'would be caught'] },
  'While `execute` is restricted': { 'tmux/harmless': ["store no name that tmux's own prompts"] },
  'A socket that an agent names': { 'tmux/harmless': ['its server gets no file read or written'] },
  'A look at a git repository': {
    'git/confinement': ['does not run', 'too old for GIT_NO_LAZY_FETCH', 'writes nothing in the repository'],
  },
  'A folder of ordinary files': { 'git/confinement': ['never takes a folder of ordinary files'] },
  'No file in such a folder': { 'e2e/harmless': ["open nothing from which the editor's own git extension"] },
  '`get_editor_context` gives': {
    'e2e/harmless': ["give nothing of a file's content", 'tell a selection that the user made'],
  },
  '`get_diagnostics` leaves out': { 'e2e/harmless': ['tell diagnostics, but not the words'] },
  'A pipe in the place': {
    'e2e/harmless': ['show no branch, and go on, where .git is a pipe'],
    'system/json-file': ['is a pipe'],
  },

  'A `teardown` tool does nothing': {
    'tools/confirm': ['runs nothing after'],
    'release/declarations': ['does not compile if it tears down with no question'],
  },
  'Enter, Space, Escape': {
    'tools/confirm': ['are harmless under Enter'],
    'e2e/dialogs': ['is not confirmed by ${keys'],
    'e2e/tmux': ['asks in a dialog, where Enter, Space and Escape'],
  },
  'A yes within a second': {
    'tools/confirm': ['asks again after a yes within a second'],
    'e2e/dialogs': ['is not confirmed by the second half of a double click'],
  },
  'Two minutes of silence': { 'tools/confirm': ['takes silence for no answer'] },
  'A yes does nothing if': {
    'tools/confirm': ['runs nothing after'],
    'e2e/dialogs': ['does nothing, and says so'],
  },
  '`termspan.confirmExecute` makes': {
    'e2e/dialogs': ['types nothing if the name that it asked about'],
    'e2e/tmux': ['asks before execute tools when told to'],
  },
  'A dialog spells out': {
    'tools/confirm': ['keeps every visible character'],
    'e2e/dialogs': ['shows a command that follows 300 line breaks'],
  },
  'Terminals of one name': {
    'tools/confirm': ['tells terminals of one name apart'],
    'e2e/dialogs': ['tells terminals of one name apart'],
  },
  '`send_to_terminal` asks you': {
    'e2e/agents-view': ['starts a sibling'],
    'e2e/messages': ['approves nothing by an Enter', "turns Gemini's checks off", "submit the user's draft"],
  },
  "In the editor, tmux's `send_keys`": { 'e2e/tmux': ["asks before keys answer an agent's prompt"] },
  'A message for an agent never': { 'e2e/messages': ['keeps a message from the shell'] },
  '`start_agent` turns no': {
    'e2e/messages': [
      'as a task, and not as a shell command',
      "never for an agent's",
      'none that is unchecked',
    ],
  },

  'No tool and no `termspan` command answers': {
    'bridge/peers': ['act only for the process of a published window'],
    'e2e/inbox': ['lets only the user allow it'],
  },
  'An answer reaches only': {
    'roster/requests': ['takes one answer', 'is let go unanswered once'],
    'e2e/inbox': ['an answer that the terminal has overtaken'],
  },
  'A notification offers Allow': { 'tools/replies': ['in a toast only if that shows all of it'] },
  'No hook waits where': { 'cli/hook': ['does not wait for'], 'e2e/inbox': ['holds back neither'] },
  'A restored agent gets': {
    'roster/open-agents': ['and no prompt', 'start '],
    'e2e/restore': ['one gesture'],
  },

  'A workspace cannot widen': {
    'e2e/settings': ['widen nothing and name no program in a folder', 'in a .code-workspace file'],
  },
  'Termspan approves nothing': {
    'e2e/agents-view': ['lets Claude Code title its tab unasked only when'],
    'e2e/set-up': ['changes only the ticked lines'],
  },
  'A file, diff or image': {
    'e2e/opening': ['takes no keystroke and no Ctrl+S'],
    'editor/places': ['never covers the active editor'],
  },
  'It covers no tab of yours': {
    'e2e/opening': ['neither covers nor closes a tab'],
    'editor/places': ['is not one that the user has touched'],
  },
  "An agent's text stays text": {
    'e2e/titles': ["keeps an agent's text inert"],
    'e2e/harmless': ["keep a title's links and images as text"],
    'e2e/showing': ['shows an image by its content', 'heads a toast with the title'],
    'tools/confirm': ['keeps a name inside its quotes'],
    'system/shells': ['passes any words through'],
    'tmux/traps': ['gives any name or value back as typed'],
  },
  'A stored file loses nothing': {
    'system/json-file': ['loses no update', 'is not overwritten when it', 'is not taken for absent'],
    'roster/stores': ['lose nothing when two windows write at once'],
  },
  'Input reaches a pane': {
    'tmux/versions': ['arrives unchanged from every tool', 'gets no input from any tool if the check fails'],
  },

  'A checkpoint writes nothing': {
    'review/undo': ['touches nothing else'],
    'review/turns': ['is private'],
  },
  'Undo changes only files': {
    'review/undo': ['a random turn in a random repository', 'unless it is picked'],
  },
  'Undo never writes through': {
    'review/undo': ['writes through no link', 'a line of .gitignore had ignored'],
  },
  "An agent's note takes": {
    'e2e/review': ['lets no note and no show_diff take a key', 'a comment, a reload, a fix'],
  },
  "A workspace's set-up command": { 'e2e/worktrees': ['through set-up', 'asks again when it changes'] },
  'Finish Worktree removes nothing': {
    'review/worktrees': ['discards only what the user was told of', 'changes nothing in the main checkout'],
  },

  'An MCP server that you connect to': {
    'client/limits': [
      'fails that one call over',
      'fails the same way with no daemon',
      'has its 2 MB log lines cut',
      'ends alone, with its server',
    ],
  },
  'What such a server sends': { 'client/limits': ['is printed, and never run again in the editor'] },
  'Commands that find an OAuth token': {
    'client/oauth': ['refreshes a rotating token once', 'keeps the login when a refresh fails'],
  },
  'A call to a stopped window': {
    'shim/stopped-window': [
      'an error while it is stopped',
      'ends a call of',
      'is no longer waited for by hooks',
    ],
  },
};

describe('what docs/trust.md says holds', () => {
  const read = (path) => readFileSync(join(root, path), 'utf8');

  it('has an entry in the table of proofs for each sentence, and no other', () => {
    const [, section] = /^## What holds$[^]*?^(### [^]*?)^## /m.exec(read('docs/trust.md'));
    const sentences = section
      .split(/\r?\n/)
      .filter((line) => line !== '' && !line.startsWith('#'))
      .flatMap((line) => line.replace(/^- /, '').split(/(?<=\.) /));
    const beginnings = Object.keys(proofs);
    assert.deepEqual(
      sentences.map((sentence) => beginnings.find((words) => sentence.startsWith(words)) ?? sentence),
      beginnings,
    );
  });

  it('is proved by tests that exist', () => {
    const hasTest = (suite, words) =>
      read(`test/${suite}.test.ts`)
        .match(/\bit\w*\(\s*.*/g)
        .some((title) => title.includes(words));
    const missing = Object.values(proofs)
      .flatMap((suites) => Object.entries(suites))
      .flatMap(([suite, titles]) =>
        titles.filter((words) => !hasTest(suite, words)).map((words) => [suite, words]),
      );
    assert.deepEqual(missing, []);
  });
});
