import type { Circumstances } from '../../install/environment';
import type { Home } from '../../install/home';
import { isDeclared } from '../settings/declarations';
import { setting, systemName } from '../settings/reader';

/** The current environment and settings, which decide how agents are connected. */
export function circumstancesOf(home: Home): Circumstances {
  return {
    home,
    env: { ...process.env, ...setting(`terminal.integrated.env.${systemName()}`) },
    isOn: (key) => isDeclared(key) && setting(key) === true,
  };
}
