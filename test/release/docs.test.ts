import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { contributes } from '../../package.json';
import { generatedPages } from '../../scripts/docs/pages';
import { root } from '../../scripts/places';
import { offeredVariables } from '../../scripts/surface';

const manual = readdirSync(join(root, 'docs')).filter((name) => name.endsWith('.md'));
const pages = ['README.md', 'CHANGELOG.md', ...manual.map((name) => `docs/${name}`)];
const read = (page) => readFileSync(join(root, page), 'utf8');

/** What a pattern's first group matches in all pages, each with its page. There must be some. */
function findAll(pattern) {
  const found = pages.flatMap((page) => [...read(page).matchAll(pattern)].map(([, text]) => [page, text]));
  assert.ok(found.length > 10, `${pattern} matches ${found.length} times`);
  return found;
}

function anchorsOf(page) {
  const headings = [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, '').replaceAll(' ', '-'));
}

describe('the manual', () => {
  it('has generated parts that match the source', async () => {
    for (const [file, text] of await generatedPages())
      assert.equal(readFileSync(file, 'utf8'), text, 'Run "npm run docs".');
  });

  it('links only to files and headings that exist', () => {
    const broken = findAll(/\]\((?!https:)([^)]+)\)/g).filter(([page, link]) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    assert.deepEqual(broken, []);
  });

  it('names only source files that exist', () => {
    const missing = findAll(/`([\w-]+\/[\w/.-]+\.ts)`/g).filter(
      ([, path]) => !existsSync(join(root, path)) && !existsSync(join(root, 'src', path)),
    );
    assert.deepEqual(missing, []);
  });

  it('names only commands that exist', () => {
    const titles = contributes.commands.map(({ title }) => title);
    const missing = findAll(/\*\*Termspan: ([^*]+)\*\*/g).filter(([, title]) => !titles.includes(title));
    assert.deepEqual(missing, []);
  });

  it('offers only environment variables that the source names', () => {
    const files = readdirSync(join(root, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
    const source = files.map((name) => read(join('src', name))).join('\n');
    assert.ok(offeredVariables().includes('TERMSPAN_RUNTIME_DIR'));
    assert.deepEqual(
      offeredVariables().filter((name) => !new RegExp(`\\b${name}\\b`).test(source)),
      [],
    );
  });

  it('is listed whole in the README', () => {
    assert.deepEqual(
      manual.filter((name) => !read('README.md').includes(`](docs/${name}) `)),
      [],
    );
  });

  it('gives each argument of a tool a meaning', () => {
    assert.doesNotMatch(read('docs/tools.md'), /^\| `[^|]*\|[^|]*\|[^|]*\| +\|$/m);
  });
});
