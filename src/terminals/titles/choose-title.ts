import type { ProcessRef } from '../../system/processes/table';
import type { DesiredTitle } from './tab-title';

/** What a tab's title needs to know of an agent or a script that is in that terminal now. */
export interface Occupant {
  name: string;
  /** Termspan has recognised or started this agent, so its name goes on the tab even while it has no title. */
  isAgent: boolean;
  /** The program may keep writing titles of its own without a pause. Built-in agents and shells do not. */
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
 * Chooses whose title a tab shows, and with which mark. An occupant that needs the user comes first, and then
 * the one with the latest title. `usual` names the tab when a script with no title has called the user.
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
    // The mark and the title always come from the same occupant.
    mark: owner.mark,
    pinWhen: pinRuleOf(owner),
  };
}

/** Only a title that somebody chose is worth a pin. */
function pinRuleOf({ title, isChosen, mayContest }: Occupant): DesiredTitle['pinWhen'] {
  if (!title || !isChosen) return 'never';
  return mayContest ? 'noEchoOrOverwritten' : 'noEcho';
}
