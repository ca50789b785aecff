import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Collects screenshots of a page, each with a caption, and joins them into an animated GIF with ffmpeg. */
export function startFilm(page) {
  const folder = mkdtempSync(join(tmpdir(), 'termspan-film-'));
  const frames = [];
  return {
    async add(caption, seconds) {
      const banner = await page.evaluateHandle(drawBanner, caption);
      const file = `${frames.length}.png`;
      await page.screenshot({ path: join(folder, file), animations: 'disabled' });
      await banner.evaluate((element) => element.remove());
      frames.push({ file, seconds });
    },
    save(path) {
      const list = frames.map(({ file, seconds }) => `file ${file}\nduration ${seconds}\n`).join('');
      writeFileSync(join(folder, 'list'), list);
      const filter = 'split[a][b];[a]palettegen[colours];[b][colours]paletteuse=dither=none';
      const lastDelay = String(frames.at(-1).seconds * 100);
      const args = ['-v', 'error', '-y', '-f', 'concat', '-i', 'list', '-vf', filter, '-fps_mode', 'vfr'];
      execFileSync('ffmpeg', [...args, '-final_delay', lastDelay, path], { cwd: folder });
    },
    close: () => rmSync(folder, { recursive: true, force: true }),
  };
}

/** Runs in the page. The banner covers the editor's title bar. */
function drawBanner(caption) {
  const banner = document.createElement('div');
  banner.textContent = caption;
  banner.style.cssText =
    'position: fixed; inset: 0 0 auto; z-index: 99999; font: bold 20px/36px sans-serif; text-align: center; color: #fff; background: #0f766e';
  return document.body.appendChild(banner);
}
