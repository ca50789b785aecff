import type { Circumstances } from '../../install/environment';
import type { Home } from '../../install/home';
import { isMacOS, isWindows } from '../../system/platform';
import { isDeclared } from '../settings/declarations';
import { setting } from '../settings/reader';

function systemName(): 'windows' | 'osx' | 'linux' {
  if (isWindows) return 'windows';
  return isMacOS ? 'osx' : 'linux';
}

/** The settings as they are now. */
export function circumstancesOf(home: Home): Circumstances {
  return {
    home,
    env: { ...process.env, ...setting(`terminal.integrated.env.${systemName()}`) },
    isOn: (key) => isDeclared(key) && setting(key) === true,
  };
}
