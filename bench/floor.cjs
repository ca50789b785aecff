// The floor: a bare spawn of tmux from a small Node process. It answers each line with the time taken.
const { spawn } = require('node:child_process');
const { createInterface } = require('node:readline');

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, params } = JSON.parse(line);
  const began = performance.now();
  const child = spawn('tmux', params.args, { stdio: ['ignore', 'pipe', 'pipe'] });
  child.stdout.resume();
  child.on('close', (status) =>
    console.log(JSON.stringify({ id, ms: status === 0 ? performance.now() - began : NaN })),
  );
});
