/** Escapes text for a picker or the status bar, where VS Code would turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/(?<!\\)\$\(/g, () => '\\$(');
}

/**
 * Escapes text for a notification, where VS Code would turn `[text](command:…)` into a link. An invisible word
 * joiner (U+2060) breaks the syntax.
 */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u2060(');
}

/** Where Markdown would begin a link, an image or a link's definition. */
const linkSigns = /\](?=[(:])|:(?=\/\/)|www(?=\.)|@(?=[\w-]+\.\w)|<(?=[^\s<>]*[:@])/gi;

/** Escapes a terminal's name. VS Code draws icons in the tab, and renders the tab's hover as Markdown. */
export function tabText(text: string): string {
  return withoutIcons(text).replace(linkSigns, '$&\u2060');
}
