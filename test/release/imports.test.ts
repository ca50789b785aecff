import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { root } from '../../scripts/places';

/** Each import among these folders of src, those of types and those that load late too. */
function importsIn(...folders) {
  const src = join(root, 'src');
  return folders
    .flatMap((folder) =>
      readdirSync(join(src, folder), { recursive: true }).map((name) => join(src, folder, name)),
    )
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) =>
      [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, path]) =>
        [file, join(dirname(file), `${path}.ts`)].map((end) => relative(src, end)),
      ),
    );
}

/** The imports that are left once all that import nothing have been taken away, again and again. */
function inCycles(imports) {
  const left = imports.filter(([, to]) => imports.some(([from]) => from === to));
  return left.length < imports.length ? inCycles(left) : left;
}

describe('the imports of the source', () => {
  it('have no cycle among files', () => assert.deepEqual(inCycles(importsIn('.')), []));

  it("have no cycle among the client's folders", () => {
    const between = importsIn('client').map((ends) => ends.map(dirname));
    assert.deepEqual(inCycles(between.filter(([from, to]) => from !== to)), []);
  });
});
