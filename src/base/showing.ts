// The files, images and diffs that an agent can ask to show. Tools make these requests, and an agent's record
// keeps those that wait for the user.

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
 * Compares a file with another file, or with a git revision of itself. With `many`, the path is a folder: its
 * files are compared with `commit`, or without one the diff shows the agent's changes that `journal` has
 * recorded.
 */
export type Diff = { path: string; line?: number } & (
  { file: string } | { revision: string; many?: { journal: string; commit?: string } }
);

export type Showing = { file: FileView } | { image: Image } | { diff: Diff };

/**
 * The diff, if it is of several files. These need care, because VS Code cannot open one without moving the
 * keyboard focus.
 */
export function multiFileDiffOf(showing: Showing): Extract<Diff, { revision: string }> | undefined {
  return 'diff' in showing && 'revision' in showing.diff && showing.diff.many ? showing.diff : undefined;
}

export function pathOf(showing: Showing): string {
  if ('file' in showing) return showing.file.path;
  if ('image' in showing) return showing.image.path;
  return showing.diff.path;
}
