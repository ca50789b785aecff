import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { usage } from '../base/failure';

/**
 * The text of a user's file or pipe. Windows PowerShell writes UTF-16, and many editors add a byte order
 * mark. Bytes that are not text are an error, since a server would otherwise get them changed.
 */
export function decodeText(bytes: Uint8Array, source: string): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw usage(`${source} is not UTF-8 or UTF-16. Save it as UTF-8.`);
  }
}
