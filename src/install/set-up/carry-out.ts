// Carries out the steps of Set Up and records them, and takes recorded steps back.
import { isDeepStrictEqual } from 'node:util';
import { isRegistered } from '../../agents/own-commands';
import { builtInAgent } from '../../agents/registry';
import { messageOf } from '../../base/errors';
import type { Home } from '../home';
import { type Applied, apply, undo, type UserSettings } from './changes';
import type { Step } from './plan';
import { type DoneStep, setUpRecord } from './record';

export interface Outcome {
  /** The labels of the steps that succeeded. */
  done: string[];
  /** The steps that were not taken back, since the user has changed what they made. */
  kept: string[];
  problems: string[];
}

/** Carries out the steps that the user has ticked. One that fails does not stop those that do not need it. */
export async function carryOut(steps: Step[], home: Home, settings: UserSettings): Promise<Outcome> {
  const outcome: Outcome = { done: [], kept: [], problems: [] };
  const succeeded = new Set<string>();
  for (const { id, label, changes, needs } of steps) {
    if (needs?.some((other) => !succeeded.has(other))) {
      outcome.problems.push(`"${label}" was left out, since it needs a line above it that was not done.`);
      continue;
    }
    try {
      await applyAndRecord(label, changes, home, settings);
      succeeded.add(id);
      outcome.done.push(label);
    } catch (error) {
      outcome.problems.push(`"${label}" failed. ${messageOf(error)}`);
    }
  }
  return outcome;
}

/** A step happens whole or not at all, and only if it can be recorded. */
async function applyAndRecord(
  label: string,
  changes: Step['changes'],
  home: Home,
  settings: UserSettings,
): Promise<void> {
  const applied: Applied[] = [];
  const editor = changes.some(({ kind }) => kind === 'setting') ? settings.editor : undefined;
  try {
    await setUpRecord(home).update(async (record) => {
      for (const change of changes) applied.push(await apply(change, settings));
      return { offered: true, done: [...record.done, { label, editor, changes: applied }] };
    });
  } catch (error) {
    for (const change of applied.reverse()) await undo(change, settings);
    throw error;
  }
}

/** Takes steps back, the latest first. One that fails stays recorded, so that it can be tried again. */
export async function takeBack(steps: DoneStep[], home: Home, settings?: UserSettings): Promise<Outcome> {
  const outcome: Outcome = { done: [], kept: [], problems: [] };
  for (const step of steps.toReversed()) {
    let isFullyUndone = true;
    try {
      await setUpRecord(home).update(async (record) => {
        for (const change of step.changes.toReversed())
          if (!(await isAlreadyDisconnected(change, home)) && (await undo(change, settings)) === 'kept')
            isFullyUndone = false;
        return { ...record, done: record.done.filter((other) => !isDeepStrictEqual(other, step)) };
      });
      if (isFullyUndone) outcome.done.push(step.label);
      else outcome.kept.push(step.label);
    } catch (error) {
      outcome.problems.push(`"${step.label}" could not be undone. ${messageOf(error)}`);
    }
  }
  return outcome;
}

/** An agent's command for disconnecting fails if the user has disconnected it already. */
async function isAlreadyDisconnected(change: Applied, home: Home): Promise<boolean> {
  if (change.kind !== 'command') return false;
  const agent = builtInAgent(change.agent);
  return agent !== undefined && !(await isRegistered(agent, home.account));
}
