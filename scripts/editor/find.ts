import { basename, join } from 'node:path';
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { findProgram } from '../../src/wire/spawning';
import { cache } from '../places';
import { fromCondaForge } from '../programs';

export interface EditorProgram {
  kind: 'desktop' | 'server';
  /** The command-line program, which both installs extensions and opens windows. */
  path: string;
}

export const newestServer = '4.114.0';

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
}

/** The first editor to be had. TERMSPAN_EDITOR is a program, or code-server@VERSION for conda-forge's. */
export async function findEditor(): Promise<EditorProgram> {
  const named = process.env.TERMSPAN_EDITOR;
  if (named) {
    const release = /^code-server@(.+)$/.exec(named)?.[1];
    const path = release ? fromCondaForge('code-server', release) : findProgram(named);
    if (!path)
      throw new Error(`TERMSPAN_EDITOR names ${named}, which was not found. Give the editor's full path.`);
    return programAt(path);
  }
  const path =
    (hasDisplay() ? findProgram('code') : undefined) ??
    findProgram('code-server') ??
    (hasDisplay() ? await download() : undefined) ??
    fromCondaForge('code-server', newestServer);
  if (!path)
    throw new Error('No editor was found. Install VS Code, or run: npm install --global code-server');
  return programAt(path);
}

function programAt(path: string): EditorProgram {
  return { kind: basename(path).includes('code-server') ? 'server' : 'desktop', path };
}

async function download(): Promise<string | undefined> {
  try {
    return resolveCliPathFromVSCodeExecutablePath(
      await downloadAndUnzipVSCode({ cachePath: join(cache, 'vscode') }),
    );
  } catch {
    return undefined;
  }
}
