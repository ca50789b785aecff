// Runs before the other scripts, so that each works on a fresh clone. It can import only Node.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

const read = (path) => JSON.parse(readFileSync(new URL(`../${path}`, import.meta.url), 'utf8'));

function isInstalled([name, version]) {
  try {
    return read(`node_modules/${name}/package.json`).version === version;
  } catch {
    return false;
  }
}

if (!Object.entries(read('package.json').devDependencies).every(isInstalled)) {
  const options = { stdio: 'inherit', shell: true, cwd: new URL('..', import.meta.url) };
  process.exit(spawnSync('npm ci --include=dev --no-audit --no-fund', options).status ?? 1);
}
