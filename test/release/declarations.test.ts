import assert from 'node:assert/strict';
import { join } from 'node:path';
import { ESLint } from 'eslint';
import ts from 'typescript';
import { root } from '../../scripts/places';

describe('the next tool', function () {
  this.timeout(300_000);

  it('does not compile if it tears down with no question, or if it is harmless and types', () => {
    const lines = [
      "import { defineTmuxTool } from '../tmux/define';",
      "import { defineEditorTool } from './define';",
      "const rest = { name: '', description: '', input: {}, run: async () => '' };",
      'const output = {};',
      "const question = async () => ({ wish: '', no: '', yes: '', subject: '', target: '' });",
      "defineEditorTool({ ...rest, toolset: 'teardown', question });",
      "defineEditorTool({ ...rest, toolset: 'teardown' }); // refused",
      "defineTmuxTool({ ...rest, output, toolset: 'teardown', question });",
      "defineTmuxTool({ ...rest, output, toolset: 'teardown' }); // refused",
      "defineEditorTool({ ...rest, toolset: 'execute', run: async (_, { terminals, caller }) => [terminals.send(caller, '', {}, false)] });",
      "defineEditorTool({ ...rest, toolset: 'manage', run: async (_, { terminals, caller }) => [terminals.send(caller, '', {}, false)] }); // refused",
    ];
    const path = join(root, 'src/tools/editor/next.ts').replaceAll('\\', '/');
    const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
    const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
    const host = ts.createCompilerHost(options);
    host.readFile = (name) => (name === path ? lines.join('\n') : ts.sys.readFile(name));
    const program = ts.createProgram([path], options, host);
    const file = program.getSourceFile(path);
    assert.deepEqual(
      program
        .getSemanticDiagnostics(file)
        .map(({ start }) => lines[file.getLineAndCharacterOfPosition(start).line]),
      lines.filter((line) => line.endsWith('refused')),
    );
  });

  it('does not pass the linter if it reads a setting by itself, or a file synchronously', async () => {
    const { rules } = await new ESLint({ cwd: root }).calculateConfigForFile('src/editor/next.ts');
    const overrideConfig = { rules: { 'no-restricted-syntax': rules['no-restricted-syntax'] } };
    const source =
      "import { readFileSync, rmSync } from 'node:fs';\nvscode.workspace.getConfiguration('termspan');";
    const [{ messages }] = await new ESLint({ overrideConfigFile: true, overrideConfig }).lintText(source);
    assert.deepEqual(
      messages.map(({ line }) => line),
      [1, 2],
    );
  });
});
