import type { ProcessRef } from '../../system/processes/table';
import type { DesiredTitle } from './tab-title';

/** What a tab's title needs to know of an agent or a script that is in that terminal now. */
export interface Occupant {
  name: string;
  /** Termspan has recognised or started it, so it names its tab even with no title. */
  isAgent: boolean;
  /** It may write titles of its own without pause. Built-in agents and shells do not. */
  mayContest: boolean;
  /** A script has no process of its own. */
  process?: ProcessRef;
  title?: string;
  /** Somebody chose the title. Otherwise it is only the first words of a prompt. */
  isChosen: boolean;
  titledAt: number;
  mark?: string;
  needsUser: boolean;
}

/**
 * Whose title a tab shows, and with which mark. One that needs the user comes first, and otherwise the latest
 * title. `usual` names the tab when a script with no title has called the user.
 */
export function chooseTitle(
  occupants: Occupant[],
  usual: string,
): (Omit<DesiredTitle, 'isCurrent'> & { owner: Occupant }) | undefined {
  const present = occupants.filter((one) => one.title ?? (one.isAgent || one.mark));
  const calling = present.filter((one) => one.needsUser);
  const candidates = calling.length > 0 ? calling : present;
  const recency = (one: Occupant): number => (one.title ? one.titledAt : -1);
  const [owner] = candidates.toSorted((a, b) => recency(b) - recency(a));
  if (!owner) return undefined;
  return {
    owner,
    text: owner.title ?? (owner.process || owner.isAgent ? owner.name : usual),
    // A mark is always that of the agent whose title it stands before.
    mark: owner.mark,
    pinWhen: pinRuleOf(owner),
  };
}

/** Only a title that somebody chose is worth a pin. */
function pinRuleOf({ title, isChosen, mayContest }: Occupant): DesiredTitle['pinWhen'] {
  if (!title || !isChosen) return 'never';
  return mayContest ? 'noEchoOrOverwritten' : 'noEcho';
}
