import { isWindows } from '../platform';
import { psProcesses } from './macos-ps';
import { query } from './query';
import type { ProcessTable } from './table';
import { powerShellProcesses } from './windows-powershell';

/** The table that runs a program for each question. */
export function fallbackProcesses(): ProcessTable {
  return isWindows ? powerShellProcesses(query) : psProcesses(query);
}
