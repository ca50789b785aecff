import { editorTools, type EditorServices } from './editor/tools';
import type { TmuxServices } from './tmux/define';
import { tmuxTools } from './tmux/tools';
import type { Tool } from './tool';

export type WindowServices = EditorServices & TmuxServices;

/** Every tool that a window can offer. Listings, pickers, help and docs all derive from this. */
export const catalog: Tool<WindowServices>[] = [...editorTools, ...tmuxTools];
