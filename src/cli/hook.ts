import { parseObject } from '../base/json';
import { findClaimant } from '../shim/find-window';
import { workingDirectory } from '../system/environment';
import { requestOnce } from '../wire/handshake';
import { limits } from '../wire/limits';
import { runtimeFolder } from '../wire/runtime-folder';
import { exitCodes } from './exit';

const mostBytes = 16 * 1024 * 1024;

/** An agent waits for its hooks and reads what they print, so this is silent, brief and never fails. */
export function run([agent]: string[]): Promise<number> {
  return new Promise((resolve) => {
    const done = (): void => resolve(exitCodes.ok);
    setTimeout(done, limits.hookMs);
    report(agent).then(done, done);
  });
}

async function report(agent: string | undefined): Promise<void> {
  const finding = findClaimant(runtimeFolder(), { purpose: 'control', cwd: workingDirectory() }).catch(
    () => undefined,
  );
  const chunks: Buffer[] = [];
  let size = 0;
  process.stdin.on('data', (chunk: Buffer) => (size += chunk.length) <= mostBytes && chunks.push(chunk));
  await new Promise((resolve, reject) => process.stdin.on('end', resolve).on('error', reject));
  // A tool's input and output come along too, and stay here.
  const texts = Object.entries(parseObject(String(Buffer.concat(chunks))) ?? {}).flatMap(([key, value]) =>
    typeof value === 'string' ? [[key, value.slice(0, 500)]] : [],
  );
  const link = await finding;
  if (link?.claim)
    await requestOnce(
      link,
      { type: 'hook', agent, event: Object.fromEntries(texts.slice(0, 50)) },
      limits.hookMs,
    );
}
