import type { DesiredTitle } from './tab-title';

/** What a tab's title needs to know of an agent or a script in that terminal. */
export interface Occupant {
  name: string;
  /** The id of an agent that Termspan has recognised or started. */
  kind?: string;
  /** Termspan knows how this agent writes titles of its own. */
  isKnown?: boolean;
  /** A script has no process of its own. */
  agent?: unknown;
  title?: string;
  titledBy?: 'prompt' | 'agent' | 'user';
  titledAt: number;
  state: string;
  /** When it called the user, if they have not come yet. */
  calledAt?: number;
}

const bell = '🔔';
/** Of several agents in one tab, the first mark here wins. */
const marks = [bell, '◐', '✓'];

function markOf({ state, calledAt }: Occupant): string | undefined {
  if (state === 'needs_you' || calledAt !== undefined) return bell;
  if (state === 'working') return '◐';
  return state === 'done' ? '✓' : undefined;
}

/**
 * Whose title a tab shows, and with which mark. One that needs the user comes first, and otherwise the latest
 * title. `shell` names the tab when a script with no title has called the user.
 */
export function chooseTitle<T extends Occupant>(
  occupants: T[],
  shell: string,
): (Omit<DesiredTitle, 'isCurrent'> & { owner: T }) | undefined {
  const present = occupants.filter((one) => one.state !== 'exited' && (one.title ?? one.kind ?? markOf(one)));
  const calling = present.filter((one) => markOf(one) === bell);
  const recency = (one: T): number => (one.title ? one.titledAt : -1);
  const [owner] = (calling.length > 0 ? calling : present).toSorted((a, b) => recency(b) - recency(a));
  if (!owner) return undefined;
  return {
    owner,
    text: owner.title ?? (owner.agent || owner.kind ? owner.name : shell),
    mark: marks.find((mark) => present.some((one) => markOf(one) === mark)),
    pinWhen: pinRuleOf(owner),
  };
}

/** Only a title that somebody chose is worth a pin. Known agents and shells pause between their own titles. */
function pinRuleOf({ title, titledBy, isKnown, agent }: Occupant): DesiredTitle['pinWhen'] {
  if (!title || titledBy === 'prompt') return 'never';
  return agent && !isKnown ? 'noEchoOrOverwritten' : 'noEcho';
}
