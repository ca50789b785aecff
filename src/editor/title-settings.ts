import * as vscode from 'vscode';
import type { Sequences, TitleSettings } from '../terminals/titles/sequences';
import { templateWithSequence, titleTemplateKey } from '../terminals/titles/template';
import { inform, warn } from './notices';
import { levelsOf, saveSetting, setting } from './settings/reader';

const offeredKey = 'offeredSequence.v1';
const failedKey = 'sequencesFailed.v1';

export function titleSettings(memory: vscode.Memento): TitleSettings {
  return {
    editorVersion: vscode.version,
    template: () => setting(titleTemplateKey),
    allowsAgentTitles: () => setting('terminal.integrated.tabs.allowAgentCliTitle'),
    failedWith: () => memory.get(failedKey),
    setFailedWith: (setup) => {
      void memory.update(failedKey, setup);
    },
  };
}

/** The offer to add ${sequence} to the user's template for tabs. */
export class TemplateOffer {
  constructor(
    private readonly sequences: Sequences,
    private readonly memory: vscode.Memento,
  ) {}

  /**
   * The user's template with ${sequence} added. Undefined if that is not needed, or if the workspace sets a
   * template, which would override the user's.
   */
  get template(): string | undefined {
    const { preset, user, workspace } = levelsOf(titleTemplateKey);
    if (!this.isNeeded || workspace !== undefined) return undefined;
    return templateWithSequence([user, preset].find((value) => typeof value === 'string') ?? '${process}');
  }

  async accept(): Promise<void> {
    const { template } = this;
    if (template) {
      await saveSetting(titleTemplateKey, template);
      inform(`Background tabs now show titles. Your setting ${titleTemplateKey} is now "${template}".`);
    } else if (this.isNeeded) {
      warn(`This workspace sets ${titleTemplateKey}. Add \${sequence} to it there.`);
    } else if (this.sequences.canWrite) {
      inform(
        `Nothing was changed: your setting ${titleTemplateKey} already shows titles on background tabs.`,
      );
    } else {
      warn('Termspan cannot write titles here, so no setting would help. "Termspan: Run Doctor" says why.');
    }
  }

  /** Records that the offer has been made, here or by Set Up, so that it is not made again. */
  markMade(): Thenable<void> {
    return this.memory.update(offeredKey, true);
  }

  async makeOnce(): Promise<void> {
    if (this.sequences.reachTabs() || !this.template || this.memory.get(offeredKey)) return;
    await this.markMade();
    const answer = await vscode.window.showInformationMessage(
      'Let agents retitle tabs in the background? This adds ${sequence} to your setting ' +
        'terminal.integrated.tabs.title. Without it, a tab takes its title when you next visit it.',
      'Change Setting',
      'No Thanks',
    );
    if (answer === 'Change Setting') await this.accept();
  }

  private get isNeeded(): boolean {
    return this.sequences.canWrite && this.sequences.support() !== 'always';
  }
}
