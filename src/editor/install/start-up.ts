import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import type { Home } from '../../install/home';
import { install } from '../../install/install';
import { setUpRecord } from '../../install/set-up/record';
import { serverInfo } from '../../wire/protocol';
import type { Workbench } from '../workbench';
import { contributeEnvironment } from './environment';

/** Installs the launcher and points new terminals at it. If that fails, they start as they would without us. */
export async function startUp(context: vscode.ExtensionContext, workbench: Workbench): Promise<void> {
  const { home, status, sequences, log } = workbench;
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
  await sequences.load();
  const contribute = (): void =>
    contributeEnvironment(context.environmentVariableCollection, installed, sequences.reachTabs());
  contribute();
  context.subscriptions.push(
    sequences.onDidChange(contribute),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration('termspan') && contribute(),
    ),
  );
  if (installed)
    offerSetUp(workbench).catch((error) => log.warn(`Set Up was not offered: ${messageOf(error)}`));
}

/** Set Up's code, with its TOML parser, is loaded only while the offer is still to be made. */
async function offerSetUp(workbench: Workbench): Promise<void> {
  if (!(await setUpRecord(workbench.home).read()).offered)
    await (await import('./set-up')).offerOnce(workbench);
}
