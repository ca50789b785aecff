import { AlertCommand } from '../../roster/alert-command';
import type { Alert, Audience } from '../../roster/alerts';
import type { Inbox } from '../../roster/inbox';
import type { Roster } from '../../roster/roster';
import { setting } from '../settings/reader';
import type { Status } from '../status';
import type { Attention } from './attention';

interface Parts {
  roster: Roster;
  inbox: Inbox;
  attention: Attention;
  status: Status;
  toast: (alert: Alert) => void;
}

/** Tells `Alerts` where the user is and which alerts they want, and delivers the alerts. */
export function audienceOf({ roster, inbox, attention, status, toast }: Parts): Audience {
  const command = new AlertCommand({
    command: () => setting('termspan.alertCommand'),
    report: (problem) => status.report('alertCommand', problem),
  });
  const isPresent = (): boolean => {
    const { isFocused, isActive } = inbox.attended();
    return isFocused && isActive;
  };
  return {
    isPresent,
    isWatching: (record) => attention.isWatched(record),
    wants: (event) => setting('termspan.alerts').includes(event),
    labelOf: ({ key, title, name }) => inbox.card(key)?.label ?? title ?? name,
    // Only one window shows an alert: the one where the user is, or this one if that window does not answer.
    show(alert) {
      inbox.actIn(inbox.attended().pid, { type: 'alert', alert }).catch(() => toast(alert));
    },
    relay(alert) {
      void command.run(alert, {
        record: roster.get(alert.key),
        window: inbox.own().name,
        isAway: !isPresent(),
      });
    },
  };
}
