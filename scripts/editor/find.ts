import { basename, join } from 'node:path';
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { findProgram } from '../../src/system/programs';
import { runProgram } from '../../src/system/run';
import { cache } from '../places';
import { fromCondaForge } from '../programs';
import { codeServerFromNpm } from './code-server';

export interface EditorProgram {
  kind: 'desktop' | 'server';
  /** The command-line program, which both installs extensions and opens windows. */
  path: string;
}

/** code-server 4.N is Code 1.N. An installed editor that is older than this is passed over. */
const currentServer = '4.139.1';
/** The oldest that Termspan supports. It stands for the forks of VS Code too. */
export const oldestServer = '4.99.4';

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY);
}

/** Current VS Code, unless TERMSPAN_EDITOR names a program, or code-server@VERSION for conda-forge's. */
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
    (hasDisplay() ? await installedIfCurrent('code') : undefined) ??
    (await installedIfCurrent('code-server')) ??
    (hasDisplay() ? await download() : undefined) ??
    (await codeServerFromNpm(currentServer));
  if (!path)
    throw new Error(
      'No current editor was found. Install VS Code; or, for code-server, use Node 24 or put micromamba on PATH.',
    );
  return programAt(path);
}

async function installedIfCurrent(name: string): Promise<string | undefined> {
  const program = findProgram(name);
  if (!program) return undefined;
  const { stdout } = await runProgram({ program, args: ['--version'], timeoutMs: 30_000 });
  const minorOf = (text: string): number => Number(/^\d+\.(\d+)\./m.exec(text)?.[1]);
  return minorOf(stdout) >= minorOf(currentServer) ? program : undefined;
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
