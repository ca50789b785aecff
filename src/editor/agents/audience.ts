import type { Audience } from '../../roster/alerts';
import type { Roster } from '../../roster/roster';
import { setting } from '../settings/reader';
import type { Toasts } from '../toasts';
import type { Visits } from './visits';

export function audienceOf(roster: Roster, visits: Visits, toasts: Toasts): Audience {
  return {
    isWatching: (record) => visits.isWatched(record),
    wants: (event) => setting('termspan.alerts').includes(event),
    show(alert) {
      const goThere = (): void => {
        const record = roster.get(alert.leadsTo);
        if (record) void visits.goTo(record);
      };
      toasts.post({ ...alert, show: alert.leadsTo === undefined ? undefined : goThere });
    },
  };
}
