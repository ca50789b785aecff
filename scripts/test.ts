import { suitesNamed } from './suites';
import { prepareFor, testAll } from './test-all';
import { testCommand } from './test-run';

testCommand(async (run, names) => {
  if (names.length === 0) return testAll(run);
  const suites = suitesNamed(names);
  await prepareFor(suites);
  await run.suites(suites);
});
