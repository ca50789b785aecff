import { join } from 'node:path';
import * as vscode from 'vscode';
import { contextOutput } from '../../agents/hooks';
import { messageOf } from '../../base/errors';
import { asString } from '../../base/json';
import { findTop, worktreeHome } from '../../git/layout';
import type { CardChanges } from '../../roster/card';
import type { HookEvent } from '../../roster/missed-hooks';
import { exists } from '../../system/files';
import type { Review } from '../../tools/ports/review';
import { limits } from '../../wire/limits';
import { workspaceFolders } from '../inspection';
import { complain } from '../notices';
import { serveReadOnly } from '../showing/read-only';
import { checkpointScheme } from '../showing/revisions';
import type { CommandHandlers } from '../wiring';
import type { BuiltReview } from './build';
import type { ReviewNeeds } from './parts';

const commandIds = [
  'showChanges',
  'switchChanges',
  'undoTurn',
  'redoTurn',
  'undoFile',
  'redoFile',
  'sendComments',
  'addComment',
  'editComment',
  'saveComment',
  'cancelCommentEdit',
  'deleteComment',
  'resolveComments',
  'reopenComments',
  'newAgentInWorktree',
  'finishWorktree',
];
/** The part of a hook's time limit that is left for it to receive the answer and print it. */
const answerMs = 500;
/** How long a closing window waits for a checkpoint. A turn that misses this is closed after the next start. */
const closingMs = 1_500;

/**
 * The entry point to checkpoints, comments and worktrees. It loads their code with the first agent, not at
 * activation.
 */
export class ReviewGateway {
  private loading?: Promise<BuiltReview>;
  private built?: BuiltReview;

  readonly commands: CommandHandlers = Object.fromEntries(
    commandIds.map((id) => [
      id,
      (...args: never[]) =>
        this.load()
          .then(({ commands }) => commands[id]?.(...args))
          .catch(complain),
    ]),
  );

  readonly tools: Review = {
    read: async (...args) => (await this.load()).tools.read(...args),
    annotate: async (...args) => (await this.load()).tools.annotate(...args),
    changesIn: async (...args) => (await this.load()).tools.changesIn(...args),
  };

  /**
   * `needs` is a function because it includes the inbox and the starter, which are built later and need this
   * gateway.
   */
  constructor(private readonly needs: () => ReviewNeeds) {}

  /** Starts to follow agents and the user's saves. Call it once everything in `needs` exists. */
  listen(): void {
    const { own, roster, inbox, log } = this.needs();
    const { workspace } = vscode;
    const read = async (uri: vscode.Uri): Promise<Uint8Array> => (await this.load()).read(uri);
    const saved = (uris: readonly vscode.Uri[]): void => {
      const paths = uris.filter(({ scheme }) => scheme === 'file').map(({ fsPath }) => fsPath);
      if (
        paths.length === 0 ||
        !inbox.cards().some(({ changes, phase }) => changes?.journal && phase !== 'exited')
      )
        return;
      this.load()
        .then((built) => built.saved(paths))
        .catch((error: unknown) => log.warn(`A save was not noted: ${messageOf(error)}`));
    };
    const subscriptions = [
      serveReadOnly(checkpointScheme, { read, size: async (uri) => (await read(uri)).length }),
      roster.onDidChange(() => {
        if (!this.loading && roster.all().some(({ kind }) => kind)) void this.load();
      }),
      workspace.onDidSaveTextDocument(({ uri }) => saved([uri])),
      workspace.onDidSaveNotebookDocument(({ uri }) => saved([uri])),
      workspace.onDidCreateFiles(({ files }) => saved(files)),
      workspace.onDidDeleteFiles(({ files }) => saved(files)),
      workspace.onDidRenameFiles(({ files }) =>
        saved(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri])),
      ),
    ];
    for (const subscription of subscriptions) own(subscription);
  }

  load(): Promise<BuiltReview> {
    this.loading ??= import('./build').then(({ buildReview }) => {
      this.built = buildReview(this.needs());
      return this.built;
    });
    return this.loading;
  }

  /** Loads the review code if there may be worktrees to list, or old checkpoints to remove. It never rejects. */
  async loadIfNeeded(): Promise<void> {
    const homeOf = async (folder: string): Promise<string | undefined> => {
      const top = await findTop(folder).catch(() => undefined);
      return top && (await worktreeHome(top)).folder;
    };
    const places = [
      join(this.needs().root, 'checkpoints'),
      ...(await Promise.all(workspaceFolders().map(homeOf))),
    ];
    const areThere = await Promise.all(places.map(async (place) => place && exists(place)));
    if (areThere.some(Boolean)) await this.load().catch(complain);
  }

  changesOf(key: string): CardChanges | undefined {
    return this.built?.follower.summaryOf(key);
  }

  /** An agent waits for its prompt hook before it begins a turn. This answers the hook once the checkpoint is taken. */
  async hold(key: string, { at, input }: HookEvent): Promise<{ output?: object }> {
    const hook = { at, until: at + limits.promptHookMs - answerMs, prompt: asString(input.prompt) };
    const news = await (await this.load()).follower.hold(key, hook);
    return news ? { output: contextOutput(input, news) } : {};
  }

  async finishWriting(): Promise<void> {
    if (this.built) await Promise.race([this.built.follower.settled(), this.needs().clock.sleep(closingMs)]);
  }
}
