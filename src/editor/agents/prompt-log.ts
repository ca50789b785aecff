import type { Signal } from '../../agents/definition';
import { parseObject } from '../../base/json';
import { withFile } from '../../system/files';

const tailBytes = 128 * 1024;
const recentSeconds = 3;
const maxLateSeconds = 30;

/**
 * The prompt that an agent has just logged. If several agents have, it is not known whose is whose. The editor
 * can hold the sign of a turn back for seconds, so with no recent prompt, one since `idleSince` counts.
 */
export async function justLogged(path: string, idleSince = Date.now()): Promise<Signal | undefined> {
  const tail = await withFile(path, async (file, size) => {
    const from = Math.max(0, size - tailBytes);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(tailBytes), 0, tailBytes, from);
    return buffer.toString('utf8', 0, bytesRead);
  }).catch(() => '');
  const entries = tail.split('\n').slice(-20).map(parseObject);
  const since = (seconds: number): typeof entries => entries.filter((one) => Number(one?.ts) >= seconds);
  const now = Date.now() / 1000;
  const recent = since(now - recentSeconds);
  const [entry, another] =
    recent.length > 0 ? recent : since(Math.max(Math.floor(idleSince / 1000), now - maxLateSeconds));
  const { text: prompt, session_id: conversation } = entry ?? {};
  return !another && typeof prompt === 'string' && typeof conversation === 'string'
    ? { prompt, conversation }
    : undefined;
}
