import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/places';
import { commands } from '../../src/cli/commands';
import { shared, usesEditor } from '../support/editor';
import { waitFor } from '../support/scratch';
import { everythingOver, serverOf } from '../support/shell';

const inDocs = readdirSync(join(root, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .flatMap((name) => [...readFileSync(join(root, 'docs', name), 'utf8').matchAll(/```sh\r?\n([^]*?)```/g)])
  .flatMap(([, block]) => block.trim().split(/\r?\n/));
const inHelp = Object.values(commands).flatMap(({ examples = [] }) => examples);

describe('the examples', () => {
  usesEditor();

  it('of the manual and the help all run as they are written, in a terminal', async function () {
    this.timeout(180_000);
    const { window, editor } = shared;
    const folder = editor.folder('examples');
    const [command, filesystem] = serverOf('filesystem');
    for (const [name, content] of Object.entries({
      'src/app.ts': '// A line\n'.repeat(20),
      'server.js': `import(${JSON.stringify(serverOf('everything')[1])});`,
      '.vscode/mcp.json': JSON.stringify({ servers: { files: { command, args: [filesystem, '.'] } } }),
    })) {
      mkdirSync(join(folder, name, '..'), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    copyFileSync(join(root, 'media/icon.png'), join(folder, 'plot.png'));
    // Only the address, the window's name and the reader's own programs are stand-ins.
    const [url] = await everythingOver('http');
    const lines = [...inDocs, ...inHelp].map((line) =>
      line
        .replace('https://example.com/mcp', url)
        .replace('my-project', window.name)
        .replace(/^make /, 'true ')
        .replace('./deploy', 'true'),
    );
    writeFileSync(join(folder, 'lines'), `${[...lines, 'termspan daemon/stop'].join('\n')}\n`);
    const each =
      'case $line in *fish*) shell=fish;; *) shell=bash;; esac; $shell -c "$line" </dev/null >>said 2>&1; echo "$? $line" >>running';
    const terminal = await window.terminal({ cwd: folder });
    await terminal.send(`while read -r line; do ${each}; done <lines; mv running ran`);
    for (let left = lines.filter((line) => line.includes('termspan ask')).length; left > 0; left--)
      await window.answerToast('Deploy?', 'yes', 80_000);
    const ran = (await waitFor('the examples', () => readFileSync(join(folder, 'ran'), 'utf8'), 80_000))
      .trim()
      .split('\n');
    assert.ok(inDocs.length > 0 && ran.length > lines.length);
    assert.deepEqual(
      ran.filter((line) => !line.startsWith('0 ')),
      [],
      readFileSync(join(folder, 'said'), 'utf8').slice(-2_000),
    );
  });
});
