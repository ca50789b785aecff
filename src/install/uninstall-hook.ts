// The editor runs this once the extension has been removed, and ends it after five seconds.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { Home } from './home';
import { type Manifest, manifestFile } from './manifest';

const home = new Home();

function uninstall({ copy, editors }: Manifest): void {
  const ours = dirname(dirname(__dirname));
  const stillUsed = editors.some(
    (folder) =>
      relative(folder, ours) !== '' &&
      existsSync(folder) &&
      readdirSync(folder).some((name) => name.startsWith('termspan.termspan-')),
  );
  if (stillUsed) console.log('The launcher stays, since another editor has Termspan.');
  if (stillUsed || copy === undefined) return;
  // The agents' own commands take longer than five seconds, so the installed CLI does the work in a detached process.
  const options = {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  } as const;
  spawn(process.execPath, [join(home.root, 'versions', copy, 'termspan.js'), 'uninstall'], options).unref();
}

manifestFile(home).read().then(uninstall, console.error);
