import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { until } from '../../base/until';
import { readBytes } from '../../system/files';
import { quote } from '../../system/shells';
import { typeableLine } from '../../system/typed-line';
import type { Recorder } from '../recording/recorder';
import { type Execution, maxRecordedBytes } from '../recording/recording';
import type { Tracked } from '../terminals';
import type { TerminalActivity } from './activity';

const maxFileBytes = 16 * maxRecordedBytes;

/** The route without shell integration: the shell copies output and status to files. */
export async function followFiles(
  tracked: Tracked,
  execution: Execution,
  line: string,
  { recorder, activity }: { recorder: Recorder; activity: TerminalActivity },
): Promise<void> {
  const { terminal, shell = 'sh' } = tracked;
  const recording = recorder.of(tracked);
  const folder = await mkdtemp(join(tmpdir(), 'termspan-run-'));
  const out = join(folder, 'out');
  const status = join(folder, 'status');
  const file = await open(out, 'w+');
  const to = quote(shell, status);
  const copy = `2>&1 | tee -a ${quote(shell, out)}`;
  terminal.sendText(
    typeableLine(
      shell,
      shell === 'fish'
        ? `begin; ${line}; echo $status >${to}; end ${copy}`
        : `{ (${line}); echo $? >${to}; } ${copy}`,
    ),
  );
  const buffer = Buffer.alloc(maxRecordedBytes);
  const began = Date.now();
  const decoder = new TextDecoder();
  const readStatus = async (): Promise<string> => String((await readBytes(status, 64).catch(() => '')) ?? '');
  let position = 0;
  try {
    const over = async (): Promise<boolean> => {
      const idle =
        terminal.exitStatus ??
        (((await readStatus()) || Date.now() - began > 2_000) && !(await activity.programIn(tracked)));
      const { size } = await file.stat();
      // More than is kept is passed over, and a flood's file is emptied so that it cannot fill the disk.
      const from = Math.max(position, size - buffer.length);
      const { bytesRead } = await file.read(buffer, 0, size - from, from);
      execution.lost += from - position;
      if (bytesRead > 0)
        recording.append(execution, decoder.decode(buffer.subarray(0, bytesRead), { stream: true }));
      position = size > maxFileBytes ? 0 : size;
      if (size > maxFileBytes) await file.truncate();
      return Boolean(idle);
    };
    if (!(await until(over, 2_000, 20))) await until(over, Infinity, 250);
    const code = parseInt(await readStatus());
    activity.ended(terminal);
    recording.end(execution, Number.isNaN(code) ? undefined : code);
  } finally {
    await file.close();
    await rm(folder, { recursive: true, force: true });
  }
}
