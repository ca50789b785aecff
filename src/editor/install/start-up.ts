import * as vscode from 'vscode';
import { messageOf } from '../../base/errors';
import { terminalVariables, type Variable } from '../../install/environment';
import { setUpRecord } from '../../install/set-up/record';
import { Upkeep } from '../../install/upkeep';
import { serverInfo } from '../../wire/protocol';
import { onDidChangeSettings } from '../settings/reader';
import type { Workbench } from '../workbench';
import { circumstancesOf } from './circumstances';

/**
 * Installs the launcher and points new terminals at it. If that fails, terminals start as they would without
 * Termspan.
 */
export async function startUp(context: vscode.ExtensionContext, workbench: Workbench): Promise<void> {
  const { home, status, sequences, log } = workbench;
  const source = {
    dist: context.asAbsolutePath('dist'),
    release: serverInfo.version,
    runtime: process.execPath,
    runtimeFolder: process.env.TERMSPAN_RUNTIME_DIR,
  };
  let contributing = Promise.resolve();
  const contribute = (): void => {
    contributing = contributing.then(async () => {
      const isWhole = !status.has('launcher');
      const variables = isWhole
        ? await terminalVariables(circumstancesOf(home), sequences.reachTabs())
        : new Map<string, Variable>();
      setVariables(context.environmentVariableCollection, variables);
    });
  };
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

/** Sets only the variables that differ, since any change makes the editor ask to relaunch the terminals. */
function setVariables(
  collection: vscode.EnvironmentVariableCollection,
  variables: Map<string, Variable>,
): void {
  collection.description = 'Puts the termspan command on PATH, and connects agents';
  for (const [name] of [...collection]) if (!variables.has(name)) collection.delete(name);
  for (const [name, { how, value }] of variables)
    if (collection.get(name)?.value !== value) collection[how](name, value);
}

/** Set Up's code, with its TOML parser, is loaded only while the offer is still to be made. */
async function offerSetUp(workbench: Workbench): Promise<void> {
  if (!(await setUpRecord(workbench.home).read()).offered)
    await (await import('./set-up')).offerOnce(workbench);
}
