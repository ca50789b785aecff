import { isDeepStrictEqual } from 'node:util';
import { type Clock, systemClock } from '../../base/clock';

/** An editor group. A tab is identified by a key for its content, since the editor replaces its tab objects. */
export interface Group {
  column: number;
  isActive: boolean;
  /** A terminal is in front. */
  isTerminal: boolean;
  tabs: string[];
  front?: string;
}

/** A tab that was opened for an agent. */
export interface AgentTab {
  key: string;
  column: number;
  owner: string;
  /** A newer tab of the same owner and kind replaces it. */
  kind: 'file' | 'image';
  shownAt: number;
  /** When the user last clicked, typed or scrolled in the tab. Termspan never closes a tab that they have touched. */
  touchedAt?: number;
}

/**
 * For this long after touching a tab, the user is assumed to be reading it. For this long after a tab opens, they
 * are assumed to want to read it.
 */
export const readingMs = 120_000;
/** A value for `touchedAt` that lets a tab be covered, but not closed. */
export const longAgo = 0;
/** More columns would be too narrow to read. Groups that show a terminal do not count. */
const maxColumns = 4;
/** The limit while no agent's tab is in front, so that agents get one column even beside a grid of the user's own. */
const maxWithFirstColumn = 6;
/** `ViewColumn` in the editor's API ends at nine. */
const lastColumn = 9;

/** Decides where an agent's file, diff or image goes, so that it covers nothing of the user's. */
export class Places {
  constructor(
    private groups: Group[],
    public shown: AgentTab[] = [],
    private readonly clock: Pick<Clock, 'now'> = systemClock,
  ) {
    this.shown = shown.filter(({ key, column }) => this.at(column)?.tabs.includes(key));
  }

  /** Takes the groups as they are now. If it is unclear which tab is an agent's, that tab is left to the user. */
  update(groups: Group[]): void {
    const before = this.groups;
    const wasInFront = this.frontOf(before.find(({ isActive }) => isActive));
    this.groups = groups;
    this.shown = this.shown.filter((tab) => {
      const column = follow(tab, before, groups);
      if (column !== undefined) tab.column = column;
      return column !== undefined;
    });
    const active = groups.find(({ isActive }) => isActive);
    if (active && this.frontOf(active) !== wasInFront) this.touched(active.column);
  }

  touched(column: number): void {
    const tab = this.frontOf(this.at(column));
    if (tab) tab.touchedAt = this.clock.now();
  }

  /**
   * The column for the owner's next tab, or undefined if there is no room. The editor does not say whether the
   * keyboard is in the active group or in the panel, so the active group is used only while it is empty.
   */
  columnFor(owner: string, isRunning: (owner: string) => boolean): number | undefined {
    const { groups } = this;
    const isPast = (time: number | undefined): boolean =>
      time === undefined || this.clock.now() - time >= readingMs;
    const unread = groups
      .flatMap((group) => (group.isActive ? [] : (this.frontOf(group) ?? [])))
      .filter(({ touchedAt }) => isPast(touchedAt))
      .sort((a, b) => a.shownAt - b.shownAt);
    const old = unread.filter(({ shownAt }) => isPast(shownAt));
    const limit = groups.some((group) => this.frontOf(group)) ? maxColumns : maxWithFirstColumn;
    const hasRoom =
      groups.filter(({ isTerminal }) => !isTerminal).length < limit && groups.length < lastColumn;
    const place =
      unread.findLast((tab) => tab.owner === owner) ??
      groups.find(({ front }) => front === undefined) ??
      old.find((tab) => !isRunning(tab.owner)) ??
      (hasRoom ? { column: groups.length + 1 } : old[0]);
    return place?.column;
  }

  /**
   * The owner's image panel, if it is in front and the user has not touched it. Showing another picture in it moves
   * neither a tab nor the focus, so the panel may even be in the active group.
   */
  idlePanel(owner: string): AgentTab | undefined {
    return this.groups
      .flatMap((group) => this.frontOf(group) ?? [])
      .find((tab) => tab.owner === owner && tab.kind === 'image' && tab.touchedAt === undefined);
  }

  /** The column for something that the user has asked to see, which may cover anything but a terminal. */
  columnForUser(): number {
    const open = this.groups.filter(({ isTerminal }) => !isTerminal);
    return (
      (open.find(({ isActive }) => isActive) ?? open[0])?.column ??
      Math.min(this.groups.length + 1, lastColumn)
    );
  }

  /** The owner's tab of this kind that a new one would replace. */
  replaceable(owner: string, kind: AgentTab['kind']): AgentTab[] {
    return this.shown.filter((tab) => {
      const group = this.at(tab.column);
      const isActiveEditor = group?.isActive && group.front === tab.key;
      return tab.owner === owner && tab.kind === kind && tab.touchedAt === undefined && !isActiveEditor;
    });
  }

  /**
   * Records the tab now in front in `column` as the owner's, and returns the tabs that it replaces, to be closed.
   * `earlier` lists the column's tabs before the opening.
   */
  opened(owner: string, kind: AgentTab['kind'], column: number, earlier: string[]): AgentTab[] {
    const key = this.at(column)?.front;
    if (key === undefined) return [];
    const known = this.frontOf(this.at(column));
    // If the user already had this tab open there, it counts as touched, so that only they close it.
    const isUsers = !known && earlier.includes(key);
    const touchedAt = isUsers ? longAgo : known?.touchedAt;
    this.shown = this.shown.filter((tab) => tab !== known);
    const replaced = this.replaceable(owner, kind);
    this.shown.push({ key, column, owner, kind, shownAt: this.clock.now(), touchedAt });
    return replaced;
  }

  at(column: number): Group | undefined {
    return this.groups.find((group) => group.column === column);
  }

  private frontOf(group: Group | undefined): AgentTab | undefined {
    return this.shown.find(({ key, column }) => column === group?.column && key === group.front);
  }
}

/** The column that a tab has now. Columns shift when a group before them comes or goes. */
function follow({ key, column }: AgentTab, before: Group[], now: Group[]): number | undefined {
  const holders = (groups: Group[]): number[] =>
    groups.flatMap((group) => (group.tabs.includes(key) ? group.column : []));
  const upToIt = (groups: Group[]): string[][] => groups.slice(0, column).map(({ tabs }) => tabs);
  if (before.length === now.length || isDeepStrictEqual(upToIt(before), upToIt(now)))
    return holders(now).includes(column) ? column : undefined;
  return holders(before).length === 1 && holders(now).length === 1 ? holders(now)[0] : undefined;
}
