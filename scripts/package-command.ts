import { statSync } from 'node:fs';
import { targets, thisTarget } from './native';
import { packageExtension } from './package';
import { runCommand } from './places';

const maxBytes = 4_000_000;

runCommand(async () => {
  // This platform comes last, so that dist is left as it runs here.
  const others = process.argv.includes('--all') ? targets.filter((target) => target !== thisTarget()) : [];
  for (const target of [...others, thisTarget()]) {
    const path = await packageExtension(target);
    const { size } = statSync(path);
    console.log(`${path} (${(size / 1e6).toFixed(2)} MB)`);
    if (size >= maxBytes) throw new Error('A package must stay under 4 MB.');
  }
});
