import { builtInAgents } from '../agents/registry';
import { messageOf } from '../base/errors';
import type { Tracked } from '../terminals/terminals';
import type { Caller } from '../tools/ports/caller';
import type { Finding } from '../wire/findings';
import { circumstancesOf } from './install/circumstances';
import { setting } from './settings/reader';
import type { Workbench } from './workbench';

/** The part of `termspan doctor` that only the window can see. */
export async function examineWindow(caller: Caller, workbench: Workbench): Promise<Finding[]> {
  const { status, terminals } = workbench;
  const tracked = terminals.get(caller.terminal);
  const findings: Finding[] = status.problems.map((text) => ({ level: 'fail', link: 'Extension', text }));
  if (tracked) {
    findings.push({ level: 'ok', link: 'Terminal', text: `${tracked.id}, "${tracked.terminal.name}"` });
    findings.push(await examineTitles(tracked, workbench));
  }
  findings.push(await examineSetUp(workbench));
  for (const { title, connect } of builtInAgents) {
    const key = connect?.environment?.setting;
    if (key && !circumstancesOf(workbench.home).isOn(key))
      findings.push({ level: 'note', link: title, text: `${key} is off.` });
  }
  const skipped = setting('terminal.integrated.commandsToSkipShell');
  const missing = ['goToNextWaiting', 'goBack', 'answerAgent', 'sendToAgent']
    .map((id) => `termspan.${id}`)
    .filter((id) => !skipped.includes(id));
  if (missing.length > 0) {
    const text = `they do not work in a terminal. Add ${new Intl.ListFormat('en-GB').format(missing)} to terminal.integrated.commandsToSkipShell.`;
    findings.push({ level: 'note', link: 'Key bindings', text });
  }
  return findings;
}

async function examineTitles(tracked: Tracked, { titles, sequences }: Workbench): Promise<Finding> {
  const note = (text: string): Finding => ({ level: 'note', link: 'Titles', text });
  const onVisit = 'so a background tab takes its title only when you visit it';
  const outcome = await titles.probe(tracked);
  if (outcome === 'shown') return { level: 'ok', link: 'Titles', text: 'a test title appeared on this tab' };
  if (!sequences.canWrite)
    return note(`Termspan's native module did not load, ${onVisit}. Reinstall Termspan.`);
  if (outcome === 'notWritten')
    return note(
      `a test title could not be written, ${onVisit}. On Windows, security software may block Termspan's helper.`,
    );
  if (outcome === 'named' && sequences.support() !== 'never')
    return note('a test title did not appear, since this tab has a fixed name. Try a new terminal.');
  const fix =
    sequences.support() === 'always'
      ? 'Check that the terminal is not paused, and try a new one.'
      : 'Run "Termspan: Show Titles on Background Tabs".';
  return note(`a test title did not appear, ${onVisit}. ${fix}`);
}

async function examineSetUp(workbench: Workbench): Promise<Finding> {
  const link = 'Set Up';
  try {
    const { steps, problems } = await (await import('./install/set-up')).plan(workbench);
    const left = steps.map(({ label }) => label).join('; ');
    const text = [left && `"Termspan: Set Up" would still do this: ${left}.`, ...problems].join(' ').trim();
    return text ? { level: 'note', link, text } : { level: 'ok', link, text: 'nothing is left to do' };
  } catch (error) {
    return { level: 'note', link, text: messageOf(error) };
  }
}
