import type { Caller, PlacedCaller } from './caller';

export type Level = 'info' | 'warning' | 'error';

export interface FileView {
  path: string;
  line?: number;
  column?: number;
  endLine?: number;
  focus: boolean;
}

export const imageBytes = 50 * 1024 * 1024;

export interface Image {
  mediaType: string;
  path: string;
  caption?: string;
}

/** What tools ask of the editor. */
export interface Editor {
  folders(): string[];
  setTitle(caller: PlacedCaller, title: string): Promise<{ title: string; state: 'shown' | 'pending' }>;
  /** Returns the line that it went to, for a text file. */
  openFile(caller: Caller, view: FileView): Promise<{ line?: number }>;
  revealFolder(path: string): Promise<void>;
  showImage(caller: Caller, image: Image): Promise<void>;
  /** False if the user has chosen not to be shown it. */
  notify(caller: Caller, message: string, level: Level): boolean;
}
