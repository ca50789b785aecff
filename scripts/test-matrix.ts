import { oldestServer } from './editor/find';
import { allSuites, runsOnWindows, suitesNamed } from './suites';
import { testAll, testInEditor } from './test-all';
import { testCommand, type TestRun } from './test-run';
import { WineCheckout } from './wine';

/** Each takes the suites that were named, or else all. */
const parts: Record<string, (run: TestRun, suites: string[]) => Promise<void>> = {
  current: testAll,
  async oldest(run, suites) {
    process.env.TERMSPAN_EDITOR = `code-server@${oldestServer}`;
    await testInEditor(run, suites);
  },
  async wine(run, suites) {
    const checkout = await WineCheckout.prepare();
    try {
      await run.tally((file) => checkout.mocha(suites.filter(runsOnWindows), run.mochaFlags, file));
    } finally {
      checkout.close();
    }
  },
};

testCommand(async (run, [wanted, ...names]) => {
  if (wanted && !(wanted in parts)) throw new Error(`The parts are ${Object.keys(parts).join(', ')}.`);
  for (const [name, part] of Object.entries(parts)) {
    if (wanted && wanted !== name) continue;
    console.log(`\n== ${name} ==`);
    await part(run, names.length > 0 ? suitesNamed(names) : allSuites());
  }
});
