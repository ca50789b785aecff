import type { JsonObject } from '../../base/json';
import { type PluginHost, pluginIn } from './opencode';

// OpenCode calls every export of a plugin, so this file has only one.
export default (host: PluginHost): Promise<JsonObject> => pluginIn(__dirname, host);
