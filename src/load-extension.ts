import { join } from 'node:path';
import type * as Extension from './extension';
import { loadBundle } from './system/code-cache';

// The editor loads this file. Compiling extension.js would be about half of the activation's time, so the first
// start saves the compiled code beside it. The editor removes that with the extension's folder.

/** By then the code that runs at start-up has been compiled. */
const saveAfterMs = 1_000;

const loaded = loadBundle(join(__dirname, 'extension.js'), join(__dirname, 'extension.cache'));

// The folder may be read-only, as on NixOS. Each start then compiles the source.
if (!loaded.usedCache) setTimeout(() => void loaded.saveCache().catch(() => undefined), saveAfterMs);

export const { activate, deactivate } = loaded.exports as typeof Extension;
