import { askUser, notifyUser, setSessionTitle } from './attention';
import { getDiagnostics, getEditorContext } from './context';
import { openInEditor } from './open-file';
import { annotateDiff, getReview, showDiff } from './review';
import { showImage } from './show-image';
import {
  closeTerminal,
  listTerminals,
  readTerminal,
  runInTerminal,
  sendToTerminal,
  startAgent,
  waitForTerminal,
} from './terminal-tools';

export type { EditorServices } from './define';

export const editorTools = [
  setSessionTitle,
  notifyUser,
  askUser,
  openInEditor,
  showImage,
  showDiff,
  getReview,
  annotateDiff,
  getEditorContext,
  getDiagnostics,
  listTerminals,
  readTerminal,
  runInTerminal,
  waitForTerminal,
  sendToTerminal,
  closeTerminal,
  startAgent,
];
