import { isCovered, isIn, needsEditor } from './suites';

/**
 * The suites that take minutes, the longest first, so that none is left to run alone at the end. Each line is one
 * process, whose suites share an editor. A line must not mix suites that count towards coverage with others.
 */
const longGroups = [
  ['e2e/shells', 'e2e/terminals', 'e2e/messages'],
  ['e2e/agent-titles', 'e2e/agents-view', 'e2e/alerts', 'e2e/real-agents', 'e2e/states'],
  ['e2e/scenes'],
  ['e2e/review', 'e2e/inbox'],
  ['terminals/real-shells'],
  ['e2e/worktrees', 'e2e/restore'],
  ['client'],
  ['e2e/set-up', 'e2e/settings', 'e2e/update', 'e2e/demo'],
  ['review', 'git'],
];

/** Divides the suites into groups that can run at the same time, in the order in which to start them. */
export function groupsOf(suites: string[]): string[][] {
  const long = longGroups.map((names) => suites.filter((suite) => isIn(suite, names)));
  const rest = suites.filter((suite) => !isIn(suite, longGroups.flat()));
  const inEditor = rest.filter(needsEditor);
  const covered = rest.filter(isCovered);
  const others = rest.filter((suite) => !needsEditor(suite) && !isCovered(suite));
  return [inEditor, others, ...long, covered].filter((group) => group.length > 0);
}
