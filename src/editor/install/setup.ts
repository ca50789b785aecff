import * as vscode from 'vscode';
import { messageOf } from '../../wire/errors';
import { serverInfo } from '../../wire/protocol';
import type { Status } from '../status';
import { offerSequencesOnce } from '../titles/sequences';
import { contributeEnvironment } from './environment';
import type { Home } from '../../agents/home';
import { install } from './install';

/** Installs the launcher and points new terminals at it. If that fails, they start as they would without us. */
export async function setUp(context: vscode.ExtensionContext, home: Home, status: Status): Promise<void> {
  let installed: Home | undefined;
  try {
    await install(home, {
      dist: context.asAbsolutePath('dist'),
      release: serverInfo.version,
      runtime: process.execPath,
      runtimeFolder: process.env.TERMSPAN_RUNTIME_DIR,
    });
    installed = home;
  } catch (error) {
    status.report(
      'launcher',
      `The launcher cannot be written (${messageOf(error)}). Make ${home.root} writable, and reload.`,
    );
  }
  const contribute = (): void => contributeEnvironment(context.environmentVariableCollection, installed);
  contribute();
  context.subscriptions.push(
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (['termspan', 'terminal.integrated.tabs'].some((section) => change.affectsConfiguration(section)))
        contribute();
    }),
  );
  void offerSequencesOnce(context.globalState);
}
