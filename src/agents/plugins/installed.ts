// The window's side of a plugin: installing it, and reading what it publishes.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { asNumber, asObjects } from '../../base/json';
import { type Installation, mcpServer, type NewFile, setUpNotice } from '../adapter';
import type { Report } from '../report';
import { ownStatusFile } from '../status-files';
import type { Subject } from '../subject';

export const pluginName = 'plugin.mjs';

export function pluginFiles(installation: Installation): Record<string, unknown> {
  return { 'server.json': mcpServer(installation) };
}

export function pluginUrl({ folder }: Installation): string {
  return pathToFileURL(join(folder, pluginName)).href;
}

/** A plugin for the agent's own folder that loads ours, and does nothing once Termspan is gone. */
export function pluginLoader(installation: Installation, file: string): NewFile {
  const content = `// ${setUpNotice}
export default async (host) => {
  const plugin = await import(${JSON.stringify(pluginUrl(installation))}).catch(() => undefined);
  return plugin ? plugin.default(host) : {};
};
`;
  return { kind: 'file', file, content, purpose: "loads Termspan's plugin" };
}

export async function publishedReports(subject: Subject): Promise<Report[]> {
  const { status } = (await ownStatusFile(subject, join(subject.folder, 'status'))) ?? {};
  if (status?.version !== 1) return [];
  return asObjects(status.reports).map((facts) => ({
    ...facts,
    source: 'status',
    at: asNumber(facts.at) ?? 0,
  }));
}
