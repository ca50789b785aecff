import { execFile } from 'node:child_process';
import type { ProcessTable } from '../../tools/ports/processes';
import { cleanEnvironment } from '../../wire/spawning';
import { linuxProcesses } from './linux';
import { macProcesses, type Query } from './macos';
import { windowsProcesses } from './windows';

export const query: Query = (program, args) =>
  new Promise((resolve) => {
    // English dates in one zone, with UTF-8 paths.
    const env = { ...cleanEnvironment(), LC_ALL: 'en_US.UTF-8', TZ: 'UTC' };
    const options = { env, timeout: 10_000, maxBuffer: 32 * 1024 * 1024, windowsHide: true };
    execFile(program, args, options, (_error, output) => resolve(output));
  });

export function systemProcesses(platform = process.platform): ProcessTable {
  if (platform === 'win32') return windowsProcesses(query);
  return platform === 'darwin' ? macProcesses(query) : linuxProcesses();
}
