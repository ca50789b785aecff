// Collects what Send to Agent attaches to a message, which depends on where the command was run from.
import * as vscode from 'vscode';
import { isObject } from '../../base/json';
import type { Roster } from '../../roster/roster';
import { read } from '../../terminals/recording/reading';
import type { Recorder } from '../../terminals/recording/recorder';
import type { Terminals, Tracked } from '../../terminals/terminals';
import { severities } from '../../tools/ports/editor';
import type { Attachment } from '../../tools/window/attachments';

export interface GatherParts {
  terminals: Terminals;
  recorder: Recorder;
  roster: Roster;
}

const maxOutputLines = 300;
const maxItems = 20;

/**
 * `from` and `more` are the command's arguments. The key binding passes "terminal" when a terminal has the
 * keyboard. A terminal's menu passes that terminal or nothing, which `sendTerminalToAgent` turns into "terminal".
 * The Explorer passes a file and its whole selection, a text editor its file, and a quick fix a file and its
 * problems.
 */
export async function gather(parts: GatherParts, from: unknown, more: unknown): Promise<Attachment[]> {
  const terminal = vscode.window.terminals.find((one) => one === from);
  if (terminal ?? from === 'terminal')
    return lastCommand(parts, parts.terminals.of(terminal) ?? parts.terminals.active());
  if (from instanceof vscode.Uri && isObject(more) && Array.isArray(more.problems))
    return more.problems.slice(0, maxItems).map((problem: vscode.Diagnostic) => problemIn(from, problem));
  if (Array.isArray(more))
    return more
      .filter((uri) => uri instanceof vscode.Uri)
      .map(({ fsPath }) => ({ is: 'file', path: fsPath }));
  const editor = vscode.window.activeTextEditor;
  if (editor && (!(from instanceof vscode.Uri) || from.toString() === editor.document.uri.toString()))
    return selectionsIn(editor);
  return from instanceof vscode.Uri ? [{ is: 'file', path: from.fsPath }] : [];
}

/** VS Code 1.139 lets no extension add to the menu of the Problems view, but that menu lists quick fixes. */
export function offerAsQuickFix(hasReceiver: () => boolean): vscode.Disposable {
  const kind = vscode.CodeActionKind.QuickFix;
  const provider: vscode.CodeActionProvider = {
    provideCodeActions({ uri }, _range, { diagnostics }) {
      const problems = diagnostics.filter(({ severity }) => severity !== vscode.DiagnosticSeverity.Hint);
      if (problems.length === 0 || !hasReceiver()) return [];
      const title = 'Send to Agent';
      const command = { command: 'termspan.sendToAgent', title, arguments: [uri, { problems }] };
      return [Object.assign(new vscode.CodeAction(title, kind), { command })];
    },
  };
  return vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, provider, {
    providedCodeActionKinds: [kind],
  });
}

/** Attaches each selection. An empty one stands for the cursor's line and the problems on it. */
function selectionsIn({ document, selections }: vscode.TextEditor): Attachment[] {
  const { uri, isDirty: isUnsaved } = document;
  return selections.slice(0, maxItems).flatMap((selection): Attachment[] => {
    const { start, end, isEmpty } = selection;
    // A selection of whole lines ends at the start of the next.
    const lastLine = end.character === 0 && !isEmpty ? end.line : end.line + 1;
    const problems = vscode.languages
      .getDiagnostics(uri)
      .filter(({ range }) => isEmpty && range.start.line === start.line);
    return [
      {
        is: 'file',
        path: uri.fsPath,
        lines: [start.line + 1, lastLine],
        text: document.getText(selection),
        isUnsaved,
      },
      ...problems.slice(0, maxItems).map((problem) => problemIn(uri, problem)),
    ];
  });
}

function problemIn(
  { fsPath }: vscode.Uri,
  { range: { start }, severity, message, source }: vscode.Diagnostic,
): Attachment {
  return {
    is: 'problem',
    path: fsPath,
    line: start.line + 1,
    column: start.character + 1,
    severity: severities[severity],
    message: source ? `${message} (${source})` : message,
  };
}

/**
 * Attaches the terminal's last command. An agent's own terminal gives no attachment, so only the user's words are
 * sent.
 */
async function lastCommand(
  { recorder, roster }: GatherParts,
  tracked: Tracked | undefined,
): Promise<Attachment[]> {
  if (!tracked || roster.in(tracked.id).some(({ kind, phase }) => kind && phase !== 'exited')) return [];
  const { commands, note } = await read(tracked, recorder, maxOutputLines);
  const last = commands.findLast(({ command }) => command);
  if (!last)
    throw new Error(`No command has been recorded in this terminal, so there is none to send. ${note ?? ''}`);
  const cwd = tracked.terminal.shellIntegration?.cwd?.fsPath;
  const isMissed = !last.output && !last.running && tracked.terminal === vscode.window.activeTerminal;
  const output = isMissed ? await copiedOutput() : last.output;
  return [{ is: 'command', command: last.command, exitCode: last.exit_code, output, cwd }];
}

/**
 * In VS Code 1.139, the output of a command that ends at once often never reaches an extension. The editor has that
 * output, but gives it only to the clipboard. Only text can be put back on the clipboard, so the user is asked
 * first if it may hold anything else.
 */
async function copiedOutput(): Promise<string> {
  const { clipboard } = vscode.env;
  const before = await clipboard.readText();
  if (!before) {
    const yes = {
      label: 'Use the Clipboard',
      description: 'An image or a file that you have copied is replaced',
    };
    const title = "The editor gives this command's output only through the clipboard";
    if ((await vscode.window.showQuickPick([yes, { label: 'Send No Output' }], { title })) !== yes) return '';
  }
  await vscode.commands.executeCommand('workbench.action.terminal.copyLastCommandOutput');
  const copied = await clipboard.readText();
  if (copied === before) return '';
  await clipboard.writeText(before);
  return copied;
}
