// The least that a call in an open session can cost: it connects to the daemon, sends the call and prints the answer.
const { readFileSync } = require('node:fs');
const { connect } = require('node:net');

const [method, ...words] = process.argv.slice(2);
const endpoint = JSON.parse(readFileSync(`${process.env.TERMSPAN_RUNTIME_DIR}/daemon.json`, 'utf8'));
const socket = connect(endpoint.socket);
const send = (message) => socket.write(`${JSON.stringify(message)}\n`);

send({ version: 1, pid: process.pid, token: endpoint.token });
socket.once('data', () => {
  send({ method, words, input: {}, timeoutMs: 10_000 });
  socket.once('data', (answer) =>
    process.stdout.write(answer, () => process.exit(answer.includes('"result"') ? 0 : 1)),
  );
});
