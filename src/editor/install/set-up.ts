import * as vscode from 'vscode';
import type { Adapter } from '../../agents/adapter';
import { builtInAgents } from '../../agents/registry';
import { withoutIcons } from '../../base/editor-text';
import type { Home } from '../../install/home';
import { carryOut, type Outcome, takeBack } from '../../install/set-up/carry-out';
import type { Change, UserSettings } from '../../install/set-up/changes';
import { describeChanges } from '../../install/set-up/describe';
import { planSetUp, sequenceStep } from '../../install/set-up/plan';
import { setUpRecord } from '../../install/set-up/record';
import { isMacOS } from '../../system/platform';
import { findProgram } from '../../system/programs';
import type { Sequences } from '../../terminals/titles/sequences';
import { titleTemplateKey } from '../../terminals/titles/template';
import type { Titles } from '../../terminals/titles/titles';
import { complain, inform, withProgress } from '../notices';
import { levelsOf, saveSetting } from '../settings/reader';
import { testDesktopNotification } from '../test-notification';
import type { TemplateOffer } from '../title-settings';
import { completeStep } from '../walkthrough';
import { circumstancesOf } from './circumstances';

export interface SetUpParts {
  home: Home;
  sequences: Sequences;
  templateOffer: TemplateOffer;
  titles: Titles;
  agents(): Adapter[];
}

const restart = 'Agents and terminals that are already open need a restart.';

export const userSettings: UserSettings = {
  editor: vscode.env.appName,
  get: (key) => levelsOf(key).user,
  set: saveSetting,
};

function installedAgents(parts: SetUpParts): Adapter[] {
  return parts.agents().filter(({ program }) => findProgram(program));
}

export function plan(parts: SetUpParts): ReturnType<typeof planSetUp> {
  const { home, sequences } = parts;
  const value = parts.templateOffer.template;
  return planSetUp({
    ...circumstancesOf(home),
    agents: installedAgents(parts),
    titles: {
      reachTabs: sequences.reachTabs(),
      fix: value ? { kind: 'setting', key: titleTemplateKey, value } : undefined,
    },
  });
}

/** Offers Set Up in a notification, since a picker that opened by itself would take the user's keystrokes. */
export async function offerOnce(parts: SetUpParts): Promise<void> {
  const { steps } = await plan(parts);
  if (steps.length === 0) return;
  let isFirst = false;
  await setUpRecord(parts.home).update((record) => {
    isFirst = !record.offered;
    return { ...record, offered: true };
  });
  if (!isFirst) return;
  if (steps.some(({ id }) => id === sequenceStep)) await parts.templateOffer.markMade();
  const answer = await vscode.window.showInformationMessage(
    'Set up Termspan, so that your agents title their tabs and can call you? You see each change first.',
    'Set Up…',
    'No Thanks',
  );
  if (answer === 'Set Up…') await vscode.commands.executeCommand('termspan.setUp');
}

export async function setUp(parts: SetUpParts): Promise<void> {
  const { home } = parts;
  // Set Up turns an agent's own titles off for good only once a title of Termspan's has really appeared.
  await parts.titles.verify();
  const { steps, problems } = await plan(parts);
  if (steps.length === 0) {
    if (problems.length > 0) return complain(problems.join(' '));
    const installed = installedAgents(parts);
    const hints = installed.flatMap(({ diagnose }) => diagnose?.hint ?? []);
    if (installed.length > 0) completeStep('setUp');
    void vscode.window.showInformationMessage(
      installed.length > 0
        ? ['There is nothing left to set up.', restart, ...hints].join(' ')
        : `No agent was found on PATH. Install one, and run Set Up again. It knows ${builtInAgents.map(({ title }) => title).join(', ')}.`,
    );
    return;
  }
  const test = {
    label: 'Send a test notification',
    detail: 'macOS drops notifications in silence until you have allowed them once.',
    picked: true,
    step: undefined,
  };
  const picked = await pickMany(
    [...steps.map((step) => itemFor(step, home)), ...(isMacOS && !vscode.env.remoteName ? [test] : [])],
    'Set Up Termspan',
    'OK makes the ticked changes. You can undo them later.',
  );
  if (!picked) return;
  const chosen = steps.filter((step) => picked.some((item) => item.step === step));
  const outcome = await withProgress('Setting up Termspan', () => carryOut(chosen, home, userSettings));
  outcome.problems.push(...problems);
  if (outcome.done.length > 0 && outcome.problems.length === 0) completeStep('setUp');
  report(outcome, outcome.problems.length > 0 ? 'Termspan is partly set up.' : 'Termspan is set up.');
  if (picked.includes(test)) void testDesktopNotification();
}

export async function undoSetUp({ home }: SetUpParts): Promise<void> {
  const { done } = await setUpRecord(home).read();
  const steps = done.filter(({ editor }) => editor === undefined || editor === userSettings.editor);
  if (steps.length === 0) {
    inform('Set Up has changed nothing that could be undone.');
    return;
  }
  const picked = await pickMany(
    steps.map((step) => itemFor(step, home)),
    'Undo Set Up',
    'OK takes back the ticked changes.',
  );
  if (!picked) return;
  const chosen = steps.filter((step) => picked.some((item) => item.step === step));
  const outcome = await withProgress('Undoing Set Up', () => takeBack(chosen, home, userSettings));
  report(outcome, outcome.problems.length > 0 ? 'Set Up is partly undone.' : 'Set Up is undone.');
}

function itemFor<T extends { label: string; changes: Change[]; remark?: string }>(
  step: T,
  home: Home,
): vscode.QuickPickItem & { step: T } {
  const { where, what } = describeChanges(step.changes, home.user);
  const detail = step.remark ? `${what}. ${step.remark}` : what;
  return {
    label: step.label,
    description: withoutIcons(where),
    detail: withoutIcons(detail),
    picked: true,
    step,
  };
}

function pickMany<T extends vscode.QuickPickItem>(
  items: T[],
  title: string,
  placeHolder: string,
): Thenable<T[] | undefined> {
  return vscode.window.showQuickPick(items, { title, placeHolder, canPickMany: true, ignoreFocusOut: true });
}

function report({ done, kept, problems }: Outcome, summary: string): void {
  const left = kept.length > 0 ? ` You have changed these since, so they stay: ${kept.join('; ')}.` : '';
  if (done.length + kept.length > 0)
    void vscode.window.showInformationMessage(`${summary}${left} ${restart}`);
  if (problems.length > 0) complain(problems.join(' '));
}
