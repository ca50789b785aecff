import * as vscode from 'vscode';
import { serverArgs, withArgs } from '../agents/adapter';
import type { Home } from '../install/home';

/** The part of the API that VS Code 1.99, the oldest supported version, does not have. */
interface McpApi {
  McpStdioServerDefinition?: new (label: string, command: string, args: string[]) => unknown;
  lm?: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: { provideMcpServerDefinitions(): unknown[] },
    ): vscode.Disposable;
  };
}

/** Offers this window's tools to the editor's own chat, which runs in no terminal. */
export function offerToChat({ launcher }: Home): vscode.Disposable {
  const { McpStdioServerDefinition: Definition, lm } = vscode as McpApi;
  const { command, args } = withArgs(
    launcher,
    ...serverArgs,
    `--window=${process.pid}`,
    '--exclude-tools=set_session_title',
  );
  if (!Definition || !lm?.registerMcpServerDefinitionProvider) return vscode.Disposable.from();
  return lm.registerMcpServerDefinitionProvider('termspan', {
    provideMcpServerDefinitions: () => [new Definition('Termspan', command, args)],
  });
}
