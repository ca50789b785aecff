// The editor runs this once the extension has been removed, and ends it after five seconds.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { isStringList, parseObject } from '../base/json';
import { readIfThere } from '../system/files';
import { Home } from './home';

const home = new Home();
const { copy, editors } = parseObject(readIfThere(join(home.root, 'install.json')) ?? '') ?? {};
const ours = dirname(dirname(__dirname));
const stillUsed = (isStringList(editors) ? editors : []).some(
  (folder) =>
    relative(folder, ours) !== '' &&
    existsSync(folder) &&
    readdirSync(folder).some((name) => name.startsWith('termspan.termspan-')),
);

if (stillUsed) console.log('The launcher stays, since another editor has Termspan.');
// The agents' own commands take longer than that, so the launcher's copy carries on alone.
if (typeof copy === 'string' && !stillUsed) {
  const options = {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  } as const;
  spawn(process.execPath, [join(home.root, 'versions', copy, 'termspan.js'), 'uninstall'], options).unref();
}
