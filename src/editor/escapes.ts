/** For a tab, a picker or the status bar, where `$(name)` would become an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/(?<!\\)\$\(/g, () => '\\$(');
}

/** For a notification, where `[text](command:…)` would become a link. A word joiner does not show. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u2060(');
}
