// Takes the README's pictures: real Claude Code, Codex and OpenCode, on the scripted model, in a real editor.
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { widenTabs } from '../../scripts/demo/tour';
import { artifacts, root, runCommand } from '../../scripts/places';
import { ensurePrograms } from '../../scripts/programs';
import { waitFor } from '../../scripts/wait';
import { manners } from '../../test/support/agents';
import { acceptSetUp, gate, shared, trustCodexHooks } from '../../test/support/editor';
import { repository } from '../../test/support/git';
import { comment, unfold } from '../../test/support/reviewing';
import { startEditor } from '../../test/support/start-editor';
import { keys } from '../../test/support/window';
import { startFilm } from './film';

const images = join(root, 'docs', 'images');
/** Each theme has the number that `ColorThemeKind` gives it. The README's own comes last, and stays set. */
const themes = [
  ['Default Light Modern', 1, join(artifacts, 'agents-light.png')],
  ['Default High Contrast', 3, join(artifacts, 'agents-contrast.png')],
  ['Default Dark Modern', 2, join(images, 'agents.png')],
];

async function photograph(path) {
  await shared.window.page.screenshot({ path, animations: 'disabled' });
  console.log(path);
}

async function drag(from, to) {
  const { mouse } = shared.window.page;
  await mouse.move(...from);
  await mouse.down();
  await mouse.move(...to, { steps: 4 });
  await mouse.up();
}

/** Types an agent's command in a folder, and gives it a prompt on which it names its tab and then takes these steps. */
async function start(id, cwd, prompt, title, steps) {
  const { window, model } = shared;
  model.scripts.set(prompt, [['set_session_title', { title }], ...steps]);
  const terminal = await window.terminal({ cwd });
  await terminal.show();
  await window.maximisePanel();
  await terminal.send(id);
  if (id === 'codex') await trustCodexHooks();
  await window.connected(manners[id].ready);
  await window.tell(prompt);
  await terminal.named(new RegExp(title));
  return terminal;
}

async function play(film) {
  const { window } = shared;
  copyFileSync(join(root, 'scripts/demo/project/login.js'), join(window.folder, 'login.js'));
  repository(window.folder, { 'README.md': '# Shop\n' });
  const other = shared.editor.folder('repository');
  repository(other, { 'README.md': '# Site\n' });
  await acceptSetUp();
  await window.showAgents();

  const ending = gate('All 14 schemas now use zod 4.');
  const login = join(window.folder, 'login.js');
  const fixed = "return next.startsWith('/') ? next : '/';";
  const asking = gate(['Edit', { file_path: login, old_string: 'return next;', new_string: fixed }]);
  const claude = await start('claude', window.folder, 'fix the open redirect', 'Fix login redirect', [
    ['Read', { file_path: login }],
    asking.step,
    'A login now redirects only within this site.',
  ]);
  await start('opencode', other, 'move to zod 4', 'Upgrade zod', [ending.step]);
  await start('codex', other, 'write the release notes', 'Release notes', [gate().step]);
  await window.command('workbench.action.toggleMaximizedPanel');
  await window.edit(login);
  await drag([800, 507], [800, 330]);
  await widenTabs(window.page);
  await drag([349, 400], [430, 400]);
  await window.page.mouse.move(240, 600);
  await film.add('Each agent names its own tab, and one view shows them all', 3);

  ending.open();
  // Two stops that come together would share one toast.
  await window.toast('All 14 schemas').waitFor();
  asking.open();
  await window.toast('Needs you').waitFor();
  await window.rowIn('needs you', 'Fix login redirect').waitFor();
  await claude.named(/^🔔/);
  await window.page.locator('.tabs-list').getByText('🔔').waitFor();
  await film.add('You see at once who has finished, and who needs you', 3);
  for (const [theme, kind, path] of themes) {
    await window.set('workbench.colorTheme', theme);
    await waitFor('the theme', () => window.run((api, it) => api.window.activeColorTheme.kind === it, kind));
    await photograph(path);
  }

  await window.command('notifications.clearAll');
  await window.page.keyboard.press(keys.answer);
  await window.page.locator('.monaco-diff-editor .char-insert').first().waitFor();
  await window.picker('Allow').waitFor();
  await film.add('Answer from the inbox, without looking for the tab', 3.5);
  await window.choose('Allow', 'Allow');

  await window.row('A login now redirects').waitFor();
  await unfold('1 file');
  await window.command('notifications.clearAll');
  await window.row('1 file').click();
  await window.command('workbench.action.closePanel');
  await comment('login.js', 'startsWith', 'This still lets //example.com through.');
  await window.row('1 comment').waitFor();
  await film.add('Review the turn, send comments back, or undo it', 4);
  await photograph(join(images, 'review.png'));
}

runCommand(async () => {
  ensurePrograms(['chromium', 'ffmpeg']);
  const running = Object.assign(shared, await startEditor());
  const film = startFilm(running.window.page);
  try {
    await play(film);
    film.save(join(images, 'tour.gif'));
    console.log(join(images, 'tour.gif'));
  } catch (error) {
    await photograph(join(artifacts, 'failed-pictures.png'));
    throw error;
  } finally {
    film.close();
    await running.close();
  }
});
