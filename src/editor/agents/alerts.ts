import * as vscode from 'vscode';
import type { Caller } from '../../tools/ports/caller';
import type { Level } from '../../tools/ports/editor';
import type { Roster } from '../roster/roster';
import type { Row } from '../roster/row';
import { setting } from '../settings/reader';
import type { Toasts } from '../toasts';
import type { Visits } from './visits';

/** An agent that calls the user and then stops has had one event, not two. */
const sameEventMs = 15_000;

/** Decides what the user is told. */
export class Alerts {
  private readonly lastCall = new WeakMap<Row, number>();

  constructor(
    private readonly roster: Roster,
    private readonly visits: Visits,
    private readonly toasts: Toasts,
  ) {}

  /** False if the user has chosen not to be shown it. */
  async called(caller: Caller, message: string, level: Level): Promise<boolean> {
    const row = await this.roster.enter(caller);
    if (row) {
      const here = !row.pane && this.visits.isActive(row) && vscode.window.state.focused;
      this.roster.update(row, {
        message,
        ...(!here && { unread: true, calledAt: row.calledAt ?? Date.now() }),
      });
      this.lastCall.set(row, Date.now());
    }
    if (row?.muted || !wants('message')) return false;
    const heading = this.roster.labelOf(caller) ?? caller.name;
    this.toasts.post({
      key: row?.key ?? caller.id,
      heading,
      message,
      level,
      show: row && (() => void this.visits.goTo(row)),
    });
    return true;
  }

  async stopped(row: Row, state: 'needs_you' | 'done'): Promise<void> {
    if ((await this.visits.isWatched(row)) || row.state !== state) return;
    this.roster.update(row, { unread: true });
    const told = state === 'done' && Date.now() - (this.lastCall.get(row) ?? 0) < sameEventMs;
    if (row.muted || told || !wants(state)) return;
    this.toasts.post({
      key: row.key,
      heading: row.title ?? row.name,
      message: [state === 'done' ? 'Done.' : 'Needs you.', row.message].filter(Boolean).join(' '),
      level: state === 'done' ? 'info' : 'warning',
      show: () => void this.visits.goTo(row),
      isStale: () => row.state !== state,
    });
  }
}

function wants(event: string): boolean {
  return setting('termspan.alerts').includes(event);
}
