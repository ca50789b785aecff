import { isWindows } from '../platform';
import { attachToConsole } from '../windows-console';
import { macProcesses } from './macos';
import { loadMacKernel } from './macos-kernel';
import type { ProcessTable } from './table';
import { windowsProcesses } from './windows';
import { loadWin32 } from './windows-api';

/** The table that calls the system directly. Importing this file throws where koffi does not load. */
export function nativeProcesses(dist: string): ProcessTable {
  return isWindows
    ? windowsProcesses(loadWin32(), (pid) => attachToConsole(dist, pid, []))
    : macProcesses(loadMacKernel());
}
