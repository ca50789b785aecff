import { withoutEscapes } from '../../base/text';
import { sizeOfTty } from '../../system/tty-state';
import { asPrinted } from '../recording/as-printed';
import type { Recorder } from '../recording/recorder';
import type { Tracked } from '../terminals';
import type { Started } from './opener';

const keptChars = 16_384;
const messageChars = 2_000;

/** A program that has been started in a terminal, and whose first moments are being watched. */
export interface Launched {
  tracked: Tracked;
  note?: string;
  /** Set once the program has ended, with the end of its output. */
  exit?: { code?: number; message: string };
  /** Resolves once the program has ended, or has been let go of. */
  ended: Promise<void>;
  /** Removes the launch's files. The program is from then on like any that the user has typed. */
  letGo(): Promise<void>;
}

/** Releases a script that is waiting to launch a program. `beforeGo` is called just before the program starts. */
export async function launch(
  { run, tracked, shellPid, direct }: Started,
  line: string,
  recorder: Recorder,
  beforeGo: () => void = () => undefined,
): Promise<Launched> {
  const recording = recorder.of(tracked);
  const execution = recording.begin(recorder.on ? line : '', false);
  let printed: string | undefined = '';
  recording.bracketed = false;
  run.onOutput = (text) => {
    if (recorder.on) recording.append(execution, text);
    if (printed !== undefined) printed = (printed + text).slice(-keptChars);
  };
  const launched: Launched = {
    tracked,
    note: direct?.note,
    ended: Promise.resolve(),
    async letGo() {
      printed = undefined;
      run.onStreamEnd = (exitCode) => recording.end(execution, exitCode);
      if (!run.isStreaming) recording.end(execution, launched.exit?.code);
      await run.discard();
    },
  };
  await run.release(beforeGo);
  launched.ended = run.follow(tracked, shellPid).then(async (ending) => {
    if (ending === 'left') return;
    const output = printed ?? '';
    const { lines } = await asPrinted(Buffer.from(output), () => sizeOfTty(tracked.tty));
    // What a program has written on the alternate screen is gone from the normal one.
    const message = lines.join('\n').trim() || withoutEscapes(output).trim();
    recording.end(execution, ending.exitCode);
    launched.exit = { code: ending.exitCode, message: message.slice(-messageChars) };
  });
  return launched;
}
