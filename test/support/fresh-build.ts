/** Mocha runs this first, however it is started, so that no suite runs the command as it was before an edit. */
export async function mochaGlobalSetup() {
  if (!process.env.TERMSPAN_NO_BUILD) await (await import('../../scripts/build')).ensureBuilt();
}
