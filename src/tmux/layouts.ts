import type { Tmux } from './tmux';

const presets = [
  'even-horizontal',
  'even-vertical',
  'main-horizontal',
  'main-horizontal-mirrored',
  'main-vertical',
  'main-vertical-mirrored',
  'tiled',
];

/** tmux allows no window more columns or rows than this, but does not check a layout for it. */
const maxCells = 10_000;
/** tmux never writes a layout that is longer than this. */
const maxLength = 8_200;

/**
 * Returns the layout to give to select-layout, and throws if it is not valid. Some releases of tmux, 3.7c
 * among them, crash on a layout that they cannot parse, which would end every program on the server.
 */
export function checkLayout(layout: string, version: string): string {
  // The mirrored presets are not offered on tmux 3.4 and earlier.
  const known = presets.filter((name) => !name.endsWith('mirrored') || !/^3\.[0-4]\D*$/.test(version));
  // tmux also accepts the start of a preset's name, if only one preset starts that way.
  const begun = known.filter((name) => name.startsWith(layout) && !name.endsWith('mirrored'));
  const [meant, other] = begun.length > 0 ? begun : known.filter((name) => name.startsWith(layout));
  if (meant && !other) return meant;
  const parts = layout.length <= maxLength ? /^([\da-f]{4}),(.+)$/.exec(layout) : null;
  const [, checksum, cells = ''] = parts ?? [];
  if (checksum === checksumOf(cells)) {
    if (isTiled(cells)) return layout;
    // tmux 3.7 lists floating panes at the end, between "<" and ">", and cannot read that back.
    if (cells.endsWith('>'))
      throw new Error(`tmux cannot restore a layout that has floating panes. Use ${known.join(', ')}.`);
  }
  throw new Error(`This is not a layout. Use ${known.join(', ')}, or a window_layout from list_windows.`);
}

/** tmux 3.7 drops a floating pane from a window that it arranges, and crashes when that pane is next moved. */
export async function assertNoneFloats(tmux: Tmux, window: string, version: string): Promise<void> {
  if (!/^3\.7[a-z]?$/.test(version)) return;
  // tmux reports no floating pane while a pane is zoomed, so the zoom is turned off while the layout is read.
  const { window_zoomed_flag: zoomed } = await tmux.show(window, ['window_zoomed_flag']);
  const toggle = zoomed === '1' ? [['resize-pane', '-Z', '-t', window]] : [];
  const { window_layout } = await tmux.show(window, ['window_layout'], { before: toggle, after: toggle });
  if (window_layout.endsWith('>'))
    throw new Error(
      `tmux ${version} cannot arrange a window that has a floating pane. Close that pane first.`,
    );
}

/** The checksum that tmux puts at the start of a layout. */
export function checksumOf(cells: string): string {
  let sum = 0;
  for (const char of cells) sum = ((sum >> 1) + ((sum & 1) << 15) + char.charCodeAt(0)) & 0xffff;
  return sum.toString(16).padStart(4, '0');
}

/**
 * A cell is WIDTHxHEIGHT,LEFT,TOP and then a pane's number, or two or more cells in {} or []. Each cell is
 * replaced by a "c", from the innermost outwards, until one is left.
 */
function isTiled(cells: string): boolean {
  if (!/^[\dx,{}[\]]+$/.test(cells)) return false;
  let rest = cells.replace(/(\d{1,5})x(\d{1,5}),\d+,\d+(?:,\d+(?=[,}\]]|$))?/g, (_cell, ...size: string[]) =>
    size.slice(0, 2).every((side) => Number(side) >= 1 && Number(side) <= maxCells) ? 'c' : 'wrong',
  );
  const split = /c(?:\{c(?:,c)+\}|\[c(?:,c)+\])(?=[,}\]]|$)/g;
  while (rest.search(split) !== -1) rest = rest.replace(split, 'c');
  return rest === 'c';
}
