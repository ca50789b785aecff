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

/** A file against another file, or against a git revision of itself. */
export type Diff = { path: string } & ({ file: string } | { revision: string });

export type Showing = { file: FileView } | { image: Image } | { diff: Diff };

export function pathOf(showing: Showing): string {
  return ('file' in showing ? showing.file : 'image' in showing ? showing.image : showing.diff).path;
}
