import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { scratchFolder } from '../../test/support/scratch';
import { bundle } from '../bundle';

/** The repository and the store share a small file system of their own, which only this trial's processes see. */
export async function turns() {
  const program = join(scratchFolder(), 'turn-player.js');
  bundle(join(__dirname, 'turn-player.ts'), program);
  const script = 'mount -t tmpfs -o size=64m none "$2" && exec "$0" "$1" "$2"';
  const args = ['--map-root-user', '--mount', 'sh', '-c', script, process.execPath, program, scratchFolder()];
  return (await promisify(execFile)('unshare', args, { env: { PATH: process.env.PATH } })).stdout.trim();
}
