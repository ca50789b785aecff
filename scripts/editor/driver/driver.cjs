const { connect } = require('node:net');
const { createInterface } = require('node:readline');
const vscode = require('vscode');

// Connects out to whoever started the editor, and runs the functions that come back.
exports.activate = () => {
  const socket = connect(process.env.TERMSPAN_DRIVER);
  const send = (value) => socket.write(`${JSON.stringify(value)}\n`);
  const kept = { require };
  socket.on('error', () => undefined);
  send({ pid: process.pid, folder: vscode.workspace.workspaceFolders?.[0]?.name ?? '' });
  createInterface({ input: socket }).on('line', async (line) => {
    const { id, source, args } = JSON.parse(line);
    try {
      // tsx wraps named functions in __name.
      const run = new Function('__name', `return ${source}`)((named) => named);
      send({ id, value: await run.call(kept, vscode, ...args) });
    } catch (error) {
      send({ id, error: String(error?.stack ?? error) });
    }
  });
};
