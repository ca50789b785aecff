// What an agent asks to show. Tools make these, and an agent's record keeps those that wait for the user.

export interface FileView {
  path: string;
  line?: number;
  column?: number;
  endLine?: number;
  focus: boolean;
}

export interface Image {
  mediaType: string;
  path: string;
  caption?: string;
}

/**
 * A file against another file, or against a git revision of itself. With `many`, the path is a folder, and its files
 * are shown against that commit or else as that journal's agent has changed them.
 */
export type Diff = { path: string; line?: number } & (
  { file: string } | { revision: string; many?: { journal: string; commit?: string } }
);

export type Showing = { file: FileView } | { image: Image } | { diff: Diff };

/** The editor has no way to open a multi-file diff that leaves the keyboard where it is. */
export function multiFileDiffOf(showing: Showing): Extract<Diff, { revision: string }> | undefined {
  return 'diff' in showing && 'revision' in showing.diff && showing.diff.many ? showing.diff : undefined;
}

export function pathOf(showing: Showing): string {
  return ('file' in showing ? showing.file : 'image' in showing ? showing.image : showing.diff).path;
}
