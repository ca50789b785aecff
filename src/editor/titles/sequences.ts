import * as vscode from 'vscode';
import type { TitleWriter } from '../../system/title-writer';
import type { SequenceSupport } from '../../terminals/titles/tab-title';
import { templateWithSequence, titleTemplateKey } from '../../terminals/titles/template';
import { levelsOf, onDidChangeSettings, saveSetting, setting } from '../settings/reader';

const offeredKey = 'offeredSequence.v1';
/** Holds the editor's version and the kind of support, while titles are known not to appear with those. */
const failedKey = 'sequencesFailed.v1';

/** What the editor's settings say about title sequences, and whether they were seen to work. */
export class Sequences implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscription = onDidChangeSettings('terminal', () => this.changed.fire());
  /** A title has appeared since this window opened. */
  hasEchoed = false;
  /** False where titles cannot be written at all, and until `load` has found out. */
  canWrite = false;

  constructor(
    readonly writer: TitleWriter,
    private readonly memory: vscode.Memento,
  ) {}

  async load(): Promise<void> {
    this.canWrite = await this.writer.isAvailable();
  }

  get template(): string {
    return setting(titleTemplateKey);
  }

  support(): SequenceSupport {
    if (this.template.includes('${sequence}')) return 'always';
    return setting('terminal.integrated.tabs.allowAgentCliTitle') ? 'forAgents' : 'never';
  }

  /** An agent's own titles are turned off only while this holds. */
  reachTabs(): boolean {
    return this.canWrite && this.support() !== 'never' && this.memory.get(failedKey) !== this.setup;
  }

  echoed(): void {
    this.hasEchoed = true;
    this.rememberFailure(undefined);
  }

  /** A title did not appear on a tab that has its ordinary name, so that no pin can be the cause. */
  ignored(): void {
    if (!this.hasEchoed) this.rememberFailure(this.setup);
  }

  /** The user's own template with sequences added. Nothing if the workspace sets one, which would win. */
  get fixedTemplate(): string | undefined {
    const { preset, user, workspace } = levelsOf(titleTemplateKey);
    if (!this.canWrite || this.support() === 'always' || workspace !== undefined) return undefined;
    return templateWithSequence([user, preset].find((value) => typeof value === 'string') ?? '${process}');
  }

  async enable(): Promise<void> {
    const template = this.fixedTemplate;
    if (template) return saveSetting(titleTemplateKey, template);
    if (this.canWrite && this.support() !== 'always')
      void vscode.window.showWarningMessage(
        `This workspace sets ${titleTemplateKey}. Add \${sequence} to it there.`,
      );
  }

  /** Set Up has made the same offer. */
  markOffered(): Thenable<void> {
    return this.memory.update(offeredKey, true);
  }

  async offerOnce(): Promise<void> {
    if (this.reachTabs() || !this.fixedTemplate || this.memory.get(offeredKey)) return;
    await this.markOffered();
    const answer = await vscode.window.showInformationMessage(
      'Let agents retitle tabs in the background? This adds ${sequence} to your setting ' +
        'terminal.integrated.tabs.title. Without it, a tab takes its title when you next visit it.',
      'Change Setting',
      'No Thanks',
    );
    if (answer === 'Change Setting') await this.enable();
  }

  dispose(): void {
    vscode.Disposable.from(this.subscription, this.changed).dispose();
  }

  private get setup(): string {
    return `${vscode.version} ${this.support()}`;
  }

  private rememberFailure(setup: string | undefined): void {
    if (this.memory.get(failedKey) === setup) return;
    void this.memory.update(failedKey, setup);
    this.changed.fire();
  }
}
