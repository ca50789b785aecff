import { writeSync } from 'node:fs';
import { storedFiles } from './stored-files';

// Counts up in its own place in one stored file, and prints what it reads there after each write.
async function count(name, root, writer, last) {
  const file = storedFiles[name](root);
  for (let found; (found = await file.read(writer)), writeSync(1, `${found}\n`), found < last;)
    await file.write(writer, found + 1);
}

const [name, root, ...numbers] = process.argv.slice(2);
void count(name, root, ...numbers.map(Number));
