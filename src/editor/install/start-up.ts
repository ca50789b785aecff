import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import { setUpRecord } from '../../install/set-up/record';
import { Upkeep } from '../../install/upkeep';
import { serverInfo } from '../../wire/protocol';
import { onDidChangeSettings } from '../settings/reader';
import type { Workbench } from '../workbench';
import { contributeEnvironment } from './environment';

/** Installs the launcher and points new terminals at it. If that fails, they start as they would without us. */
export async function startUp(context: vscode.ExtensionContext, workbench: Workbench): Promise<void> {
  const { home, status, sequences, log } = workbench;
  const source = {
    dist: context.asAbsolutePath('dist'),
    release: serverInfo.version,
    runtime: process.execPath,
    runtimeFolder: process.env.TERMSPAN_RUNTIME_DIR,
  };
  const contribute = (): void =>
    contributeEnvironment(
      context.environmentVariableCollection,
      status.has('launcher') ? undefined : home,
      sequences.reachTabs(),
    );
  const upkeep = new Upkeep(home, source, (problem) => {
    status.report('launcher', problem);
    contribute();
  });
  context.subscriptions.push(upkeep);
  await sequences.load();
  await upkeep.start();
  context.subscriptions.push(
    sequences.onDidChange(contribute),
    vscode.window.onDidOpenTerminal(() => upkeep.check()),
    onDidChangeSettings('termspan', contribute),
  );
  if (!status.has('launcher'))
    offerSetUp(workbench).catch((error) => log.warn(`Set Up was not offered: ${messageOf(error)}`));
}

/** Set Up's code, with its TOML parser, is loaded only while the offer is still to be made. */
async function offerSetUp(workbench: Workbench): Promise<void> {
  if (!(await setUpRecord(workbench.home).read()).offered)
    await (await import('./set-up')).offerOnce(workbench);
}
