import { allSuites, isUnit, runsOnWindows, suitesNamed } from './suites';
import { testCommand } from './test-run';

testCommand(async (run, names) => {
  const runsHere = (suite: string): boolean => process.platform !== 'win32' || runsOnWindows(suite);
  const suites = names.length > 0 ? suitesNamed(names) : allSuites().filter(isUnit).filter(runsHere);
  const others = suites.filter((suite) => !isUnit(suite));
  if (others.length === suites.length)
    throw new Error(`These need more than the source. Run: npm test -- ${others.join(' ')}`);
  if (others.length > 0) console.log(`Left to "npm test": ${others.join(', ')}`);
  await run.suites(suites.filter(isUnit), { env: { TERMSPAN_NO_BUILD: '1' } });
});
