import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../package.json';
import { generatedPages } from './docs/pages';
import { root, runCommand } from './places';
import { surface } from './surface';

runCommand(async () => {
  for (const [path, text] of await generatedPages()) writeFileSync(path, text);
  const fixtures = join(root, 'test', 'fixtures', version);
  mkdirSync(fixtures, { recursive: true });
  writeFileSync(join(fixtures, 'surface.txt'), `${surface().join('\n')}\n`);
});
