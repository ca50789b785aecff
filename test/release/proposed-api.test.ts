import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import manifest from '../../package.json';
import { root } from '../../scripts/places';
import { proposedApiUses } from '../../scripts/proposed-api';
import { cleansUp, scratchFolder } from '../support/scratch';

describe('proposed API', () => {
  cleansUp();
  const options = {
    ...ts.convertCompilerOptionsFromJson(
      JSON.parse(readFileSync(join(root, 'tsconfig.json'))).compilerOptions,
      root,
    ).options,
    typeRoots: [join(root, 'node_modules/@types')],
    types: ['node', 'vscode'],
  };

  it('is not asked for by the manifest, whose oldest editor is the one that the types describe', () => {
    const minor = (version) => /1\.\d+/.exec(version)[0];
    assert.equal(manifest.enabledApiProposals, undefined);
    assert.equal(minor(manifest.devDependencies['@types/vscode']), minor(manifest.engines.vscode));
  });

  it('is not used by the source', () => {
    const files = readdirSync(join(root, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
    const paths = files.map((name) => join(root, 'src', name));
    assert.deepEqual(proposedApiUses(paths, options), []);
  });

  it('is found however it gets past the compiler', () => {
    const tricks = [
      "const options = { cwd: '/', titleTemplate: '' }; vscode.window.createTerminal(options);",
      "vscode.window.createTerminal({ cwd: '/', ...{ titleTemplate: '' } });",
      "vscode.window.createTerminal({ titleTemplate: '' } as vscode.TerminalOptions);",
      '(vscode.window as unknown as { onDidWriteTerminalData(): void }).onDidWriteTerminalData();',
      "if ('selection' in vscode.window.terminals[0]!) console.log();",
      "declare module 'vscode' { interface Terminal { dimensions: unknown } }",
    ];
    const file = join(scratchFolder(), 'tricks.ts');
    writeFileSync(
      file,
      [...tricks, "import * as vscode from 'vscode';", "vscode.window.createTerminal({ cwd: '/' });"].join(
        '\n',
      ),
    );
    const lines = proposedApiUses([file], options).map((use) => Number(/:(\d+) /.exec(use)[1]));
    assert.deepEqual([...new Set(lines)], [1, 2, 3, 4, 5, 6]);
  });
});
