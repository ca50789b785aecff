import type { Home } from '../install/home';
import { exists } from '../system/files';
import type { HostTerminal } from '../terminals/host';
import type { Recorder } from '../terminals/recording/recorder';
import { launch } from '../terminals/running/launches';
import type { Opener } from '../terminals/running/opener';
import { pausePrompt } from '../wire/findings';
import { attendant } from './agents/attendant';
import { complain } from './notices';
import type { Status } from './status';

/** The command Run Doctor. The checks start from a terminal, so it opens one, which closes once the user has read it. */
export class DoctorCommand {
  private last?: HostTerminal;

  constructor(private readonly parts: { home: Home; status: Status; opener: Opener; recorder: Recorder }) {}

  async run(): Promise<void> {
    const { home, status, opener, recorder } = this.parts;
    if (!(await exists(home.script))) {
      complain(status.problems.join(' ') || `${home.script} is missing. Reload the window to put it back.`);
      return;
    }
    this.last?.dispose();
    const preview = 'termspan doctor';
    const request = {
      work: { words: [home.script, 'doctor', '--pause'], honoursAliases: false },
      display: { preview },
      signal: new AbortController().signal,
      attendant,
    };
    const started = await opener.inNewTerminal({}, request, (terminal) => terminal.show());
    const { terminal } = started.tracked;
    this.last = terminal;
    const launched = await launch(started, preview, recorder);
    await launched.ended;
    await launched.letGo();
    if (this.last === terminal) this.last = undefined;
    // If the doctor did not get as far as its prompt, the terminal stays and shows why. Where the editor passes no
    // output on, only the exit code tells.
    const { exit } = launched;
    if (exit?.code === 0 || exit?.message.includes(pausePrompt)) terminal.dispose();
  }
}
