// What differs between releases of tmux. A server goes on running when its program is upgraded, so these
// are matched against the server's #{version}, never against "tmux -V".

/**
 * How paste-buffer is made to pass text on unchanged. Since tmux 3.7 it spells out control characters,
 * such as "^E" for Ctrl-E, unless it gets -S. Earlier releases refuse that flag.
 */
export const pasteStyles = ['plain', 'withS'] as const;
export type PasteStyle = (typeof pasteStyles)[number];

/**
 * The releases whose paste style is known. These patterns also go into tmux formats, so they must hold no
 * comma or brace.
 */
export const knownReleases: Record<PasteStyle, RegExp> = {
  plain: /^3\.([2-5]a?|6[ab]?)$/,
  withS: /^3\.7[a-c]?$/,
};

/** A pane's title as it was set. Since tmux 3.7, each backslash in one is stored twice. */
export function titleAsSet(stored: string, version: string): string {
  return knownReleases.plain.test(version) ? stored : stored.replaceAll('\\\\', '\\');
}
