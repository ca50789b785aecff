// Runs on Node for Windows. A caller in cmd.exe greets the real service, which must trace it to that shell.
import { spawn } from 'node:child_process';
import { dist, runCommand } from '../scripts/places';
import { windowsProgram } from '../src/system/platform';
import { systemProcesses } from '../src/system/processes/system';
import { listWindows } from '../src/wire/endpoints';
import { dial } from '../src/wire/handshake';
import { fakeWindow } from '../test/support/fake-window';
import { cleanUp, scratchFolder } from '../test/support/scratch';
import { race } from './measure';

async function caller(folder) {
  const [endpoint] = listWindows(folder);
  const { trace } = await race(50, {
    async trace() {
      const { claim, socket } = await dial(endpoint, { purpose: 'control' }, 5_000);
      socket.destroy();
      if (claim?.distance !== 1) throw new Error('The caller was not traced to its shell.');
    },
  });
  console.log(trace);
}

async function service() {
  const folder = scratchFolder();
  const processes = systemProcesses(dist);
  const window = await fakeWindow(folder);
  const shell = spawn(windowsProgram('cmd'), ['/d', '/q', '/k']);
  Object.assign(window.terminal, await processes.get(shell.pid));
  const { snapshot } = await race(50, { snapshot: () => processes.children(shell.pid) });
  shell.stdin.end(`"${process.execPath}" "${__filename}" "${folder}"\r\nexit\r\n`);
  const printed = String(Buffer.concat(await shell.stdout.toArray()));
  const trace = Number(/(\d+\.\d+)\s*(\S*>)?\s*$/.exec(printed)?.[1]);
  await cleanUp();
  if (!trace) throw new Error(`The caller printed no figure: ${printed}`);
  console.log(JSON.stringify({ trace, snapshot }));
}

runCommand(() => (process.argv[2] ? caller(process.argv[2]) : service()));
