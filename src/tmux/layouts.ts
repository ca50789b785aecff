const presets = [
  'even-horizontal',
  'even-vertical',
  'main-horizontal',
  'main-horizontal-mirrored',
  'main-vertical',
  'main-vertical-mirrored',
  'tiled',
];

/** Some releases of tmux crash on a layout that they cannot parse, so only a sound one is passed on. */
export function checkLayout(layout: string, version: string): string {
  const known = presets.filter((name) => !name.endsWith('mirrored') || !/^3\.[0-4]\D*$/.test(version));
  if (known.includes(layout)) return layout;
  const [, checksum, cells = ''] = /^([\da-f]{4}),(\d+x\d+,[\dx,{}[\]]+)$/.exec(layout) ?? [];
  const sum = [...cells].reduce(
    (so, char) => ((so >> 1) + ((so & 1) << 15) + char.charCodeAt(0)) & 0xffff,
    0,
  );
  if (checksum !== undefined && parseInt(checksum, 16) === sum) return layout;
  throw new Error(`This is not a layout. Use ${known.join(', ')}, or a window_layout from list_windows.`);
}
