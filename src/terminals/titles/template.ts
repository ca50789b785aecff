/** The editor's setting for what a terminal's tab says. */
export const titleTemplateKey = 'terminal.integrated.tabs.title';

/** The user's template with title sequences added. With no sequence to show, a tab falls back to its process. */
export function templateWithSequence(template: string): string {
  return template === '${process}' ? '${sequence}' : `\${sequence}\${separator}${template}`;
}
