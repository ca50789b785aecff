import { Emitter } from '../../base/events';
import type { TitleWriter } from '../../system/tty';
import type { SequenceSupport } from './tab-title';

/** What the editor's settings say about tab titles, and what is remembered of it from one start to the next. */
export interface TitleSettings {
  editorVersion: string;
  template(): string;
  /** Whether the editor shows the sequences of a terminal that it takes for an agent's. */
  allowsAgentTitles(): boolean;
  /** The editor's version and the kind of support with which titles were seen not to appear. */
  failedWith(): unknown;
  setFailedWith(setup: string | undefined): void;
}

/**
 * Keeps track of whether title sequences reach tabs in this editor, from its settings and from what has been
 * seen.
 */
export class Sequences {
  private readonly changed = new Emitter();
  readonly onDidChange = this.changed.event;
  /** A title has appeared since this window opened. */
  hasEchoed = false;
  /** False where titles cannot be written at all, and until `load` has found out. */
  canWrite = false;

  constructor(
    readonly writer: TitleWriter,
    private readonly settings: TitleSettings,
  ) {}

  async load(): Promise<void> {
    this.canWrite = await this.writer.isAvailable();
  }

  settingsChanged(): void {
    this.changed.fire();
  }

  support(): SequenceSupport {
    if (this.settings.template().includes('${sequence}')) return 'always';
    return this.settings.allowsAgentTitles() ? 'forAgents' : 'never';
  }

  /** Whether the user's template for tab titles puts other text around the sequence. */
  areWrapped(): boolean {
    return this.support() === 'always' && this.settings.template().trim() !== '${sequence}';
  }

  /** Whether our titles can be expected to appear. An agent's own titles are turned off only while this is true. */
  reachTabs(): boolean {
    return this.canWrite && this.support() !== 'never' && this.settings.failedWith() !== this.setup;
  }

  echoed(): void {
    this.hasEchoed = true;
    this.rememberFailure(undefined);
  }

  /** Records that a title did not appear on a tab that has its ordinary name, where no pin can be the cause. */
  ignored(): void {
    if (!this.hasEchoed) this.rememberFailure(this.setup);
  }

  private get setup(): string {
    return `${this.settings.editorVersion} ${this.support()}`;
  }

  private rememberFailure(setup: string | undefined): void {
    if (this.settings.failedWith() === setup) return;
    this.settings.setFailedWith(setup);
    this.changed.fire();
  }
}
