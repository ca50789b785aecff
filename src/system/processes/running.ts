import { codeOf } from '../../base/errors';

/** Whether any process has this pid. It is quick, but cannot tell that a pid has been reused. */
export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
