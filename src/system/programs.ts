import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';

/** PATHEXT also lists scripts such as .js, which Windows would open in another program. */
const windowsEndings = '.exe;.com;.cmd;.bat';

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
    const found = which.sync(candidate, { nothrow: true, pathExt: windowsEndings });
    if (found) return found;
  }
  return undefined;
}
