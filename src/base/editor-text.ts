/** For a picker or the status bar, where `$(name)` would become an icon. */
export function withoutIcons(text: string): string {
  return text.replace(/(?<!\\)\$\(/g, () => '\\$(');
}

/** For a notification, where `[text](command:…)` would become a link. A word joiner does not show. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u2060(');
}

/** Where Markdown would begin a link, an image or a link's definition. */
const linkSigns = /\](?=[(:])|:(?=\/\/)|www(?=\.)|@(?=[\w-]+\.\w)|<(?=[^\s<>]*[:@])/gi;

/** For a terminal's name, which its tab shows with icons, and the tab's hover as Markdown. */
export function tabText(text: string): string {
  return withoutIcons(text).replace(linkSigns, '$&\u2060');
}
