import { realpath } from 'node:fs/promises';
import { extname } from 'node:path';
import * as vscode from 'vscode';
import type { Loaded } from './files';
import { isProjectFile } from './project-files';

const memoryKey = 'unquotedFiles.v1';

/** On macOS and Windows one file has many spellings, and a language server may report any of them. */
const spelling = ({ fsPath }: vscode.Uri): string => fsPath.normalize().toLowerCase();

/**
 * An agent can have any file opened, and can then ask what the editor knows of it. This keeps track of what
 * the user did and what an agent did, so that those two steps do not add up to reading the file.
 */
export class Disclosure implements vscode.Disposable {
  /** The last selection that the user made in each document. The editor restores it, with no event, when they return to the tab. */
  private readonly usersSelections = new WeakMap<vscode.TextDocument, vscode.Selection>();
  private readonly agentsSelections = new WeakMap<vscode.TextDocument, vscode.Selection>();
  /** The editors whose selection the user made. It remains theirs when a change to the text moves it. */
  private usersEditors = new WeakSet<vscode.TextEditor>();
  private selecting = 0;
  /** The files whose diagnostics are given without their messages. */
  private readonly unquoted: Set<string>;
  private readonly subscription = vscode.window.onDidChangeTextEditorSelection((change) =>
    this.selected(change),
  );

  constructor(
    private readonly memory: vscode.Memento,
    private readonly folders: () => string[],
  ) {
    this.unquoted = new Set(memory.get<string[]>(memoryKey));
  }

  isUsersSelection({ document, selection }: vscode.TextEditor): boolean {
    return selection.isEmpty || (this.usersSelections.get(document)?.isEqual(selection) ?? false);
  }

  mayQuote(uri: vscode.Uri): boolean {
    return !this.unquoted.has(spelling(uri));
  }

  /**
   * Withholds the diagnostic messages of a file that an agent opens, unless it is a project file or is loaded
   * already. Diagnostics quote their file, and through a link called x.ts the TypeScript server would quote any
   * file at all.
   */
  async willLoad(path: string): Promise<void> {
    const real = await realpath(path);
    if (extname(real) === extname(path) && (await isProjectFile(real, this.folders()))) return;
    const loaded = vscode.workspace.textDocuments.map(({ uri }) => uri.toString());
    for (const uri of [path, real].map((name) => vscode.Uri.file(name)))
      if (!loaded.includes(uri.toString())) this.unquoted.add(spelling(uri));
    await this.memory.update(memoryKey, [...this.unquoted].slice(-1_000));
  }

  /**
   * Runs `open`, and attributes the selection that it makes to the agent. The editor reports that selection just as
   * it reports one that a command of the user's has made.
   */
  async whileSelecting(selection: Loaded['selection'], open: () => Promise<void>): Promise<void> {
    if (!selection) return open();
    this.agentsSelections.set(selection.document, selection.range);
    this.selecting++;
    try {
      await open();
    } finally {
      this.selecting--;
      this.usersEditors = new WeakSet();
    }
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private selected({
    textEditor,
    kind,
    selections: [selection],
  }: vscode.TextEditorSelectionChangeEvent): void {
    const { Keyboard, Mouse, Command } = vscode.TextEditorSelectionChangeKind;
    const { document } = textEditor;
    if (!selection) return;
    const isByHand = kind === Keyboard || kind === Mouse;
    const mayBeAgents = this.selecting > 0 || this.agentsSelections.get(document)?.isEqual(selection);
    if (!isByHand && (mayBeAgents || (kind !== Command && !this.usersEditors.has(textEditor)))) {
      this.usersEditors.delete(textEditor);
      return;
    }
    this.usersEditors.add(textEditor);
    this.usersSelections.set(document, selection);
    if (isByHand && this.unquoted.delete(spelling(document.uri)))
      void this.memory.update(memoryKey, [...this.unquoted]);
  }
}
