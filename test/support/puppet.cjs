// Stands where an agent would: starts "termspan mcp" with only HOME and a PATH that has no node, and
// hands its stdio to a test's MCP client. Given a second argument, it writes a title of its own every so many ms.
const { spawn } = require('node:child_process');
const { connect } = require('node:net');
const { join } = require('node:path');

const [path, noisy] = process.argv.slice(2);
const { HOME } = process.env;
const shim = spawn('termspan', ['mcp'], {
  env: { HOME, PATH: join(HOME, '.termspan', 'bin') },
  stdio: ['pipe', 'pipe', 'inherit'],
});
const socket = connect(path).on('error', () => process.exit(1));
socket.pipe(shim.stdin);
shim.stdout.pipe(socket);
shim.on('close', () => process.exit());
if (noisy) setInterval(() => process.stdout.write(`\x1b]0;noise ${Date.now()}\x07`), Number(noisy));
