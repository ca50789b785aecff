import { uptime } from 'node:os';
import { platform as thisPlatform } from '../platform';
import type { ProcessRef } from './table';

/** The time from 1601, where Windows counts from, to 1970. */
const windowsEpochMs = 11_644_473_600_000;
/** Linux counts 100 ticks a second from the machine's start, on every architecture that VS Code runs on. */
const tickMs = 10;

/** When a process started, in ms since 1970. */
export function startTimeOf({ start }: ProcessRef, platform = thisPlatform): number {
  if (platform === 'darwin') return Number(start) * 1000;
  if (platform === 'win32') return Math.floor(Number(start) / 10_000) - windowsEpochMs;
  const age = uptime() * 1000 - Number(start) * tickMs;
  // LXC gives a container an uptime of its own. The start then seems to lie in the future, and 0 stands for unknown.
  return age < -1000 ? 0 : Math.floor(Date.now() - age);
}
