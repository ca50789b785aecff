import { open } from 'node:fs/promises';
import type { Signal } from '../../agents/definition';
import { parseObject } from '../../base/json';

const tailBytes = 128 * 1024;
const recentSeconds = 3;
const maxLateSeconds = 30;

/**
 * The prompt that an agent has just logged. If several agents have, it is not known whose is whose. The editor
 * can hold the sign of a turn back for seconds, so with no recent prompt, one since `idleSince` counts.
 */
export async function justLogged(path: string, idleSince = Date.now()): Promise<Signal | undefined> {
  const file = await open(path).catch(() => undefined);
  if (!file) return undefined;
  try {
    const { size } = await file.stat();
    const { buffer, bytesRead } = await file.read(
      Buffer.alloc(tailBytes),
      0,
      tailBytes,
      Math.max(0, size - tailBytes),
    );
    const entries = buffer.toString('utf8', 0, bytesRead).split('\n').slice(-20).map(parseObject);
    const since = (seconds: number): typeof entries => entries.filter((one) => Number(one?.ts) >= seconds);
    const now = Date.now() / 1000;
    const recent = since(now - recentSeconds);
    const [entry, another] =
      recent.length > 0 ? recent : since(Math.max(Math.floor(idleSince / 1000), now - maxLateSeconds));
    const { text: prompt, session_id: conversation } = entry ?? {};
    return !another && typeof prompt === 'string' && typeof conversation === 'string'
      ? { prompt, conversation }
      : undefined;
  } finally {
    await file.close();
  }
}
