// Runs a Node script wherever this is started, and hands its stdio to a test over a socket.
const { spawn } = require('node:child_process');
const { connect } = require('node:net');

const [path, ...args] = process.argv.slice(2);
const [socket, child] = [connect(path), spawn(process.execPath, args)];
socket.pipe(child.stdin);
child.stdout.pipe(socket);
