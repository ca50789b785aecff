import type { Circumstances } from '../../install/environment';
import type { Home } from '../../install/home';
import { systemName } from '../../system/platform';
import { isDeclared } from '../settings/declarations';
import { setting } from '../settings/reader';

/** The settings as they are now. */
export function circumstancesOf(home: Home): Circumstances {
  return {
    home,
    env: { ...process.env, ...setting(`terminal.integrated.env.${systemName()}`) },
    isOn: (key) => isDeclared(key) && setting(key) === true,
  };
}
