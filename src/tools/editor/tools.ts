import { notifyUser, setSessionTitle } from './attention';
import { openInEditor } from './open-file';
import { showImage } from './show-image';

export type { EditorServices } from './define';

export const editorTools = [setSessionTitle, notifyUser, openInEditor, showImage];
