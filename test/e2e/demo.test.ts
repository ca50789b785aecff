import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createProject, demoSettings, startAgents } from '../../scripts/demo/play';
import { takeTour } from '../../scripts/demo/tour';
import { shared, showSequences, usesOwnEditor } from '../support/editor';
import { comment, thread } from '../support/reviewing';
import { waitFor } from '../support/scratch';

describe('the demo of "npm start"', () => {
  usesOwnEditor({ machineSettings: demoSettings, prepare: createProject, folder: 'demo' });

  it('has three labelled agents, and all that it suggests works', async () => {
    const { editor, window } = shared;
    await showSequences();
    await startAgents(editor, window.driver);
    await takeTour(window.page);
    assert.match(await window.row('Fix login (demo)').getAttribute('aria-label'), /Demo agent/);

    await window.command('workbench.action.closePanel');
    await comment('is-local.js', 'isLocal', 'This lets //example.com through.');
    await window.command('termspan.sendComments');
    await thread('a real agent would fix this now').waitFor();
    await window.row('I have replied').waitFor();

    await window.command('termspan.undoTurn');
    await window.press('Undo');
    await waitFor('the undo', () => !existsSync(join(window.folder, 'is-local.js')));
  });
});
