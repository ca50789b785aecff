import { existsSync, writeFileSync } from 'node:fs';
import { waitFor } from '../scripts/wait';
import { systemProcesses } from '../src/system/processes/system';

/**
 * Lets the extension host go before the process `pid` and all in its session. With few cores, its times
 * would otherwise be mostly waits for one. Linux shares cores by session, so "nice" would not do.
 */
export async function giveWay(pid) {
  const file = `/proc/${pid}/autogroup`;
  // The kernel takes ten such writes a second.
  if (existsSync(file)) await waitFor('a lower priority', () => (writeFileSync(file, '19'), true));
}

export async function browserGivesWay(editor) {
  if (editor.program.kind === 'server') await editor.startBrowser();
  for (const { pid, parent } of await systemProcesses().named(/chrom/i))
    if (parent === process.pid) await giveWay(pid);
}
