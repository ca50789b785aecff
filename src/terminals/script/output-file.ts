import { truncate } from 'node:fs/promises';
import { withFile } from '../../system/files';

const maxReadBytes = 1024 * 1024;
const maxFileBytes = 16 * maxReadBytes;

/** Follows a file that a program appends a terminal's output to. */
export class OutputFile {
  /** Some of the output came faster than it was read, and was passed over. */
  hasSkipped = false;
  private position = 0;
  private readonly decoder = new TextDecoder('utf-8', { ignoreBOM: true });

  constructor(private readonly path: string) {}

  /** What has been added since the last call. */
  async read(): Promise<string> {
    const reading = withFile(this.path, async (file, size) => {
      // The first piece holds the begin mark, so it is never passed over.
      const from = this.position === 0 && !this.hasSkipped ? 0 : Math.max(this.position, size - maxReadBytes);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(Math.min(size - from, maxReadBytes)), {
        position: from,
      });
      this.hasSkipped ||= from > this.position;
      this.position = from + bytesRead;
      return this.decoder.decode(buffer.subarray(0, bytesRead), { stream: true });
    });
    return reading.catch(() => '');
  }

  /** Keeps a flood from filling the disk. What was added since the last read is lost, which may be an end mark. */
  async limit(): Promise<void> {
    if (this.position < maxFileBytes) return;
    await truncate(this.path).catch(() => undefined);
    this.position = 0;
    this.hasSkipped = true;
  }
}
