import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';
import { isWindows } from './platform';

/**
 * The values of PATHEXT to try on Windows: first the endings of programs, and then no ending, for a full name
 * such as agent.ps1. The system's own PATHEXT is not used, because it would also match NAME.js.
 */
const windowsEndings = ['.exe;.com;.cmd;.bat', ';'];

/**
 * Where a shell with this PATH would find `program`, but never in the working directory, which may be
 * anyone's project. Given a bare name, `which` looks there first on Windows, so it is given full paths.
 */
export function findProgram(program: string, path = process.env.PATH ?? ''): string | undefined {
  const folders = path.split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const candidates = isAbsolute(program)
    ? [program]
    : folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, program));
  for (const candidate of candidates) {
    for (const pathExt of isWindows ? windowsEndings : [undefined]) {
      const found = which.sync(candidate, { nothrow: true, pathExt });
      if (found) return found;
    }
  }
  return undefined;
}
