import { join } from 'node:path';
import { root } from '../scripts/places';
import { manners } from '../test/support/agents';
import { shared } from '../test/support/editor';

import { allow, comment, unfold } from '../test/support/reviewing';

/** A real Claude Code's turn, with a comment on it. */
export async function drawReview(running) {
  const { window, model } = Object.assign(shared, running);
  const check = "export const isLocal = (url) => url.startsWith('/');\n";
  await window.reset();

  const prompt = 'check the redirect target';
  model.scripts.set(prompt, [
    ['set_session_title', { title: 'Fix login redirect' }],
    manners.claude.shell(
      `printf %s "${check}" > is-local.js && echo 'Redirects stay on this site.' >> README.md`,
    ),
    'Only local targets are followed now.',
  ]);
  await window.command('termspan.newAgent', 'claude');
  await window.maximisePanel();
  await window.connected(manners.claude.ready);
  await window.tell(prompt);
  await allow('claude');
  await unfold('2 files');
  await window.command('termspan.showChanges');
  await window.command('workbench.action.closePanel');
  await comment('is-local.js', 'isLocal', 'This lets //example.com through.');
  await window.row('1 comment').waitFor();
  const path = join(root, 'docs/images/review.png');
  await window.page.screenshot({ path, animations: 'disabled' });
  console.log(path);
}
