// A fake window in a process of its own, which a test can stop. Its one terminal is the test's process.
import { systemProcesses } from '../../src/system/processes/system';
import { fakeWindow } from './fake-window';

void fakeWindow(process.argv[2]).then(async (window) => {
  Object.assign(window.terminal, await systemProcesses().get(process.ppid));
  process.on('disconnect', () => process.exit());
  process.on('message', () => process.send({ titles: window.titles, controls: window.controls.length }));
  process.send('ready');
});
