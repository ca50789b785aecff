import { isWindows } from '../platform';
import { psProcesses } from './macos-ps';
import { query } from './query';
import type { ProcessTable } from './table';
import { powerShellProcesses } from './windows-powershell';

/** The process table for when the native module does not load. It runs ps or PowerShell to answer a query. */
export function fallbackProcesses(): ProcessTable {
  return isWindows ? powerShellProcesses(query) : psProcesses(query);
}
