import type { Tool } from '../tool';
import { callReadToolsBatch } from './batch';
import * as buffers from './buffers';
import * as capture from './capture';
import type { TmuxServices } from './define';
import { displayMessage } from './display-message';
import { killPane, killServer, killSession, killWindow } from './kill';
import * as options from './options';
import * as panes from './panes';
import { runCommand } from './run-command';
import { searchPanes } from './search';
import * as servers from './servers';
import * as sessions from './sessions';
import { pasteText, sendKeys, sendKeysBatch } from './typing';
import * as waits from './waits';
import * as windows from './windows';

export const tmuxTools: Tool<TmuxServices>[] = [
  // Every export of these modules must be a tool.
  ...[servers, sessions, windows, panes, capture, waits, options, buffers].flatMap((area) =>
    Object.values<Tool<TmuxServices>>(area),
  ),
  displayMessage,
  searchPanes,
  runCommand,
  sendKeys,
  sendKeysBatch,
  pasteText,
  callReadToolsBatch,
  killPane,
  killWindow,
  killSession,
  killServer,
];
