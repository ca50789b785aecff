// What Set Up has changed, kept in ~/.termspan/set-up.json so that it can be undone.
import { join } from 'node:path';
import { isObject } from '../../base/json';
import { JsonFile } from '../../system/json-file';
import type { Home } from '../home';
import type { Applied } from './changes';

/** One line of Set Up that has been carried out, with what is needed to take it back. */
export interface DoneStep {
  label: string;
  /** The editor whose setting the step changed. Editors share this file, but not their settings. */
  editor?: string;
  changes: Applied[];
}

export interface SetUpRecord {
  offered: boolean;
  done: DoneStep[];
}

const isDoneStep = (value: unknown): value is DoneStep =>
  isObject(value) &&
  typeof value.label === 'string' &&
  Array.isArray(value.changes) &&
  value.changes.every(isObject);

export function setUpRecord({ root }: Pick<Home, 'root'>): JsonFile<SetUpRecord> {
  return new JsonFile<SetUpRecord>(join(root, 'set-up.json'), {
    version: 1,
    empty: { offered: false, done: [] },
    parse: ({ offered, done }) =>
      Array.isArray(done) && done.every(isDoneStep) ? { offered: offered === true, done } : undefined,
  });
}
