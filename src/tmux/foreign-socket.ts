// Lists the sessions behind a socket that may be anyone's. The tmux program is not used for that: it hands
// its whole environment to the server, and reads or writes any file that the server names. This client
// speaks just enough of tmux's protocol to get what one command prints, and obeys nothing.
import { connect } from 'node:net';
import { recordFormatOf, type Values } from './records';

const answerMs = 3_000;
const maxBytes = 2 ** 20;

// From tmux-protocol.h, and the same in tmux 3.2a to 3.7c.
const protocolVersion = 8;
const types = {
  flags: 100,
  term: 101,
  ttyName: 102,
  identified: 106,
  pid: 107,
  cwd: 108,
  command: 200,
  exit: 203,
  readOpen: 300,
  writeOpen: 303,
  write: 304,
  writeReady: 305,
};
const utf8Flag = 0x10000;
const stdoutStream = 1;
/**
 * A message's header is four numbers: its type, its length with the header, the protocol's version and a pid.
 */
const headerBytes = 16;

const numbers = (...values: number[]): Buffer => Buffer.from(new Int32Array(values).buffer);
const strings = (...values: string[]): Buffer => Buffer.from(values.map((value) => `${value}\0`).join(''));

function message(type: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  return Buffer.concat([numbers(type, headerBytes + body.length, protocolVersion, process.pid), body]);
}

function request(command: string[]): Buffer {
  return Buffer.concat([
    message(types.flags, numbers(utf8Flag)),
    message(types.term, strings('dumb')),
    message(types.ttyName, strings('')),
    message(types.cwd, strings('/')),
    message(types.pid, numbers(process.pid)),
    message(types.identified),
    message(types.command, numbers(command.length), strings(...command)),
  ]);
}

/** Returns an empty list if no tmux server answers within the limits of time and size. */
export async function foreignSessions<Field extends string>(
  path: string,
  fields: readonly Field[],
  signal: AbortSignal,
): Promise<Values<Field>[]> {
  const records = recordFormatOf(fields);
  return records.parse(await outputAt(path, ['list-sessions', '-F', records.format], signal).catch(() => ''));
}

async function outputAt(path: string, command: string[], signal: AbortSignal): Promise<string> {
  // On Linux, a path that starts with NUL names an abstract socket, which is not a file.
  if (path.includes('\0')) return '';
  const socket = connect({ path, signal });
  const timer = setTimeout(() => socket.destroy(), answerMs);
  const printed: Buffer[] = [];
  let unread = Buffer.alloc(0);
  try {
    socket.write(request(command));
    for await (const chunk of socket as AsyncIterable<Buffer>) {
      if (socket.bytesRead > maxBytes) return '';
      unread = Buffer.concat([unread, chunk]);
      while (unread.length >= headerBytes) {
        const type = unread.readInt32LE(0);
        // The upper half of the length holds flags.
        const length = unread.readUInt16LE(4);
        if (length < headerBytes) return '';
        if (unread.length < length) break;
        const body = unread.subarray(headerBytes, length);
        unread = unread.subarray(length);
        if (type === types.exit) return String(Buffer.concat(printed));
        // The server asks to read a file, and would wait for the content.
        if (type === types.readOpen) return '';
        // The server is told that every stream has opened, so that it goes on. Only standard output is kept.
        if (type === types.writeOpen) socket.write(message(types.writeReady, numbers(body.readInt32LE(), 0)));
        if (type === types.write && body.readInt32LE() === stdoutStream) printed.push(body.subarray(4));
      }
    }
    return '';
  } finally {
    clearTimeout(timer);
    socket.destroy();
  }
}
