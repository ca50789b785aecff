import type { JsonObject } from '../../base/json';
import { pluginIn } from './opencode';

// OpenCode calls every export of a plugin, so this file has only one.
export default (): Promise<JsonObject> => pluginIn(__dirname);
